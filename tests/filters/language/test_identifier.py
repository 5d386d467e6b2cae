import lzma
import unicodedata
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.filters.language import load_identifier
from longtail.filters.language.codes import canonical, macrolanguage
from longtail.filters.language.evaluation import score_predictions
from longtail.filters.language.identifier import TAGGED
from longtail.filters.language.labels import version
from longtail.filters.language.shares import language_shares
from longtail.settings.language import LanguageSettings
from tests.language_samples import GERMAN, SENTENCES, SORBIAN_VERSE, UPPER_SORBIAN, invented_lines

LINES = st.one_of(st.sampled_from([*SENTENCES.values(), *UPPER_SORBIAN, *GERMAN]), st.text(max_size=40))
MIXED = [*GERMAN[:2], *UPPER_SORBIAN[:3], "12:30", *GERMAN[2:]]


def identify(lines):
    return load_identifier(LanguageSettings()).identify_lines(pa.array(lines, pa.string())).to_pylist()


def best(lines):
    return [row["languages"][0] for row in identify(lines)]


def tag(pages, **settings):
    table = load_identifier(LanguageSettings(**settings)).tag_documents(pa.array(pages, pa.list_(pa.string())))
    assert table.schema == TAGGED
    return table.to_pylist()


@pytest.mark.parametrize("change", [str, str.upper, "@anna {} https://example.org/a/b 😀 #news".format])
def test_sentences_get_their_labels(change):
    assert best(map(change, SENTENCES.values())) == list(SENTENCES)


@pytest.mark.parametrize("label", ["yor_Latn", "vie_Latn", "pol_Latn", "hsb_Latn"])
def test_diacritics_may_be_missing(label):
    assert best([unicodedata.normalize("NFD", SENTENCES[label]).encode("ascii", "ignore").decode()]) == [label]


def test_latin_names_do_not_outvote_a_headline():
    headlines = ["วิธีติดตั้ง Microsoft Office Professional บน Windows", "Samsung Galaxy Ultra Smartphone की कीमत घटी"]
    assert best(headlines) == ["tha_Thai", "hin_Deva"]


def test_what_is_no_language():
    lines = [
        "",
        None,
        "12:30 – 14:00",
        "😀😀",
        "https://example.org/a",
        "aGVsbG8gd29ybGQ5eFp3UQ==",
        "xkqzj wvbnm qwrtz dfghjk",
    ]
    assert set(best(lines)) == {"zxx_Zxxx"}


def test_text_in_an_unknown_language_or_script_is_und():
    assert [row["language"] for row in tag([invented_lines(10, 0), ["ᚠᚢᚦᚨᚱᚲ ᚷᚹᚺᚾ ᛁᛃᛇᛈ"]])] == ["und_Latn", "und_Runr"]


def test_a_line_gets_every_close_language_in_which_it_is_valid():
    shared, danish, nynorsk, south = identify(
        ["Jeg har en hund.", "Jeg ved ikke hvad du mener.", "Eg veit ikkje kva du meiner.", "Ovo je moja kuća."]
    )
    assert set(shared["languages"]) == {"dan_Latn", "nob_Latn"}
    assert (danish["languages"], nynorsk["languages"]) == (["dan_Latn"], ["nno_Latn"])
    assert set(south["languages"]) == {"bos_Latn", "hrv_Latn", "srp_Latn"}


def test_short_lines_lean_on_their_page():
    (row,) = tag([["Kontakt", *UPPER_SORBIAN, "Foto"]])
    assert best(["Kontakt"]) != ["hsb_Latn"]
    assert {labels[0] for labels in row["line_languages"]} == {"hsb_Latn"}


def test_a_long_passage_becomes_a_row():
    page, passage = tag([MIXED])
    assert (page["passage"], page["language"], page["lines"]) == (0, "deu_Latn", [*GERMAN[:2], "12:30", *GERMAN[2:]])
    assert (passage["passage"], passage["language"], passage["lines"]) == (1, "hsb_Latn", UPPER_SORBIAN[:3])
    picked = [opinion["model"] for opinion in page["model_opinions"] if opinion["picked"]]
    assert picked == list(version(LanguageSettings()))
    assert tag([GERMAN, MIXED], languages="hsb") == [passage | {"page": 1}]


@pytest.mark.parametrize(("known", "unknown"), [(3, 6), (1, 30)])
def test_prose_in_an_unknown_language_is_a_row_of_its_own(known, unknown):
    german, invented = GERMAN * known, invented_lines(unknown, 0)
    rows = tag([[*german[:2], *invented, *german[2:]]])
    assert {row["language"]: row["lines"] for row in rows} == {"deu_Latn": german, "und_Latn": invented}
    assert {row["language"]: row["line_languages"][0] for row in rows} == {
        label: [label] for label in ("deu_Latn", "und_Latn")
    }


def test_unknown_names_and_lists_stay_on_their_page():
    lines = invented_lines(6, 0)
    pages = [GERMAN * 3 + [line.title() for line in lines], GERMAN * 3 + " ".join(lines).split()]
    assert [row["language"] for row in tag(pages)] == ["deu_Latn"] * 2


@pytest.mark.parametrize("change", [str, str.capitalize])
def test_verse_becomes_a_row(change):
    verse = list(map(change, SORBIAN_VERSE))
    assert [(row["language"], row["lines"]) for row in tag([GERMAN * 2 + verse])] == [
        ("deu_Latn", GERMAN * 2),
        ("hsb_Latn", verse),
    ]


def test_lists_of_words_and_names_stay_on_their_page():
    words, names = " ".join(SORBIAN_VERSE).split(), [line.title() for line in SORBIAN_VERSE]
    assert [row["language"] for row in tag([GERMAN * 2 + words, GERMAN * 2 + names])] == ["deu_Latn"] * 2


def test_code_stays_with_the_page_that_explains_it():
    code = [
        "# copy the settings of each user (see /etc/passwd) into the backup folder",
        'for user in $(ls /home); do cp /home/$user/settings "/var/backups/$user"; done',
        "if [ -z $EDITOR ]; then echo (there is no editor for this user) > /var/log/backup; fi",
    ]
    (row,) = tag([GERMAN + code])
    assert (row["language"], row["lines"]) == ("deu_Latn", GERMAN + code)


def test_a_short_passage_stays_and_has_its_share():
    (row,) = tag([[*GERMAN, UPPER_SORBIAN[0]]])
    share = len(UPPER_SORBIAN[0]) / len("".join(row["lines"]))
    assert [(entry["language"], entry["share"]) for entry in row["language_shares"]] == [
        ("deu_Latn", pytest.approx(1 - share)),
        ("hsb_Latn", pytest.approx(share)),
    ]


def test_a_page_longer_than_a_block_is_one_row():
    assert [(row["language"], len(row["lines"])) for row in tag([GERMAN * 1000])] == [("deu_Latn", 5000)]


@pytest.mark.parametrize("rule", ["any", "most", "all"])
def test_a_model_that_does_not_know_a_language_has_no_say(rule):
    rows = tag([UPPER_SORBIAN, GERMAN, [SENTENCES["eng_Latn"]]], languages="hsb,de", select=rule)
    assert [row["language"] for row in rows] == ["hsb_Latn", "deu_Latn"]


def test_shares_leave_out_lines_in_no_language():
    lines = pa.array([["ab", "1", "cdefgh"], [], ["2"]])
    languages = pa.array([[["dan_Latn", "nob_Latn"], ["zxx_Zxxx"], ["eng_Latn"]], [], [["zxx_Zxxx"]]])
    expected = [{"language": "eng_Latn", "share": 0.75}, {"language": "dan_Latn", "share": 0.25}]
    assert language_shares(lines, languages).to_pylist() == [expected, [], []]


@given(st.lists(LINES, max_size=6))
def test_a_line_gets_the_same_answer_in_any_batch(lines):
    rows = identify(lines)
    assert rows == [identify([line])[0] for line in lines]
    assert all(0 <= row["probability"] <= 1 for row in rows)


@given(st.lists(st.lists(LINES, min_size=1, max_size=8), max_size=3))
def test_a_page_keeps_all_its_lines_and_the_same_rows_in_any_batch(pages):
    rows = tag(pages)
    for number, page in enumerate(pages):
        own = [row | {"page": 0} for row in rows if row["page"] == number]
        assert own == tag([page])
        assert [row["passage"] for row in own] == list(range(len(own)))
        assert sorted(line for row in own for line in row["lines"]) == sorted(page)


def test_control_characters_do_not_stop_cld2():
    assert tag([[f"\x00\x7f\x85\ufdd0\uffff\U0010fffe {line}" for line in GERMAN]])[0]["language"] == "deu_Latn"


def test_accuracy_on_storybooks(data):
    with lzma.open(data / "lid/storybooks.tsv.xz", "rt", encoding="utf-8") as file:
        labels, texts = np.array([line.rstrip("\n").split("\t", 1) for line in file][::3], object).T
    pairs = zip(labels, best(texts), strict=True)
    outcomes = Counter(tuple((macrolanguage(canonical(label)[:3]),) for label in pair) for pair in pairs)
    assert score_predictions(outcomes, min_lines=17).macro_f1 > 0.68


def test_ntrex_documents_get_their_labels(data):
    owners = (data / "bitext/ntrex/DOCUMENT_IDS.tsv").read_text().split()
    for path in (data / "bitext/ntrex").glob("newstest*"):
        pages = {}
        for owner, line in zip(owners, path.read_bytes().decode().split("\n"), strict=False):
            pages.setdefault(owner, []).append(line.strip())
        found = Counter(row["language"][:3] for row in tag(list(pages.values())) if not row["passage"])
        assert found == {canonical(path.name.split(".")[1]): len(pages)}


def test_a_list_of_species_neither_labels_its_page_nor_becomes_a_passage():
    kinds = ["onca", "pardus", "tigris", "uncia", "spelaea", "atrox", "gombaszoegensis", "palaeosinensis", "blytheae"]
    species = [f"Panthera {kind} {race}" for kind in kinds for race in ("augusta", "centralis")]
    assert [row["language"] for row in tag([[*UPPER_SORBIAN[:2], *species]])] == ["hsb_Latn"]


def test_sentences_that_open_alike_still_outweigh_a_credit():
    foods = ["maembe", "ndizi", "machungwa", "nanasi", "papai", "parachichi"]
    story = [f"Mtoto anapenda kula {food} kila siku." for food in foods]
    assert (
        tag([[*story, "This story was written and illustrated for the children of our school."]])[0]["language"]
        == "swh_Latn"
    )


def test_a_song_without_punctuation_keeps_its_language():
    places = [
        "na wysokej horje",
        "w zelenym lěsu",
        "při běłej wodźe",
        "pod starej lipu",
        "na našej łuce",
        "za małej wsu",
    ]
    song = [f"Spěwaj mi {place}" for place in places]
    assert tag([[*song, GERMAN[0]]])[0]["language"] == "hsb_Latn"
