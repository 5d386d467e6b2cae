import pytest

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
