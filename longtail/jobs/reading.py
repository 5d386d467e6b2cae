"""Runs a task over every piece of every input file. `build` and `extract` both start so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from longtail.corpus.manifest import Counts
from longtail.corpus.readers.base import Piece, Reading
from longtail.corpus.readers.pieces import fit_together, split
from longtail.corpus.sources import Input
from longtail.engines import Work
from longtail.errors import UsageError
from longtail.storage import files

ENOUGH_FILES = 256  # so many keep every core busy uncut, and a crawl's server is spared the range requests


@dataclass
class Output:
    """What a task made of one piece."""

    path: str
    rows: int = 0
    counts: Counts = field(default_factory=Counts)
    reading: Reading = field(default_factory=Reading)


def read_inputs(
    work: Work, step: str, task: Callable[..., Output], inputs: Sequence[Input], *shared: Any, **how: Any
) -> tuple[dict[Input, list[Output]], dict[str, str]]:
    """Each readable input's outputs, and for the others the cause of their failure."""

    def attempt(plan: dict[Input, list[Piece]]) -> dict[Input, list[Output | Exception]]:
        pieces = [piece for group in plan.values() for piece in group]
        sizes = [1 / len(group) for group in plan.values() for _ in group]
        outcomes = iter(work.attempt(step, task, pieces, *shared, sizes=sizes, unit="files", **how))
        return {entry: list(islice(outcomes, len(group))) for entry, group in plan.items()}

    plan, failures = {}, {}
    for entry in inputs:
        try:
            if len(inputs) < ENOUGH_FILES:
                entry = entry if entry.size is not None else replace(entry, size=files.size(entry.path))
            plan[entry] = split(_whole(entry), entry.size or 0) if len(inputs) < ENOUGH_FILES else [_whole(entry)]
        except OSError as error:
            failures[entry.source] = _cause(error, entry)
    outcomes = attempt(plan)
    outcomes |= attempt({entry: [_whole(entry)] for entry in plan if _is_miscut(plan[entry], outcomes[entry])})
    outputs = {}
    for entry, group in outcomes.items():
        if errors := [outcome for outcome in group if isinstance(outcome, Exception)]:
            failures[entry.source] = _cause(errors[0], entry)
        else:
            outputs[entry] = [outcome for outcome in group if isinstance(outcome, Output)]
    refusals = {entry.source: group[0].reading.refusal for entry, group in outputs.items()}
    if refusals and all(refusals.values()):  # a stray file among good ones is only named
        source, refusal = refusals.popitem()
        raise UsageError(f"Cannot read {source}: {refusal}.")
    return outputs, failures


def damage_of(outputs: Sequence[Output]) -> str | None:
    return next((output.reading.damage for output in outputs if output.reading.damage), None)


def _whole(entry: Input) -> Piece:
    return Piece(entry.path, entry.source, fingerprint=f"{entry.size} {entry.sample}")


def _is_miscut(pieces: list[Piece], outcomes: list[Output | Exception]) -> bool:
    readings = [outcome.reading for outcome in outcomes if isinstance(outcome, Output)]
    return len(readings) == len(pieces) and not fit_together(pieces, readings)


def _cause(error: Exception, entry: Input) -> str:
    text = f"{type(error).__name__}: {error}".replace(entry.path, entry.source)
    query = entry.path.partition("?")[2]  # a signed URL's secret
    return " ".join((text.replace(query, "") if query else text).split())[:300]
