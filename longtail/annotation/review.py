"""The rows of `review.csv`, and what a person's decisions there do to the lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from longtail.annotation.testset import Line
from longtail.annotation.votes import Votes
from longtail.errors import UsageError
from longtail.filters.language.labels import resolve_languages
from longtail.storage.sheets import cell_text
from longtail.storage.userfiles import Row, read_rows

KEEP, DROP = "keep", "drop"


def review_rows(lines: Sequence[Line], votes: Votes, decisions: dict[str, str]) -> list[Row]:
    rows = [
        {
            "id": line.id,
            "decision": decisions.get(line.id, ""),
            "reason": line.doubt,
            "unless_decided": DROP if line.held else KEEP,
            "label": line.label,
            "votes": line.agreeing,
            "other_labels": line.others,
            "text": line.text,
            "url": votes.columns[line.item].get("url"),
        }
        for line in sorted(lines, key=lambda line: (not line.held, line.label, line.doubt))
        if line.doubt or line.id in decisions
    ]
    gone = decisions.keys() - {line.id for line in lines}  # a reviewer's work outlives a change in the votes
    return rows + [{"id": name, "decision": decisions[name]} for name in sorted(gone)]


def read_decisions(path: str) -> dict[str, str]:
    rows = read_rows(path, ["id", "decision"])
    return {cell_text(row["id"]): decision for row in rows if (decision := cell_text(row["decision"]))}


def reviewed(lines: Sequence[Line], decisions: dict[str, str]) -> Iterator[Line]:
    offered = {label.lower(): label for line in lines for label in line.label.split(",")}
    for line in lines:
        decision = decisions.get(line.id, DROP if line.held else KEEP)
        if decision.lower() == KEEP:
            yield line
        elif decision.lower() != DROP:
            labels = [offered.get(name.strip().lower()) or _label(name) for name in decision.split(",")]
            yield replace(line, label=",".join(sorted(labels)), by_people=True)


def _label(name: str) -> str:
    try:
        (label,) = resolve_languages([name.strip()])
    except ValueError:
        raise UsageError(f"The decision {name!r} is unclear: write keep, drop or a label such as hsb_Latn.") from None
    return label
