import pytest

from longtail.errors import UsageError
from longtail.storage import files
from longtail.storage.userfiles import read_lines, read_rows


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
