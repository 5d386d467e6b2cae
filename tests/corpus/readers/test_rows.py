import gzip
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.corpus.readers import read_pages
from longtail.corpus.readers.base import Piece, Reading

JSONL = '{"text": "Prěni", "url": "https://a.org/", "date": "2020-01-02T03:04:05+01:00"}\n{"text": "Druhi"}\n'


def read(path, **piece):
    reading = Reading()
    return list(read_pages(Piece(str(path), path.name, **piece), reading)), reading


@pytest.mark.parametrize(
    "content",
    [
        JSONL.encode(),
        JSONL.encode("utf-8-sig"),
        JSONL.replace("\n", "\r\n\r\n").encode(),
        JSONL.replace('"text"', '"Text"').replace('"url"', '"URL"').rstrip().encode(),
        JSONL.replace('"url": "https://a.org/"', '"metadata": {"url": "https://a.org/"}').encode(),
        gzip.compress(JSONL.encode()),
    ],
)
def test_jsonl_as_people_save_it(tmp_path, content):
    (tmp_path / "a.jsonl").write_bytes(content)
    pages, reading = read(tmp_path / "a.jsonl")
    assert [(page.payload.decode(), page.url) for page in pages] == [("Prěni", "https://a.org/"), ("Druhi", None)]
    assert (pages[0].date, reading.damage) == (datetime(2020, 1, 2, 2, 4, 5, tzinfo=UTC), None)


def test_a_bad_line_costs_that_line(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "one"}\n{"text": \n{"text": 5}\n{"text": "lone \\ud800surrogate"}\n')
    pages, reading = read(tmp_path / "a.jsonl")
    assert [page.removal for page in pages] == [None, "damaged_record", "damaged_record", None]
    assert pages[3].payload == b"lone surrogate"
    assert reading.damage.startswith("line 2 ")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", b'{"body": "one"}\n', "no `text` column"),
        ("a.jsonl", JSONL.encode("utf-16"), "UTF-16"),
        ("a.txt", b"Just some text", "not a WARC"),
        ("a.warc.gz", b"<!DOCTYPE html><title>404</title>", "not a WARC"),
        ("a.jsonl", b'[{"text": "one"}]', "not JSONL"),
    ],
)
def test_other_files_are_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in read(tmp_path / name)[1].refusal


@pytest.mark.parametrize("group_size", [7, 100])
def test_parquet_stripes_hold_each_row_once(tmp_path, group_size):
    pq.write_table(pa.table({"TEXT": list(map(str, range(100)))}), tmp_path / "a.parquet", group_size)
    shares = [read(tmp_path / "a.parquet", stripe=stripe, stripes=3)[0] for stripe in range(3)]
    assert all(shares)
    assert sorted((page.offset, int(page.payload)) for share in shares for page in share) == [
        (n, n) for n in range(100)
    ]


def test_a_cut_off_parquet_file_is_named(tmp_path):
    pq.write_table(pa.table({"text": ["one"]}), path := tmp_path / "a.parquet")
    path.write_bytes(path.read_bytes()[:-9])
    assert read(path) == ([], Reading(damage="the Parquet footer is missing or corrupt"))


def test_parquet_types_that_python_lacks(tmp_path):
    dates = pa.array([1_600_000_000_000_000_123, None], pa.timestamp("ns", "Europe/Berlin"))
    pq.write_table(pa.table({"text": pa.array(["a", "b"], pa.string_view()), "date": dates}), tmp_path / "a.parquet")
    pages, _ = read(tmp_path / "a.parquet")
    assert [(page.payload, page.date) for page in pages] == [(b"a", datetime.fromtimestamp(1.6e9, UTC)), (b"b", None)]


@given(st.integers(4, 10_000), st.integers(1, 255))
def test_a_corrupt_parquet_file_is_read_or_named(tmp_path_factory, position, noise):
    pq.write_table(pa.table({"text": ["one", "two"]}), path := tmp_path_factory.getbasetemp() / "corrupt.parquet")
    content = bytearray(path.read_bytes())
    content[position % len(content)] ^= noise
    path.write_bytes(content)
    pages, reading = read(path)
    assert len(pages) == 2 or reading.damage


def test_a_date_in_another_form_is_named(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "one", "date": ""}\n{"text": "two", "date": "01/02/2024"}\n')
    pages, reading = read(tmp_path / "a.jsonl")
    assert [(page.date, page.removal) for page in pages] == [(None, None)] * 2
    assert "offset 28 are left empty" in reading.remark
