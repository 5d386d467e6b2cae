"""Resumable map and shuffle, on any engine."""

import errno
import socket
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, TypeVar, get_type_hints

import xxhash
from pydantic import TypeAdapter
from pydantic_core import to_json

from longtail import __version__
from longtail.engines import shuffle
from longtail.engines.base import ATTEMPTS, Call, Engine, Shuffler
from longtail.engines.progress import progress
from longtail.errors import LongtailError, UsageError, WorkLeft
from longtail.storage import files
from longtail.storage.pace import pace

Result = TypeVar("Result")
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


def digest(*values: Any) -> str:
    """A short name for values that JSON can hold, dataclasses and settings included."""
    return xxhash.xxh3_128_hexdigest(to_json(values))[:24]


@dataclass(frozen=True)
class Work:
    engine: Engine
    folder: str
    slots: Callable[[], int] = lambda: 1  # how many tasks can run at a time
    needs: tuple[str, ...] = ()  # paths that a worker on another machine must see
    range_rate: float | None = None  # range requests a second to web servers, from all tasks together

    def needing(self, *paths: str) -> "Work":
        """On a cluster, have workers refuse clearly if they share no disk with these paths."""
        return replace(self, needs=(*self.needs, *paths)) if self.needs else self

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
        ended = [prefix for prefix in prefixes if receipts.get(f"{prefix}.done")]  # a power cut may leave it empty
        outcomes: dict[str, bytes | Exception] = dict(
            zip(ended, files.read_each([f"{prefix}.done" for prefix in ended]), strict=True)
        )
        left = list({prefix: place for place, prefix in enumerate(prefixes) if prefix not in outcomes}.values())
        pause = min(len(left), self.slots()) / self.range_rate if self.range_rate else 0
        perform = partial(_perform, _Conditions(self.needs, pause), task)
        calls: list[Call] = [partial(perform, (items[place], *shared), prefixes[place]) for place in left]
        weights = [sizes[place] if sizes else 1 for place in left]
        with progress(step, sum(weights), unit) as advance:
            for position, outcome in self.engine.run(calls, gpu):
                if isinstance(outcome, UsageError):
                    raise outcome
                if isinstance(outcome, OSError) and outcome.errno in DISK_FULL:  # the other tasks would fail too
                    raise WorkLeft(f"The disk of {self.folder} is full: free some space, and rerun.") from outcome
                outcomes[prefixes[left[position]]] = outcome
                advance(weights[position])
        restore = _result_type(task).validate_json
        return [outcome if isinstance(outcome := outcomes[p], Exception) else restore(outcome) for p in prefixes]

    def shuffle(self, step: str, paths: Sequence[str], count: int) -> list[list[str]]:
        """Regroup Parquet rows by their `partition` column, in `range(count)`, and return each partition's files."""
        groups = {0: list(paths)}
        for span in shuffle.spans(count):
            sizes = shuffle.sizes_of([path for group in groups.values() for path in group])
            bundles = [bundle for group in groups.values() for bundle in shuffle.bundles(group, sizes)]
            if isinstance(self.engine, Shuffler) and 1 < len(bundles) <= self.engine.most_blocks / count:
                return self._shuffle_natively(self.engine, step, bundles, count)
            groups = defaultdict(list)
            for written in self.map(step, shuffle.scatter, bundles, span):
                for group, path in written.items():
                    groups[group].append(path)
        return [groups.get(partition, []) for partition in range(count)]

    def _shuffle_natively(self, engine: Shuffler, step: str, bundles: list[list[str]], count: int) -> list[list[str]]:
        """Not for one bundle, which a single task splits sooner than an engine can set up two stages."""
        out, codec = f"{self.folder}/{step}/{digest(bundles, count, __version__)}", TypeAdapter(dict[int, str])
        if not files.exists(f"{out}.done"):
            files.write_bytes(f"{out}.done", codec.dump_json(engine.shuffle(bundles, count, out)))
        written = codec.validate_json(files.read_bytes(f"{out}.done"))
        return [[written[partition]] if partition in written else [] for partition in range(count)]


@dataclass(frozen=True)
class _Conditions:
    """What a task runs under, though its result doesn't depend on it."""

    needs: tuple[str, ...]
    seconds_between_ranges: float

    def establish(self) -> None:
        for path in self.needs:
            _check_visible(path)
        pace.seconds_between = self.seconds_between_ranges


@cache
def _check_visible(path: str) -> None:
    if not files.exists(path):
        place = path.rpartition("/")[0] if path.endswith(".draft") else path
        raise UsageError(
            f"The worker on {socket.gethostname()} cannot see {place}: use a shared disk or an object store that"
            " every node reaches."
        )


def _perform(
    conditions: _Conditions, task: Callable[..., Any], arguments: tuple[Any, ...], prefix: str, attempt: int = 1
) -> bytes:
    try:
        conditions.establish()
        receipt = _result_type(task).dump_json(task(*arguments, out=prefix))
        files.write_bytes(f"{prefix}.done", receipt)
        return receipt
    except OSError as error:
        is_final = isinstance(error, FileNotFoundError | PermissionError | TimeoutError) or error.errno in DISK_FULL
        if is_final or attempt == ATTEMPTS:
            raise
    time.sleep(attempt)
    return _perform(conditions, task, arguments, prefix, attempt + 1)


@cache
def _result_type(task: Callable[..., Any]) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(task)["return"])
