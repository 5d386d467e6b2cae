"""The table that gives each free label its category. Users may edit it."""

from collections import Counter
from collections.abc import Iterator

from longtail.errors import UsageError
from longtail.settings.quality import CATEGORIES
from longtail.storage.sheets import write_sheet
from longtail.storage.userfiles import read_rows
from longtail.training.lines.examples import Example, Line
from longtail.training.lines.labelling import normal_label
from longtail.training.lines.sampling import Passage


def labelled_lines(passage: Passage) -> Iterator[tuple[str, str | None]]:
    if len(passage.labels) != len(passage.lines):
        raise UsageError(f"A passage from {passage.site} has more or fewer labels than lines: give each line one.")
    for line, label in zip(passage.lines, passage.labels, strict=True):
        yield line, normal_label(label or "") or None


def read_groups(path: str) -> dict[str, str]:
    """Labels with an empty category are left out."""
    groups: dict[str, str] = {}
    for row in read_rows(path, ["label", "category"]):
        label, category = normal_label(row["label"]), row["category"].strip().lower()
        if category and category not in CATEGORIES:
            raise UsageError(f"{path} gives {label!r} the category {category!r}: use one of {', '.join(CATEGORIES)}.")
        if label and category and groups.setdefault(label, category) != category:
            raise UsageError(f"{path} gives {label!r} two categories: keep one.")
    return groups


def write_groups(path: str, groups: dict[str, str], counts: Counter[str]) -> None:
    labels = sorted(groups, key=lambda label: (-counts[label], label))
    rows = [{"label": label, "category": groups[label], "lines": counts[label]} for label in labels]
    write_sheet(path, rows, ["label", "category", "lines"])


def to_example(passage: Passage, groups: dict[str, str]) -> Example:
    """Lines with no label, or a label with no category, are context like those around the passage."""
    own = [
        Line(text, CATEGORIES.index(groups[label])) if label in groups else Line(text, weight=0)
        for text, label in labelled_lines(passage)
    ]
    before, after = ([Line(text, weight=0) for text in part] for part in (passage.before, passage.after))
    return Example(passage.site, before + own + after)
