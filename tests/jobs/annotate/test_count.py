import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import longtail
from longtail.errors import UsageError


def table(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def write(tmp_path):
    def write(content, name="votes.csv"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return tmp_path / name

    return write


def labels(votes, **settings):
    return {row["item"]: row["label"] for row in longtail.annotate.aggregate(votes, **settings)}


def task(number, text, *results, **extra):
    annotations = [{"completed_by": worker, "result": result, **extra} for worker, result in enumerate(results)]
    return {"id": number, "data": {"text": text}, "annotations": annotations}


def span(start, end, text):
    value = {"start": start, "end": end, "text": text, "labels": ["x"]}
    return {"from_name": "ner", "to_name": "text", "type": "labels", "value": value}


def choice(*labels):
    return {"from_name": "topic", "to_name": "text", "type": "choices", "value": {"choices": labels}}


@pytest.mark.parametrize(("name", "least"), [("bluebird", 0.88), ("rte", 0.92), ("dog", 0.83), ("possent", 0.95)])
def test_accuracy_on_crowd_votes(data, name, least):
    found, truth = (
        labels(data / f"annotation/crowd/{name}/label.csv"),
        table(data / f"annotation/crowd/{name}/truth.csv"),
    )
    assert sum(found[row["item"]] == row["truth"] for row in truth) / len(truth) >= least


def test_the_command_keeps_ids_disagreement_and_the_tasks_columns(cli, write, tmp_path):
    votes = write(
        "item,worker,label,text,time,confidence\n"
        "007,a,-1,=1+1,9:00,low\n007,b,-1,=1+1,9:05,low\n007,c,007,=1+1,9:10,low\n7,a,007,dźeń,9:15,high\n"
    )
    done = cli("annotate", "aggregate", votes, "--out", tmp_path / "labels.csv", "--method", "majority")
    assert "2 items" in done.stdout
    assert (tmp_path / "labels.csv").read_text(encoding="utf-8").splitlines() == [
        "item,label,confidence,disagreement,tally,votes,model_votes,flag,text,task_confidence",
        "007,-1,0.6667,0.3333,2 for -1; 1 for 007,3,0,,'=1+1,low",
        "7,007,1.0,0.0,1 for 007,1,0,one_vote,dźeń,high",
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "task\tworker\tlabel\n1\ta\tyes\n"),
        ("a.csv", "Votes of May\n\nQuestion;Annotator ID;Answer\n1; a ; yes \n;;\n"),
        ("a.tsv", "INPUT:text\tOUTPUT:result\tASSIGNMENT:task_id\tASSIGNMENT:worker_id\nhi\tyes\t1\ta\n"),
        ("a.jsonl", '{"item": 1.0, "rater": 5, "label": "yes"}\n{"item": 2, "rater": 5, "label": null}\n'),
        ("a.json", '[{"id": 1, "annotator": 5, "label": "yes"}]'),
        ("a.csv", "item,worker,label\n1,a,no\n1,a,no\n1,A,yes\n"),
        ("a.csv", "item,worker,label\n1,a,Yes\n1,b,YES\n1,c,yes\n1,d,yes\n1,e,no\n1,f,no\n1,g,no\n"),
    ],
)
def test_votes_as_tools_and_people_write_them(write, name, content):
    assert labels(write(content, name)) == {"1": "yes"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "item,label\n1,a\n", "no worker column"),
        ("a.csv", "1,a,yes\n", "no header row"),
        ("a.csv", "item,worker,label\n1,a,\n", "holds no votes"),
        ("a.csv", "item,worker,label\n1,a,x\n,a,x\n", "Row 2 .* names no item"),
        ("a.csv", 'id,annotator,label\n1,a,"[{""start"": 1}]"\n', "export format JSON"),
        ("a.json", '[{"annotations": [{"result": 1}]}]', "Task 1 .* export again"),
        ("a.json", "{", "not a JSON list"),
        ("a.json", [task(1, "abc", [span(7, 9, "zz")])], "outside its text"),
        ("a.json", [task(1, "abc", [choice("x")]), task(1, "other", [choice("x")])], "two different texts"),
    ],
)
def test_bad_votes_are_named(write, name, content, message):
    with pytest.raises(UsageError, match=message):
        labels(write(content, name))


def test_the_votes_are_never_written_over(write):
    votes = write("item,worker,label\n1,a,x\n")
    with pytest.raises(UsageError, match="would replace the input"):
        longtail.annotate.aggregate(votes, votes)


def test_several_labels_are_a_question_each(write):
    lists = "".join(
        json.dumps({"item": 1, "worker": w, "label": x}) + "\n" for w, x in enumerate([["a", "b"], ["a"], []])
    )
    export = [task(1, "", [choice("a", "b")], [choice("a")], [])]
    for votes, settings in [
        (write(lists, "a.jsonl"), {}),
        (write("item,worker,a,b\n1,u,1,1\n1,v,1,0\n1,w,0,0\n"), {"questions": "a,b"}),
        (write(export, "a.json"), {}),
    ]:
        rows = longtail.annotate.aggregate(votes, method="majority", **settings)
        assert [(row["question"][-1], row["label"], row["votes"]) for row in rows] == [("a", "1", 3), ("b", "0", 3)]


def test_offsets_may_count_code_points_or_utf16_units(write):
    export = [task(1, "😀𞤀 abc def", [span(3, 6, "abc")], [span(5, 8, "abc")], [span(2, 7, " abc ")])]
    (row,) = longtail.annotate.aggregate(write(export, "a.json"))
    assert (row["start"], row["end"], row["span"], row["confidence"]) == (3, 6, "abc", 1)


def test_a_skipped_task_is_no_vote(write):
    export = [task(1, "a", [choice("x")]), task(2, "b", [choice("x")], was_cancelled=True)]
    assert labels(write(export, "a.json")) == {"1": "x"}


def test_a_real_export(data):
    path = data / "annotation/label_studio_spans.json"
    scores = longtail.annotate.score(path)
    assert [annotator.items for annotator in scores.annotators] == [130, 129, 130]
    assert scores.agreement[0].alpha == pytest.approx(0.85, abs=0.05)
    rows = [row for row in longtail.annotate.aggregate(path) if row["item"] == "97056350" and "span" in row]
    assert [(row["label"], row["span"]) for row in rows[:2]] == [("Date", "September 17"), ("Time", "1:50 p.m")]


def test_controls_and_speed_expose_a_careless_annotator(write):
    rows = [
        f"{item},{w},{'x' if w == 'c' else 'xy'[item % 2]},{2 if w == 'c' else 30}" for item in range(6) for w in "abc"
    ]
    votes = write("\n".join(["item,worker,label,seconds", *rows, "8,a,y,30", "8,c,x,2", "9,c,x,2"]))
    controls = write("item,truth\n" + "".join(f"{item},{'xy'[item % 2]}\n" for item in range(6)), "truth.csv")
    first, _, careless = longtail.annotate.score(votes, controls=controls).annotators
    assert (first.controls, first.accuracy, first.flag) == (6, 1, "")
    assert (careless.accuracy, careless.seconds, careless.kappa, careless.flag) == (0.5, 2, 0, "failed hasty")
    assert careless.agreement == pytest.approx(3 / 7)
    rows = longtail.annotate.aggregate(votes, controls=controls, method="majority")
    assert [(row["label"], row["flag"]) for row in rows[-2:]] == [("y", "one_vote"), ("x", "one_vote failed_only")]


def test_controls_that_match_nothing_are_named(write, caplog):
    labels(write("item,worker,label\n1,a,x\n"), controls=write("item,label\n01,y\n", "known.csv"))
    assert "known.csv answers no item" in caplog.text


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 4)
    | st.floats()
    | st.sampled_from(["", "a", "A", "[", '["a"]', "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "text"]), inner),
    max_leaves=3,
)


def counts_or_refuses(path):
    try:
        assert all(0 <= row["confidence"] <= 1 for row in longtail.annotate.aggregate(path, path.with_name("out.csv")))
        assert longtail.annotate.score(path).annotators
    except UsageError as error:
        assert str(error).endswith(".")


@given(
    st.lists(
        st.fixed_dictionaries(
            {"item": st.integers(0, 2), "worker": st.sampled_from("ab"), "label": values},
            optional={"seconds": values, "question": values, "text": values},
        )
    )
)
def test_any_table_of_votes_is_counted_or_refused(tmp_path_factory, rows):
    (path := tmp_path_factory.getbasetemp() / "any.json").write_text(json.dumps(rows))
    counts_or_refuses(path)


@given(st.data(), values)
def test_an_export_with_any_value_changed_is_counted_or_refused(tmp_path_factory, source, value):
    export = json.loads(json.dumps([task(1, "abc", [span(0, 2, "ab"), choice("x")], [choice("x", "y")], lead_time=2)]))
    boxes = [export]
    for box in boxes:
        boxes += [one for one in (box.values() if isinstance(box, dict) else box) if isinstance(one, list | dict)]
    box = boxes[source.draw(st.integers(0, len(boxes) - 1))]
    box[source.draw(st.sampled_from(list(box) if isinstance(box, dict) else range(len(box))))] = value
    (path := tmp_path_factory.getbasetemp() / "any.json").write_text(json.dumps(export))
    counts_or_refuses(path)


def test_the_later_version_of_an_annotation_counts_whatever_the_order_of_the_exports(write):
    old, new = (
        write([task(1, "a", [choice(label)], unique_id="u", updated_at=f"2026-0{month}-01")], f"{label}.json")
        for month, label in ((1, "old"), (2, "new"))
    )
    assert labels([old, new]) == labels([new, old]) == {"1": "new"}


def test_a_worker_is_one_person_in_all_files(write):
    export = [task(1, "a", [choice("no")], completed_by="ANA")]
    votes = [write(f"item,worker,label\n1,{name},no\n", f"{at}.csv") for at, name in enumerate(["Ana", "ana"])]
    scores = longtail.annotate.score([*votes, write(export, "a.json")])
    assert [one.worker for one in scores.annotators] == ["Ana"]


def test_two_questions_with_lists_keep_their_answers_apart(write):
    vote = {"item": 1, "worker": "a", "writer": ["joy"], "reader": ["fear"]}
    rows = longtail.annotate.aggregate(write(json.dumps(vote), "a.jsonl"), questions="writer,reader")
    assert {row["question"]: row["label"] for row in rows} == {"writer: joy": "1", "reader: fear": "1"}
