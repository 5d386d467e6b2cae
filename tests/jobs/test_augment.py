import pytest

import longtail
from longtail.errors import UsageError
from longtail.storage.userfiles import read_rows
from tests.llm_server import llm_server
from tests.published import document, publish
from tests.tiny_models import save_t5, table

WORDS = {"red": "rote", "house": "Haus", "The": "Das"}


def rows_of(path):
    return list(read_rows(path, []))


@pytest.fixture
def german():
    def answer(_, text):
        for word, other in WORDS.items():
            text = text.replace(word, other)
        return "" if "refused" in text else text

    with llm_server(answer) as server:
        yield server.settings | {"translator": "llm", "target_language": "de"}


def test_a_table_keeps_its_labels_and_says_that_it_is_translated(tmp_path, german):
    given = [
        {"id": "01", "text": "The house. The red house.\n42", "label": "x"},
        {"id": "02", "text": "Hi! I refused."},
    ]
    assert longtail.augment.translate(table(tmp_path / "in.csv", given), tmp_path / "out.csv", **german) == 1
    translated = {"text": "Das Haus. Das rote Haus.\n42", "origin": "people; translated by LLM tiny"}
    assert rows_of(tmp_path / "out.csv") == [given[0] | translated]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_spans_are_carried_across(tmp_path, german, suffix):
    given = {"text": "The red house", "spans": [{"start": 4, "end": 13, "label": "PLACE"}]}
    longtail.augment.translate(table(tmp_path / f"in.{suffix}", [given]), tmp_path / "out.jsonl", **german)
    (row,) = rows_of(tmp_path / "out.jsonl")
    assert (row["text"], row["spans"]) == ("Das rote Haus", [{"start": 4, "end": 13, "label": "PLACE"}])
    with pytest.raises(UsageError, match=r"Row 1 .* bad span"):
        longtail.augment.translate(table(tmp_path / "in.jsonl", [given | {"text": "a"}]), tmp_path / "o.csv", **german)


def test_back_translation_marks_its_pairs_and_drops_copies(tmp_path, german):
    pages = [
        document("https://a.example/", "The house stands. Nothing changes.", "eng_Latn"),
        document(None, "The Tag"),
    ]
    publish(tmp_path / "set", pages)
    longtail.augment.backtranslate(tmp_path / "set", tmp_path / "out.jsonl", source_language="en", **german)
    marks = {"synthetic": True, "origin": "back-translated by LLM tiny"}
    assert rows_of(tmp_path / "out.jsonl") == [{"source": "Das Haus stands.", "target": "The house stands."} | marks]


def test_a_hub_model_translates_on_an_engine(tmp_path, in_process):
    given = [{"text": text} for text in ("the house", "we saw a river today", "the house")]
    how = {"translator": save_t5(tmp_path / "t5"), "target_language": "de", "beams": 1}
    longtail.augment.translate(table(tmp_path / "in.csv", given), tmp_path / "all.csv", **how)
    longtail.augment.translate(table(tmp_path / "in.csv", given[1:2]), tmp_path / "one.csv", **how)
    first, second, third = rows_of(tmp_path / "all.csv")
    assert (first, [second]) == (third, rows_of(tmp_path / "one.csv"))
    assert first["origin"] == "people; translated by t5" and first["text"] != second["text"]


@pytest.mark.parametrize(("name", "gap"), [("words.tsv", "\t"), ("words.csv", ";")])
def test_substitution(tmp_path, name, gap):
    (lexicon := tmp_path / name).write_text(
        "word>replacement\nnicht>nöd\nguten tag>grüezi\nguten>guete\n".replace(">", gap)
    )
    given = [{"text": "Guten Tag, NICHT die Nichte!", "label": "x"}, {"text": "Hallo", "label": "y"}]
    assert longtail.augment.substitute(table(tmp_path / "in.csv", given), lexicon, tmp_path / "out.csv") == 1
    assert rows_of(tmp_path / "out.csv") == [
        {"text": "Grüezi, NÖD die Nichte!", "label": "x", "origin": "people; words substituted"},
        {"text": "Hallo", "label": "y", "origin": "people"},
    ]


def test_keywords_give_weak_labels(tmp_path):
    (listed := tmp_path / "words.tsv").write_text("idiot\trude\nthank you\tpolite\n笨蛋\trude\n")
    lines = ["You IDIOT!", "Thank you, idiot.", "An idiotic plan.", "Thank you all.", "你这个笨蛋。", "You IDIOT!"]
    (corpus := tmp_path / "corpus.txt").write_text("\n".join(lines))
    assert longtail.augment.keywords(corpus, listed, tmp_path / "out.csv") == {"rude": 2, "polite": 1, "other": 1}
    assert {row["text"]: (row["label"], row["origin"]) for row in rows_of(tmp_path / "out.csv")} == {
        lines[at]: (label, "keywords") for at, label in [(0, "rude"), (2, "other"), (3, "polite"), (4, "rude")]
    }


def test_the_llm_writes_examples(tmp_path):
    def answer(_, prompt):
        return f"Here they are:\n1. “{prompt.split()[1]} {prompt.split()[3]}”\n- The same for every label"

    with llm_server(answer) as server:
        how = server.settings | {"classes": "glad,sad", "target_language": "hsb", "size": 20}
        assert longtail.augment.write(tmp_path / "out.csv", **how) == {"glad": 2, "sad": 2}
    assert "Upper Sorbian" in server.seen[0]["messages"][0]["content"]
    assert rows_of(tmp_path / "out.csv")[1] == {"text": "glad work", "label": "glad", "origin": "written by LLM tiny"}


def test_the_llm_is_told_which_script_to_write(tmp_path):
    rows = table(tmp_path / "in.csv", [{"text": "Добар дан."}])
    with llm_server(lambda *_: "Dobar dan.") as server:
        how = server.settings | {"target_language": "srp_Latn"}
        longtail.augment.translate(rows, tmp_path / "a.csv", translator="llm", source_language="sr-Cyrl", **how)
        longtail.augment.write(tmp_path / "b.csv", classes="kind", size=1, **how)
    translating, writing = (request["messages"][0]["content"] for request in server.seen)
    assert "the Serbian (Cyrillic script) text into Serbian (Latin script)." in translating
    assert "sentences in Serbian (Latin script)" in writing


def test_the_llms_answers_are_kept_until_every_prompt_has_one(tmp_path):
    rows = table(tmp_path / "in.csv", [{"text": "The house."}, {"text": "The river."}])
    with llm_server(lambda _, text: (400, "busy") if "river" in text else "Das Haus.") as server:
        how = server.settings | {"translator": "llm", "target_language": "de"}
        assert longtail.augment.translate(rows, tmp_path / "out.csv", **how) == 1
        server.answer, server.seen = lambda *_: "Der Fluss.", []
        assert longtail.augment.translate(rows, tmp_path / "out.csv", **how) == 2
    assert [request["messages"][1]["content"] for request in server.seen] == ["The river."]
    assert not (tmp_path / "out.csv.work").exists()
