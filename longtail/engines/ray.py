"""Ray: the cluster in `RAY_ADDRESS`, the one that the caller joined, or a local instance."""

import logging
import os
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import Any

import ray

from longtail.engines import shuffle
from longtail.engines.base import ATTEMPTS, Call
from longtail.engines.worker import serve
from longtail.errors import UsageError, WorkLeft

# Tasks beyond the free cores keep workers busy and make an autoscaling cluster grow. More would only slow the driver.
FEWEST_PENDING, PENDING_PER_CORE = 256, 2
SECONDS_BETWEEN_LOOKS = 5


class RayEngine:
    most_blocks = 50_000

    def __init__(self, workers: int | None) -> None:
        self._workers = workers
        self._started_here = not ray.is_initialized()
        if self._started_here:
            self._connect(os.environ.get("RAY_ADDRESS"))
        # max_calls=0 keeps a GPU worker, and so its model, between tasks.
        self._serve = ray.remote(max_retries=ATTEMPTS - 1, max_calls=0)(serve)

    def slots(self) -> int:
        return self._workers or max(int(ray.cluster_resources().get("CPU", 0)), 1)

    def run(self, calls: Sequence[Call], gpu: bool) -> Iterator[tuple[int, bytes | Exception]]:
        waiting, had_gpus = deque(range(len(calls))), False
        running: dict[Any, int] = {}
        try:
            while waiting or running:
                has_gpus = gpu and bool(ray.cluster_resources().get("GPU"))
                if had_gpus and not has_gpus:  # their last node died, and its tasks would wait for ever
                    waiting.extend(_cancel(running))
                task, had_gpus = self._serve.options(num_gpus=1) if has_gpus else self._serve, has_gpus
                room = self._workers or max(PENDING_PER_CORE * self.slots(), FEWEST_PENDING)
                while waiting and len(running) < room:
                    place = waiting.popleft()
                    running[task.remote(calls[place])] = place
                ray.wait(list(running), timeout=SECONDS_BETWEEN_LOOKS)
                for reference in ray.wait(list(running), num_returns=len(running), timeout=0)[0]:
                    yield running.pop(reference), _outcome(reference)
        finally:
            if ray.is_initialized():
                _cancel(running)

    def shuffle(self, bundles: Sequence[list[str]], count: int, out: str) -> dict[int, str]:
        """Through Ray's object store, which spills to disk and makes a dead node's blocks again."""
        split = ray.remote(num_returns=count, max_retries=ATTEMPTS - 1, retry_exceptions=[OSError])(_split)
        join = ray.remote(max_retries=ATTEMPTS - 1, retry_exceptions=[OSError])(_join)
        blocks = [split.remote(paths, count) for paths in bundles]
        joins = [join.remote(partition, out, *column) for partition, column in enumerate(zip(*blocks, strict=True))]
        try:
            return {partition: path for written in ray.get(joins) for partition, path in written.items()}
        except ray.exceptions.RayError as error:
            cause = repr(getattr(error, "cause", type(error).__name__))
            raise WorkLeft(f"Ray's shuffle failed ({cause}): rerun to retry just that.") from error

    def close(self) -> None:
        if self._started_here:
            ray.shutdown()

    def _connect(self, address: str | None) -> None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        if not address:
            ray.init("local", num_cpus=self._workers, include_dashboard=False, logging_level=logging.WARNING)
            self._workers = None  # the instance has just that many cores
            return
        try:
            ray.init(logging_level=logging.WARNING)
        except ConnectionError:
            raise UsageError(f"No Ray cluster answers at RAY_ADDRESS={address}: start it, or unset that.") from None


def _split(paths: list[str], count: int) -> list[bytes]:
    parts = defaultdict(list)
    for partition, table in shuffle.slices(paths, 1):
        parts[partition].append(table)
    return [shuffle.pack(parts.pop(partition)) if partition in parts else b"" for partition in range(count)]


def _join(partition: int, out: str, *blocks: bytes) -> dict[int, str]:
    return shuffle.write_groups(((partition, shuffle.unpack(block)) for block in blocks if block), out)


def _cancel(running: dict[Any, int]) -> list[int]:
    for reference in running:
        ray.cancel(reference, force=True)
    places = list(running.values())
    running.clear()
    return places


def _outcome(reference: Any) -> bytes | Exception:
    try:
        return ray.get(reference)
    except ray.exceptions.RayError as error:
        return error
