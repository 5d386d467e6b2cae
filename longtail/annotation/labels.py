"""The aggregated labels as rows, each with its disagreement and the item's own columns."""

from collections import Counter
from collections.abc import Collection, Iterator

from longtail.annotation.aggregation import Verdict, dawid_skene, majority
from longtail.annotation.spans import majority_spans
from longtail.annotation.votes import LABEL, Votes, is_model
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
    named = bool(votes.spans) or list(votes.choices) != [LABEL]
    places = {item: place for place, item in enumerate(dict.fromkeys(row["item"] for row in rows))}
    for row in rows:
        if not named:
            del row["question"]
        own = votes.columns.get(row["item"], {})
        row |= {f"task_{name}" if name.lower() in OURS else name: value for name, value in own.items()}
    return sorted(rows, key=lambda row: places[row["item"]])


def _choice_rows(votes: Votes, method: str, failed: set[str]) -> Iterator[Row]:
    for question, verdicts in decide(votes, method).items():
        known = votes.known_choices.get(question, {})
        for item, (label, confidence, tie) in verdicts.items():
            given = votes.choices[question][item]
            counts = Counter(sorted(given.values()))
            yield {
                "item": item,
                "label": label,
                "confidence": round(confidence, 4),
                "question": question,
                "disagreement": round(1 - counts[label] / len(given), 4),
                "tally": "; ".join(f"{count} {label}" for label, count in counts.most_common()),
                **_voters(given, failed, tie=tie, control=item in known),
            }


def _span_rows(votes: Votes, failed: set[str]) -> Iterator[Row]:
    """An item in which no span has a majority gets one row with no label."""
    for question, answers in votes.spans.items():
        known = votes.known_spans.get(question, {})
        for item, given in answers.items():
            shares = majority_spans([known[item]] if item in known else list(given.values()))
            for (start, end, label), share in shares.items():
                yield {
                    "item": item,
                    "label": label,
                    "confidence": round(share, 4),
                    "question": question,
                    "start": start,
                    "end": end,
                    "span": votes.text(question, item)[start:end],
                    "disagreement": round(1 - share, 4),
                    **_voters(given, failed, tie=share == 0.5, control=item in known),
                }
            if not shares:
                blank = round(sum(not spans for spans in given.values()) / len(given), 4)
                yield {"item": item, "label": "", "confidence": blank, "question": question, **_voters(given, failed)}


def _voters(workers: Collection[str], failed: set[str], **flags: bool) -> Row:
    models = sum(map(is_model, workers))
    flags |= {"one_vote": len(workers) == 1, "model_only": models == len(workers), "failed_only": failed >= {*workers}}
    return {"votes": len(workers), "model_votes": models, "flag": " ".join(name for name in flags if flags[name])}
