import json

import pytest

import longtail
from longtail.errors import UsageError


def aggregate(tmp_path, content, name="votes.csv"):
    (tmp_path / name).write_text(content)
    rows = longtail.annotate.aggregate(tmp_path / name, method="majority")
    return {(row["item"], row.get("question", "label")): row["label"] for row in rows}


@pytest.mark.parametrize(
    "content",
    [
        "item,worker,GOLDEN:result,OUTPUT:result\na,ann,0,1\na,bob,0,1\n",
        "item,worker,Input.label,Answer.label\na,ann,0,1\na,bob,0,1\n",
        "item,worker,label\na,ann,1\na,bob,1.0\na,cem,0\n",
        "item,worker,label\na,ann,1\n\ufeffitem,worker,label\na,bob,1\n",
    ],
)
def test_exports_of_other_tools(tmp_path, content):
    assert aggregate(tmp_path, content) == {("a", "label"): "1"}


def test_lists_in_csv_cells(tmp_path):
    content = 'item,worker,label\na,ann,"[""joy"",""fear""]"\na,bob,"[""fear"",""Joy""]"\nb,ann,joy\n'
    expected = {("a", "joy"): "1", ("a", "fear"): "1", ("b", "joy"): "1", ("b", "fear"): "0"}
    assert aggregate(tmp_path, content) == expected


def test_a_question_column(tmp_path):
    content = "item,question,worker,label\na,toxic,ann,no\na,formal,ann,yes\n"
    assert aggregate(tmp_path, content) == {("a", "toxic"): "no", ("a", "formal"): "yes"}


def test_two_columns_that_could_be_the_item_are_refused(tmp_path):
    with pytest.raises(UsageError, match="could name the item"):
        aggregate(tmp_path, "task,id,worker,label\nt,1,ann,x\nt,1,bob,x\nt,2,ann,y\n")


def test_a_quotation_mark_cannot_swallow_rows(tmp_path):
    with pytest.raises(UsageError, match="several rows one cell"):
        aggregate(tmp_path, 'text\tworker\tlabel\n"Yes\tann\tx\nNo\tann\ty\nMaybe"\tann\tx\n', "votes.tsv")


def test_json_rows_may_differ_in_their_columns_and_keep_their_types(tmp_path):
    rows = [
        {"item": 1, "worker": "a", "label": True},
        {"item": 2, "worker": "a", "label": 1, "tags": ["x"]},
        {"label": 1.0, "worker": "a", "item": 3.0, "score": 0.5},
    ]
    (tmp_path / "votes.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = longtail.annotate.aggregate(tmp_path / "votes.jsonl")
    expected = [("1", "True", None, None), ("2", "1", ["x"], None), ("3", "1", None, 0.5)]
    assert [(row["item"], row["label"], row["tags"], row["score"]) for row in found] == expected


def test_a_final_period_joins_labels_but_no_workers(tmp_path):
    (tmp_path / "v.csv").write_text("item,worker,label\na,Al,so\na,Al.,So.\na,Bo,so\na,Cy,so...\n")
    assert longtail.annotate.aggregate(tmp_path / "v.csv")[0]["tally"] == "3 for so; 1 for so..."


@pytest.mark.parametrize(
    ("times", "seconds"),
    [
        (["1,200", "45"], 1200),
        (["1.200", "45", ""], 1200),
        (["1\u202f200,5", "45"], 1200.5),
        (["1,200", "7,25", "45"], 1.2),
        (["1.200", "0.450", "45"], 1.2),
        (["1.200", "12.000"], 1.2),
    ],
)
def test_a_mark_in_a_time_is_read_as_its_column_tells(tmp_path, times, seconds):
    rows = "".join(f"a;w{at};x;{time}\n" for at, time in enumerate(times))
    (tmp_path / "v.csv").write_text(f"item;worker;label;seconds\n{rows}", encoding="utf-8")
    assert longtail.annotate.score(tmp_path / "v.csv").annotators[0].seconds == seconds
