"""From a dataset of any size to the items that annotators will see."""

import logging
from functools import cache

from longtail.annotation.languages import labels_named
from longtail.annotation.rounds import Item
from longtail.annotation.sampling import active, reservoir
from longtail.annotation.sampling.items import make_item
from longtail.annotation.sampling.sources import open_source
from longtail.errors import UsageError
from longtail.settings.annotation import DrawSettings

# How many rows are drawn for each item. Copies drop out, and active sampling needs a choice.
SPARE = {"hosts": 2, "random": 2, "active": 5}
MOST_ACTIVE = 2000

log = logging.getLogger(__name__)


def draw_items(path: str, settings: DrawSettings) -> dict[str, list[Item]]:
    """Each project's items."""
    if settings.strategy == "active" and settings.size > MOST_ACTIVE:
        raise UsageError(f"Active sampling takes {MOST_ACTIVE} items a language at most: lower --size, and repeat.")

    @cache
    def wanted(project: str) -> bool:
        return not settings.languages or any(_is_named(project, name) for name in settings.languages)

    source, size = open_source(path, settings), settings.size * SPARE[settings.strategy]
    drawn = reservoir.draw(source.keys(), size, settings.strategy, settings.seed, wanted)
    owners = {candidate.position: project for project, candidates in drawn.items() for candidate in candidates}
    rows = zip(sorted(owners), source.rows(sorted(owners)), strict=True)
    made = {position: make_item(row, owners[position], settings) for position, row in rows}
    projects = {}
    for project, candidates in drawn.items():
        pool: dict[str, tuple[Item, float]] = {}
        for candidate in candidates:
            if item := made[candidate.position]:
                pool.setdefault(item.id, (item, candidate.doubt))
        items, doubts = [item for item, _ in pool.values()], [doubt for _, doubt in pool.values()]
        if settings.strategy == "active":
            texts = [item.shown.get("text") or item.shown["source"] for item in items]
            items = [items[place] for place in active.pick(texts, doubts, settings.size)]
        if items:
            projects[project] = items[: settings.size]
    if not projects:
        raise UsageError(f"{path} has no text to draw: check the source, and --languages if you gave it.")
    if missing := [name for name in settings.languages if not any(_is_named(project, name) for project in projects)]:
        log.warning("Note: %s has no text in %s.", path, ", ".join(missing))
    return projects


def _is_named(project: str, name: str) -> bool:
    """By its label or its code, or by those of either side of a pair."""
    labels = project.lower().split("-")
    own = {project.lower(), *labels, *(label.partition("_")[0] for label in labels)}
    return not own.isdisjoint(map(str.lower, (name, *labels_named(name))))
