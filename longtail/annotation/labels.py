"""The aggregated labels as rows, each with its disagreement and the item's own columns."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from longtail.annotation.aggregation import Verdict, dawid_skene, majority
from longtail.annotation.spans import majority_spans
from longtail.annotation.votes import LABEL, Answers, Span, Votes, is_model
from longtail.storage.userfiles import Row

COLUMNS = ("item", "label", "confidence")
OURS = {*COLUMNS, "question", "start", "end", "span", "votes", "model_votes", "disagreement", "tally", "flag"}


def decide(votes: Votes, method: str) -> dict[str, dict[str, Verdict]]:
    """Each question's verdict on each item. A control keeps its known answer."""
    verdicts: dict[str, dict[str, Verdict]] = {}
    for question, answers in votes.choices.items():
        known, found = votes.known_choices.get(question, {}), verdicts.setdefault(question, {})
        for part in votes.by_project(answers).values():
            found |= majority(part) if method == "majority" else dawid_skene(part, known)
        found |= {item: Verdict(label, 1.0) for item, label in known.items() if item in found}
    return verdicts


def label_rows(votes: Votes, method: str, failed: set[str]) -> list[Row]:
    """A row for each item and question, and for each span."""
    rows = [*_choice_rows(votes, method, failed), *_span_rows(votes, failed)]
    if not votes.spans and list(votes.choices) == [LABEL]:
        for row in rows:
            del row["question"]
    else:
        places = {item: place for place, item in enumerate(dict.fromkeys(row["item"] for row in rows))}
        rows.sort(key=lambda row: places[row["item"]])
    for row in rows:
        if own := votes.columns.get(row["item"]):
            row |= {f"task_{name}" if name.lower() in OURS else name: value for name, value in own.items()}
    return rows


def _choice_rows(votes: Votes, method: str, failed: set[str]) -> Iterator[Row]:
    for question, verdicts in decide(votes, method).items():
        answers, known = votes.choices[question], votes.known_choices.get(question, {})
        models = _models(answers)
        for item, (label, confidence, tie) in verdicts.items():
            given = answers[item]
            labels = tuple(sorted(given.values()))
            yield {
                "item": item,
                "label": label,
                "confidence": round(confidence, 4),
                "question": question,
                "disagreement": round(1 - labels.count(label) / len(labels), 4),
                "tally": _tally(labels),
                **_voters(len(given), len(models.intersection(given)), failed.issuperset(given), tie, item in known),
            }


def _span_rows(votes: Votes, failed: set[str]) -> Iterator[Row]:
    """An item in which no span has a majority gets one row with no label."""
    for question, answers in votes.spans.items():
        known = votes.known_spans.get(question, {})
        for item, given in answers.items():
            shares = majority_spans([known[item]] if item in known else list(given.values()))
            blank = sum(not spans for spans in given.values()) / len(given)
            for (start, end, label), share in (shares or {Span(0, 0, ""): blank}).items():
                voters = len(given), sum(map(is_model, given)), failed.issuperset(given)
                yield {
                    "item": item,
                    "label": label,
                    "confidence": round(share, 4),
                    "question": question,
                    "start": start,
                    "end": end,
                    "span": votes.text(question, item)[start:end],
                    "disagreement": round(1 - share, 4),
                    **_voters(*voters, share == 0.5, item in known),
                }


def _models(answers: Answers[str]) -> set[str]:
    return set(filter(is_model, set().union(*answers.values())))


@lru_cache(1 << 14)
def _tally(labels: tuple[str, ...]) -> str:
    return "; ".join(f"{count} for {label}" for label, count in Counter(labels).most_common())


@lru_cache(1 << 14)
def _voters(votes: int, models: int, failed: bool, tie: bool, control: bool) -> Row:
    flags = {
        "one_vote": votes == 1,
        "tie": tie,
        "model_only": models == votes,
        "failed_only": failed,
        "control": control,
    }
    return {"votes": votes, "model_votes": models, "flag": " ".join(name for name in flags if flags[name])}
