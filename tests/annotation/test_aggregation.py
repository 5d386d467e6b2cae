from types import SimpleNamespace as Verdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.annotation import aggregation
from longtail.annotation.ballots import Ballots
from longtail.annotation.labels import label_rows
from longtail.annotation.votes import Votes
from longtail.errors import UsageError

ballots = st.dictionaries(st.sampled_from("uvwxyz"), st.sampled_from("abc"), min_size=1)
answers = st.dictionaries(st.text("0123456789", min_size=1, max_size=2), ballots, min_size=1)


def count(answers, method, known):
    votes = Votes(choices={"label": Ballots.of(answers)}, known_choices={"label": known})
    rows = label_rows(votes, method, set())
    return {r["item"]: Verdict(label=r["label"], confidence=r["confidence"], tie="tie" in r["flag"]) for r in rows}


def majority(answers):
    return count(answers, "majority", {})


def dawid_skene(answers, known):
    return count(answers, "dawid-skene", known)


def test_majority_gives_shares_and_marks_ties():
    found = majority({"1": {"u": "b", "v": "b", "w": "a"}, "2": {"u": "b", "v": "a"}})
    assert found == {
        "1": Verdict(label="b", confidence=0.6667, tie=False),
        "2": Verdict(label="a", confidence=0.5, tie=True),
    }


def test_a_careful_annotator_outweighs_two_who_always_say_the_same():
    truth = {str(item): "ab"[item % 2] for item in range(40)}
    votes = {item: {"u": label, "v": label, "w": label, "x": "a", "y": "a"} for item, label in truth.items()}
    votes["new"] = {"u": "b", "x": "a", "y": "a"}
    assert majority(votes)["new"].label == "a"
    assert {item: verdict.label for item, verdict in dawid_skene(votes, {}).items()} == truth | {"new": "b"}


def test_controls_tell_who_is_right_where_the_votes_cannot():
    votes = {str(item): {"u": "ab"[item % 2], "v": "ba"[item % 2]} for item in range(12)}
    assert dawid_skene(votes, {})["11"].tie
    for worker in "uv":
        known = {item: given[worker] for item, given in votes.items() if int(item) < 6}
        assert dawid_skene(votes, known)["11"].label == votes["11"][worker]


@given(answers)
def test_a_label_is_one_that_the_item_was_given_in_any_order(votes):
    found = dawid_skene(votes, {})
    again = dawid_skene({item: dict(reversed(votes[item].items())) for item in reversed(votes)}, {})
    for item, verdict in found.items():
        assert verdict.label in votes[item].values()
        assert 0 < verdict.confidence <= 1
        assert (again[item].label, again[item].confidence) == (
            verdict.label,
            pytest.approx(verdict.confidence, abs=2e-4),
        )


def test_too_many_labels_are_refused(monkeypatch):
    monkeypatch.setattr(aggregation, "MOST_CELLS", 100)
    with pytest.raises(UsageError, match="--method majority"):
        dawid_skene({str(item): {"u": str(item)} for item in range(20)}, {})
