import csv

import pytest

from longtail.filters.language.labelled import read_labelled

TEXTS = ['Ein "schönes" Haus', 'Ein Haus.\n\nEs ist "schön".\nJa', '"Ja"', "Ein\tHaus", "Ende\n"]


@pytest.mark.parametrize(
    "header", [None, ("text", "tag"), ("tag", "text"), ("Label", "utterance"), ("id", "sentence", "lang")]
)
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_spreadsheets_tsv_is_read_back(tmp_path, header, quoting):
    with (tmp_path / "a.tsv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", quoting=quoting)
        writer.writerows([header] if header else [])
        for text in TEXTS:
            cells = {"text": text, "sentence": text, "utterance": text, "id": "7"}
            writer.writerow(cells.get(name, "deu") for name in header or ("label", "text"))
    assert list(read_labelled(tmp_path / "a.tsv")) == [(("deu",), text) for text in TEXTS]


@pytest.mark.parametrize("first", [("eng", "text"), ("eng_Latn", "language"), ("tag", "some Tagoi")])
def test_data_is_no_header_and_a_stray_quote_joins_no_rows(tmp_path, first):
    rows = [first, ("deu", '"Ein Haus'), ("deu", 'am See"')]
    (tmp_path / "a.tsv").write_text("".join(f"{label}\t{text}\n" for label, text in rows), "utf-8")
    assert list(read_labelled(tmp_path / "a.tsv")) == [((label,), text) for label, text in rows]
