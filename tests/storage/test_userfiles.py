import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.errors import UsageError
from longtail.storage import files
from longtail.storage.sheets import from_text, write_sheet
from longtail.storage.userfiles import BLOCK_ROWS, read_lines, read_rows


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'text,label\n"Één, twee",a\nDrie,b\n'),
        ("a.csv", "\ufeffMy labels;;\r\n;;\r\nText; LABEL;\r\nÉén, twee;a;\r\n;;\r\nDrie;b;\r\n"),
        ("a.tsv", "label\ttext\na\tÉén, twee\n\nb\tDrie"),
        ("a.jsonl", '{"Text": "Één, twee", "label": "a"}\r\n\r\n{"text": "Drie", "label": "b"}'),
    ],
)
def test_tables_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    expected = [{"text": "Één, twee", "label": "a"}, {"text": "Drie", "label": "b"}]
    assert list(read_rows(tmp_path / name, ["text", "label"])) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"words,label\na,b\n", "no header row naming text, label"),
        (b"text,label\none, two,a\n", "Line 2 .*more cells"),
        (b'text,label\n"open,a\nnext,b\n', "malformed"),
        (b"text,label,Text\n", "twice"),
        ("text,label\né,a\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        list(read_rows(tmp_path / "a.csv", ["text", "label"]))


def test_only_line_endings_end_a_line(tmp_path):
    (tmp_path / "a.txt").write_bytes("\ufeffone\u2028more\r\n\r\ntwo\x0cmore\n".encode())
    assert list(read_lines(tmp_path / "a.txt")) == ["one\u2028more", "", "two\x0cmore"]


@pytest.mark.parametrize("prefix", ["", "memory://"])
def test_a_failed_write_leaves_the_old_file(tmp_path, prefix):
    files.write_bytes(path := f"{prefix}{tmp_path}/a", b"old")
    with pytest.raises(ZeroDivisionError), files.put(path) as file:
        file.write(b"half")
        raise ZeroDivisionError
    assert (files.read_bytes(path), files.find(f"{prefix}{tmp_path}")) == (b"old", {path: 3})


@pytest.mark.parametrize(
    ("content", "lines"), [(b"a\rb\r\r\nc", ["a\rb", "c"]), (b"a\r\rb\r", ["a", "", "b"]), (b"", [])]
)
def test_a_carriage_return_ends_a_line_only_where_there_is_no_line_feed(tmp_path, content, lines):
    (tmp_path / "a.txt").write_bytes(content)
    assert list(read_lines(tmp_path / "a.txt")) == lines


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("Answer\nitem,Label\n1,a\n", {"item": "1", "label": "a"}),
        ("item,ANSWER\n1,label\n", {"item": "1", "answer": "label"}),
        ("answer\nyes\nanswer,\n", {"answer": "yes"}),
    ],
)
def test_neither_a_title_nor_a_row_is_taken_for_the_header(tmp_path, content, first):
    (tmp_path / "a.csv").write_text(content)
    assert next(read_rows(tmp_path / "a.csv", ["label"], ["answer"])) == first


def test_only_the_other_columns_that_are_asked_for(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([{"a": 1, "B": 2}, {"c": 3, "A": 4}]))
    assert list(read_rows(tmp_path / "a.json", ["a"], others=["b"])) == [{"a": 1, "b": 2}, {"a": 4}]


@given(st.lists(st.text("ab é,;|\"'=-\r\n\0\u2028", max_size=6), max_size=6), st.sampled_from(["csv", "tsv"]))
def test_a_written_sheet_reads_back(tmp_path_factory, texts, ending):
    path = f"{tmp_path_factory.getbasetemp()}/sheet.{ending}"
    write_sheet(path, [{"text": text, "label": "x"} for text in texts], ["text", "label"])
    found = [row["text"] for row in read_rows(path, ["text"])]
    assert list(map(from_text, found)) == texts


@given(
    st.lists(st.sampled_from([b"text", b'{"text":', b"\xef\xbb\xbf", *(bytes([b]) for b in b'1,;\t"\r\n []{}\0\xff')])),
    st.sampled_from(["csv", "tsv", "jsonl", "json", "parquet", "csv.gz", "csv.xz", "csv.zip"]),
)
def test_any_bytes_give_rows_or_one_sentence(tmp_path_factory, pieces, ending):
    (path := tmp_path_factory.getbasetemp() / f"any.{ending}").write_bytes(b"".join(pieces))
    try:
        assert all("text" in row for row in read_rows(path, ["text"]))
    except UsageError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize("odd", [pa.array([b"\xff"]).view(pa.string()), pa.array([2**62], pa.timestamp("ms"))])
def test_a_parquet_value_that_python_cannot_hold_is_named_if_it_is_needed(tmp_path, odd):
    pq.write_table(pa.table({"Text": ["a"], "odd": odd}), path := tmp_path / "a.parquet")
    assert list(read_rows(path, ["text"], others=())) == [{"text": "a"}]
    with pytest.raises(UsageError, match="as Parquet"):
        list(read_rows(path, ["text"]))
    with pytest.raises(UsageError, match="has no 'label'"):
        list(read_rows(path, ["label"], others=()))


@pytest.mark.parametrize("rows", [BLOCK_ROWS - 1, BLOCK_ROWS, 2 * BLOCK_ROWS + 1])
def test_no_row_is_lost_between_blocks(tmp_path, rows):
    (tmp_path / "a.csv").write_text("text,id\n" + "".join(f'"a\n\n{at}",{at},\n,\nb\n' for at in range(rows)))
    expected = [row for at in range(rows) for row in ({"text": f"a\n\n{at}", "id": str(at)}, {"text": "b", "id": ""})]
    assert list(read_rows(tmp_path / "a.csv", ["text"])) == expected


@pytest.mark.parametrize("title", ["Label", "Label,Project X", "Label,Project X,\n,,\nMay,2026,"])
def test_a_title_that_holds_a_column_name_is_no_header(tmp_path, title):
    (tmp_path / "votes.csv").write_text(f"{title}\nitem,worker,label\n1,label,item\n")
    rows = read_rows(tmp_path / "votes.csv", ["item", "label"], ["label"])
    assert list(rows) == [{"item": "1", "worker": "label", "label": "item"}]
