"""Ray: the cluster in `RAY_ADDRESS`, the one that the caller joined, or a local instance."""

import logging
import os
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import ray

from longtail.engines.base import ATTEMPTS, ONE_THREAD, Call

MOST_PENDING = 10_000  # enough to grow an autoscaling cluster, and small for the driver


class RayEngine:
    def __init__(self, workers: int | None) -> None:
        self._pending = workers or MOST_PENDING
        self._started_here = not ray.is_initialized()
        if self._started_here:
            os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
            local = {"address": "local", "num_cpus": workers, "include_dashboard": False}
            place = {} if os.environ.get("RAY_ADDRESS") else local
            ray.init(**place, logging_level=logging.WARNING, runtime_env={"env_vars": ONE_THREAD})

    def run(self, calls: Sequence[Call], gpu: bool) -> Iterator[tuple[int, bytes | Exception]]:
        gpus = int(gpu and ray.cluster_resources().get("GPU", 0) > 0)
        # max_calls=0 keeps a GPU worker, and so its model, between tasks.
        remote = ray.remote(num_gpus=gpus, max_retries=ATTEMPTS - 1, max_calls=0)(_invoke)
        waiting = enumerate(calls)
        running: dict[Any, int] = {}
        while True:
            running |= {remote.remote(call): place for place, call in islice(waiting, self._pending - len(running))}
            if not running:
                return
            ray.wait(list(running))
            for reference in ray.wait(list(running), num_returns=len(running), timeout=0)[0]:
                yield running.pop(reference), _outcome(reference)

    def close(self) -> None:
        if self._started_here:
            ray.shutdown()


def _invoke(call: Call) -> bytes:
    return call()


def _outcome(reference: Any) -> bytes | Exception:
    try:
        return ray.get(reference)
    except ray.exceptions.RayTaskError as error:
        return error.cause
    except ray.exceptions.RayError as error:
        return error
