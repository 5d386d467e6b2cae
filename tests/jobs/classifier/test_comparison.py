import codecs
import json

import numpy as np
import pytest

import longtail
from longtail.errors import UsageError
from longtail.storage.userfiles import read_rows
from longtail.training.classifiers import saving
from tests.llm_server import llm_server
from tests.tiny_models import moods, save_encoder, save_t5, table


def foreign(text):
    """The target language of these tests."""
    return codecs.encode(text, "rot13")


def answer(instructions, prompt):
    if instructions.startswith("Translate"):
        return foreign(prompt)
    return "Joy." if foreign("happy") in prompt.rpartition("Text:")[2] else "fear"


@pytest.fixture
def transfer(tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(foreign(row["text"]) for row in moods(20, seed=2)))
    with llm_server(answer) as server:

        def run(**settings):
            given = server.settings | {"target_language": "de", "translator": "llm", "encoders": ""} | settings
            return longtail.classifier.transfer(table(tmp_path / "train.csv", moods(80)), tmp_path / "out", **given)

        run.seen = server.seen
        yield run


def test_recipes_are_ranked_on_peoples_labels(transfer, tmp_path):
    test = table(tmp_path / "test.csv", [row | {"text": foreign(row["text"])} for row in moods(20, seed=1)])
    comparison = transfer(test=test)
    values = {name: scores.macro.value for name, scores in comparison.scores.items()}
    assert (list(values)[-1], values.pop("zero-shot") < 0.8) == ("zero-shot", True)
    assert (values, comparison.proxy) == ({"translate-input": 1, "translate-train": 1, "prompt": 1}, False)
    assert longtail.classifier.evaluate(tmp_path / "out/translate-train", test).macro.value == 1
    for name, origin in [
        ("translated-train", "people; translated by LLM tiny"),
        ("predictions/prompt", "recipe prompt"),
    ]:
        assert {row["origin"] for row in read_rows(tmp_path / f"out/{name}.csv", [])} == {origin}
    instructions, prompt = (message["content"] for message in transfer.seen[-1]["messages"])
    assert instructions.startswith("You label German text")
    assert foreign("scared") in prompt and "scared" not in prompt
    assert not (tmp_path / "out/annotation-sample.csv").exists()


def test_without_a_test_set_nothing_is_ranked_and_speakers_get_files(transfer, tmp_path):
    comparison = transfer(corpus=tmp_path / "corpus.txt", recipes="translate-train")
    assert (list(comparison.scores), comparison.proxy) == (["zero-shot", "translate-train"], True)
    assert json.loads((tmp_path / "out/scores.json").read_text())["scores"]["zero-shot"]["proxy"]
    checks, sample = (list(read_rows(path, ["text"])) for path in comparison.for_speakers)
    assert [foreign(row["text"]) == row["text_translated"] for row in checks] == [True] * 50
    assert {row["text"] for row in sample} == set((tmp_path / "corpus.txt").read_text().splitlines())
    trained, tested = (
        read_rows(tmp_path / f"out/{name}.csv", []) for name in ("translated-train", "predictions/zero-shot")
    )
    assert not {row["text"] for row in trained} & {row["text"] for row in tested}
    (filled := tmp_path / "out/translations-to-check.csv").write_text("a speaker's work")
    asked = len(transfer.seen)
    transfer(recipes="translate-train")
    assert (filled.read_text(), len(transfer.seen)) == ("a speaker's work", asked)


def test_the_target_languages_adapter_replaces_the_sources(transfer, tmp_path):
    """Two corpora give the same task adapter, but other language adapters and other scores."""
    (tmp_path / "other.txt").write_text("\n".join(row["text"] for row in moods(40, seed=3)))
    networks, model = [], save_encoder(tmp_path / "bert")
    for corpus in ("corpus.txt", "other.txt"):
        transfer(corpus=tmp_path / corpus, recipes="adapters", adapter_model=model, epochs=2, translator=None)
        networks.append(saving.load(str(tmp_path / "out/adapters")).network)
    first, second = (network.versions[0] for network in networks)
    differing = {name for name in first if not np.array_equal(first[name], second[name])}
    assert differing == {name for name in first if ".language." in name} != set()
    assert any(".task." in name and "lora_B" in name and weight.any() for name, weight in first.items())
    assert not np.array_equal(*(network([("a happy tree",)]) for network in networks))


def test_a_one_way_translator_costs_one_recipe(transfer, tmp_path, in_process, monkeypatch):
    monkeypatch.setattr("longtail.training.translation.models.translate_sentences", lambda sentences, *_: sentences)
    model = save_t5(tmp_path / "t5", task_specific_params={"to_de": {"prefix": "translate English to German: "}})
    assert list(transfer(translator=model, llm_url=None).scores) == ["zero-shot", "translate-train"]
    with pytest.raises(UsageError, match="not taught German to English"):
        transfer(translator=model, recipes="translate-input")
    # A prompt with the languages written out can't be turned round.
    scores = transfer(translator=model, llm_url=None, translator_prompt="translate English to German: ").scores
    assert list(scores) == ["zero-shot", "translate-train"]


def test_a_recipe_names_what_it_lacks(transfer):
    with pytest.raises(UsageError, match="adapters needs --corpus"):
        transfer(recipes="adapters")
    with pytest.raises(UsageError, match="give --target-language"):
        transfer(target_language=None)
