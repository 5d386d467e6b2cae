"""Resumable map and shuffle, on any engine."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar, get_type_hints

import xxhash
from pydantic import TypeAdapter
from pydantic_core import to_json

from longtail import __version__
from longtail.engines import shuffle
from longtail.engines.base import ATTEMPTS, Call, Engine
from longtail.engines.progress import progress
from longtail.errors import LongtailError, UsageError, WorkLeft
from longtail.storage import files

Result = TypeVar("Result")


def digest(*values: Any) -> str:
    """A short name for values that JSON can hold, dataclasses and settings included."""
    return xxhash.xxh3_128_hexdigest(to_json(values))[:24]


@dataclass(frozen=True)
class Work:
    engine: Engine
    folder: str

    def map(
        self, step: str, task: Callable[..., Result], items: Sequence[Any], *shared: Any, **how: Any
    ) -> list[Result]:
        """As `attempt`, but a task that fails raises, once all the others have ended."""
        outcomes = self.attempt(step, task, items, *shared, **how)
        failures = [outcome for outcome in outcomes if isinstance(outcome, Exception)]
        if failures:
            cause = " ".join(f"{type(failures[0]).__name__}: {failures[0]}".split())
            message = f"{len(failures)} of {len(items)} {step} tasks failed ({cause}): rerun to retry just those."
            raise failures[0] if isinstance(failures[0], LongtailError) else WorkLeft(message) from failures[0]
        return [outcome for outcome in outcomes if not isinstance(outcome, Exception)]

    def attempt(
        self,
        step: str,
        task: Callable[..., Result],
        items: Sequence[Any],
        *shared: Any,
        version: Any = None,
        gpu: bool = False,
        sizes: Sequence[float] | None = None,
        unit: str = "tasks",
    ) -> list[Result | Exception]:
        """Run `task(item, *shared, out=prefix)` for each item, and return the outcomes in order.

        A task names its files `prefix` plus a suffix, and returns a small annotated value. It is known by
        its arguments and `version`, and is not run again once it has ended. `sizes` weigh the progress.
        """
        folder, recipe = f"{self.folder}/{step}", digest(task.__qualname__, shared, version, __version__)
        prefixes = [f"{folder}/{digest(recipe, item)}" for item in items]
        receipts = files.find(folder, ".done")
        outcomes: dict[str, bytes | Exception] = {
            prefix: files.read_bytes(f"{prefix}.done") for prefix in prefixes if f"{prefix}.done" in receipts
        }
        left = list({prefix: place for place, prefix in enumerate(prefixes) if prefix not in outcomes}.values())
        calls: list[Call] = [partial(_perform, task, (items[place], *shared), prefixes[place]) for place in left]
        weights = [sizes[place] if sizes else 1 for place in left]
        with progress(step, sum(weights), unit) as advance:
            for position, outcome in self.engine.run(calls, gpu):
                if isinstance(outcome, UsageError):
                    raise outcome
                outcomes[prefixes[left[position]]] = outcome
                advance(weights[position])
        restore = _result_type(task).validate_json
        return [outcome if isinstance(outcome := outcomes[p], Exception) else restore(outcome) for p in prefixes]

    def shuffle(self, step: str, paths: Sequence[str], count: int) -> list[list[str]]:
        """Regroup Parquet rows by their `partition` column, in `range(count)`, and return each partition's files."""
        groups = {0: list(paths)}
        for span in shuffle.spans(count):
            bundles = [bundle for group in groups.values() for bundle in shuffle.bundles(group)]
            groups = defaultdict(list)
            for written in self.map(step, shuffle.scatter, bundles, span):
                for group, path in written.items():
                    groups[group].append(path)
        return [groups.get(partition, []) for partition in range(count)]


def _perform(task: Callable[..., Any], arguments: tuple[Any, ...], prefix: str, attempt: int = 1) -> bytes:
    try:
        receipt = _result_type(task).dump_json(task(*arguments, out=prefix))
        files.write_bytes(f"{prefix}.done", receipt)
        return receipt
    except OSError as error:
        if attempt == ATTEMPTS or isinstance(error, FileNotFoundError | PermissionError):
            raise
    time.sleep(attempt)
    return _perform(task, arguments, prefix, attempt + 1)


@cache
def _result_type(task: Callable[..., Any]) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(task)["return"])
