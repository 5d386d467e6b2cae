import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import longtail
from longtail.corpus.schemas import PAIRS
from longtail.errors import UsageError
from longtail.mining.bitext.reading import open_bitext
from longtail.storage import files
from tests.jobs.test_pairs import read, write
from tests.tiny_encoder import tiny_model, translations

TEXTS = [('"Haj", rjekny wón.', "Ja, sagte er & ging."), ("Dobre ranje!", "Guten Morgen!")]


def mined(folder, pairs, name="hsb_Latn-deu_Latn", url=lambda n: f"https://a.example/{n // 5}"):
    rows = [
        {"source_id": str(n), "source": a, "target": b, "score": 1 - n / len(pairs), "source_url": url(n)}
        for n, (a, b) in enumerate(pairs)
    ]
    files.write_table(f"{folder}/{name}/a.parquet", pa.Table.from_pylist(rows, PAIRS))
    return folder / name


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("name", ["a.tsv", "a.tsv.gz", "a.tmx", "a.tmx.gz", "a.jsonl", "a.jsonl.gz", "a.parquet", "a"])
@pytest.mark.parametrize("all_columns", [False, True])
def test_each_format_is_read_back(tmp_path, name, all_columns):
    assert longtail.pairs.export(mined(tmp_path, TEXTS), tmp_path / name, all_columns=all_columns) == 2
    bitext = open_bitext([f"{tmp_path}/{name}"])
    assert [sorted(bitext.texts(row)) for row in bitext.rows()] == list(map(sorted, TEXTS))
    has_url = "https://a.example/0" in next(bitext.rows()).values()
    assert has_url == (name != "a" and (all_columns or "jsonl" in name or "parquet" in name))


@pytest.mark.parametrize(
    "content",
    [
        "{0}\t{1}\n{2}\t{3}",
        "\ufeffMy pairs\r\n\r\nID\tTarget\tSource\r\n1\t{1}\t{0}\r\n\r\n2\t{3}\t{2}\r\n",
        "hsb\tde\n{0}\t{1}\n{2}\t{3}\n",
        "https://a.example/1\thttps://a.example/2\t{0}\t{1}\t0.9\nhttp://b.example\thttp://b.example/de\t{2}\t{3}\t1\n",
    ],
)
def test_tsv_as_users_have_it(tmp_path, content):
    (tmp_path / "a.tsv").write_bytes(content.format(*TEXTS[0], *TEXTS[1]).encode())
    bitext = open_bitext([f"{tmp_path}/a.tsv"])
    assert list(map(bitext.texts, bitext.rows())) == TEXTS


def test_unclear_input_is_refused(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"left": "a", "right": "b", "note": "c"}')
    (tmp_path / "a.tmx").write_text("<tmx><body><tu>")
    for name, message in {"a.jsonl": "--columns", "a.tmx": "not well-formed", "none": "nothing at"}.items():
        with pytest.raises(UsageError, match=message):
            longtail.pairs.export(tmp_path / name, tmp_path / "out.tsv")
    with pytest.raises(UsageError, match="ends after 1 lines"):
        longtail.pairs.export([write(tmp_path / "b.de", ["a"]), write(tmp_path / "b.fr", "ab")], tmp_path / "out.tsv")
    assert longtail.pairs.export(tmp_path / "a.jsonl", tmp_path / "out.tsv", columns="right,left") == 1
    assert read(tmp_path / "out.tsv") == [("b", "a")]


def test_sides_that_are_swapped_take_their_labels_ids_and_urls_along(tmp_path):
    folder = mined(tmp_path, [("Haj.", "Ja.")])
    for name in ("a", "a.parquet"):
        longtail.pairs.export(folder, tmp_path / name, columns="target,source")
    assert read(tmp_path / "a.hsb_Latn") == [("Haj.",)]
    (row,) = pq.read_table(tmp_path / "a.parquet").to_pylist()
    assert (row["target"], row["target_id"], row["target_url"]) == ("Haj.", "0", "https://a.example/0")


def test_a_column_named_source_that_is_no_side_is_kept(tmp_path):
    pq.write_table(pa.table({"hsb": ["Haj."], "de": ["Ja."], "source": [7]}), tmp_path / "a.parquet")
    longtail.pairs.export(tmp_path / "a.parquet", tmp_path / "b.parquet")
    assert pq.read_table(tmp_path / "b.parquet").to_pylist() == [{"source": "Haj.", "target": "Ja.", "input_source": 7}]


def test_two_tables_are_not_taken_for_moses_text(tmp_path):
    tables = [write(tmp_path / name, TEXTS) for name in ("a.1.tsv", "a.2.tsv")]
    for given in (tables, tmp_path / "a"):
        with pytest.raises(UsageError, match="not one side of Moses text"):
            longtail.pairs.export(given, tmp_path / "out.tsv")


def test_a_language_that_comes_late_in_tmx_is_not_dropped(tmp_path):
    unit = '<tu><tuv xml:lang="hsb"><seg>Haj.</seg></tuv><tuv xml:lang="{}"><seg>Ja.</seg></tuv></tu>'
    (tmp_path / "a.tmx").write_text(f"<tmx><body>{unit.format('de') * 1000}{unit.format('de-AT')}</body></tmx>")
    with pytest.raises(UsageError, match="languages hsb, de, de-at"):
        longtail.pairs.export(tmp_path / "a.tmx", tmp_path / "out.tsv")


def test_a_score_that_is_no_number_is_named(tmp_path):
    other = write(tmp_path / "b.tsv", [("de", "fr", "score"), ("Ja.", "Oui.", "good")])
    with pytest.raises(UsageError, match="'good' is no number"):
        longtail.pairs.join([mined(tmp_path, TEXTS), other], tmp_path / "all.tsv")


def test_a_threshold_and_test_sets_leave_pairs_out(tmp_path):
    pairs = translations(10, 0)
    (tmp_path / "flores").mkdir()
    write(tmp_path / "flores/hsb.dev", [[pairs[1][0].upper()]])
    (tmp_path / "b.jsonl").write_text(json.dumps({"translation": {"de": f"„{pairs[2][1]}“"}}))
    exclude = [tmp_path / "flores", tmp_path / "b.jsonl"]
    longtail.pairs.export(mined(tmp_path, pairs), tmp_path / "a.tsv.gz", min_pair_score=0.6, exclude=exclude)
    kept = gzip.decompress((tmp_path / "a.tsv.gz").read_bytes()).decode()
    assert kept.splitlines() == ["\t".join(pairs[n]) for n in (0, 3, 4)]


@pytest.mark.parametrize(
    ("url", "unit"),
    [
        (lambda n: f"https://{n // 5}.example/{n}", lambda row: row["source_url"].split("/")[2]),
        (lambda n: f"https://one.example/{n // 5}", lambda row: row["source_url"]),
        (lambda n: "https://one.example/", lambda row: row["source"]),
        (lambda n: None, lambda row: row["source"]),
    ],
)
def test_splits_keep_the_largest_unit_whole_that_fills_them(tmp_path, url, unit):
    folder = mined(tmp_path, translations(200, 0), url=url)
    assert longtail.pairs.export(folder, tmp_path / "a.jsonl", dev_share=0.05, test_share=0.1) == 200
    splits = [lines(tmp_path / f"a.{name}.jsonl") for name in ("train", "dev", "test")]
    assert list(map(len, splits)) == [170, 10, 20]
    assert sum(len(set(map(unit, rows))) for rows in splits) == len({unit(row) for rows in splits for row in rows})


@pytest.mark.parametrize("german", ["deu_Latn", "de"])
def test_pairs_that_share_a_side_are_joined(tmp_path, german):
    sorbian = mined(tmp_path, [("Haj.", "Ja."), ("Ně.", "Nein."), ("Ně!", "Nein.")])
    french = write(tmp_path / "b.tsv", [(german, "fra_Latn"), ("Nein. ", "Non."), ("Danke.", "Merci.")])
    assert longtail.pairs.join([sorbian, french], tmp_path / "all.jsonl") == 1
    assert lines(tmp_path / "all.jsonl") == [{"deu_Latn": "Nein.", "hsb_Latn": "Ně.", "fra_Latn": "Non."}]
    with pytest.raises(UsageError, match="Cannot join"):
        longtail.pairs.join([sorbian, sorbian], tmp_path / "all.jsonl")


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_scoring_names_each_fault_and_keeps_rows_and_columns(tmp_path, in_process, ending):
    good, (a, b), (_, other) = translations(40, 0), *translations(2, 1)
    english = "The children from the kindergarten are singing many songs this evening."
    faults = {
        "misaligned": (a, other),
        "copy": (a, a),
        "numbers_differ": (f"{a[:-1]} 1984.", f"{b[:-1]} 2019."),
        "wrong_language": (a, english),
        "empty": (a, None),
    }
    rows = [{"n": n, "src": a, "tgt": b, "score": 7} for n, (a, b) in enumerate([*good, *faults.values()])]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    counts = longtail.pairs.score(tmp_path / "a.parquet", out := tmp_path / f"b.{ending}", encoder=tiny_model())
    scored = lines(out) if ending == "jsonl" else pq.read_table(out).to_pylist()
    assert [row["reason"] for row in scored] == [None] * 40 + list(faults) and counts[None] == 40
    assert all((row["score"] >= 0.5) == (row["reason"] is None) for row in scored)
    assert [list(row.values())[:4] for row in scored] == [list(row.values()) for row in rows]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.parquet", out.name]


def test_a_file_of_unrelated_pairs_has_no_good_ones_and_an_empty_file_none(tmp_path, in_process):
    pairs = [(a, b) for (a, _), (_, b) in zip(translations(60, 0), translations(60, 1), strict=True)]
    counts = longtail.pairs.score(write(tmp_path / "a.tsv", pairs), tmp_path / "b.tsv", encoder=tiny_model())
    assert counts["misaligned"] >= 54 and read(tmp_path / "b.tsv")[0] == ("source", "target", "score", "reason")
    assert not longtail.pairs.score(write(tmp_path / "a.tsv", []), tmp_path / "b.tsv", encoder=tiny_model())
