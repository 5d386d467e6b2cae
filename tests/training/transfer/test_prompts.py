import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.training.classifiers.examples import Task
from longtail.training.transfer.prompts import parse


@pytest.mark.parametrize(
    ("kind", "labels", "reply", "levels"),
    [
        ("single", ["Not Toxic", "Toxic"], "not toxic.", [1, 0]),
        ("single", ["formal", "informal"], "**Informal**", [0, 1]),
        ("single", ["formal", "informal"], "formal or informal", None),
        ("multi", ["joy", "fear"], "fear, joy", [1, 1]),
        ("multi", ["joy", "fear"], "None", [0, 0]),
        ("multi", ["joy", "fear"], "I enjoy this", None),
        ("intensity", ["joy", "fear"], '{"joy": 0, "fear": 3}', [0, 3]),
    ],
)
def test_answers_as_llms_write_them(kind, labels, reply, levels):
    parsed = parse(Task(kind=kind, inputs=("text",), columns=labels, labels=labels), reply)
    assert (parsed if parsed is None else parsed.tolist()) == levels


@given(
    st.lists(st.text("aİß1-+(. ", min_size=1, max_size=3), min_size=2, unique_by=str.casefold), st.text("aİß12-+(:= ")
)
def test_any_answer_gives_one_class_or_none(labels, reply):
    task = Task(kind="single", inputs=("text",), columns=["label"], labels=labels)
    assert parse(task, labels[1]).tolist() == [label == labels[1] for label in labels]
    assert (parsed := parse(task, reply)) is None or parsed.sum() == 1
