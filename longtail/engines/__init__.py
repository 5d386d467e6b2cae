"""Where tasks run. Jobs use `open_work`; only this package imports Ray or Spark."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from longtail.engines.work import Work
from longtail.errors import require_extra
from longtail.settings.base import EngineSettings
from longtail.storage import files

if TYPE_CHECKING:
    from longtail.engines.ray import RayEngine
    from longtail.engines.spark import SparkEngine

__all__ = ["Work", "open_work"]


@contextmanager
def open_work(settings: EngineSettings, folder: str) -> Iterator[Work]:
    """Start the chosen engine, with resumable outputs kept in `folder`."""
    if settings.engine == "local":
        from longtail.engines.local import LocalEngine, count_workers

        with closing(LocalEngine(settings.workers)) as engine:
            yield Work(engine, folder, lambda: count_workers(settings.workers))
        return
    with closing(_start_cluster(settings)) as cluster:
        # A worker that can't see this would write to a folder of the same name on its own disk.
        files.write_bytes(marker := f"{folder}/{files.draft_name()}", b"")
        try:
            yield Work(cluster, folder, cluster.slots, needs=(marker,))
        finally:
            files.remove(marker)


def _start_cluster(settings: EngineSettings) -> "RayEngine | SparkEngine":
    if settings.engine == "ray":
        require_extra("ray", "ray")
        from longtail.engines.ray import RayEngine

        return RayEngine(settings.workers)
    require_extra("spark", "pyspark")
    from longtail.engines.spark import SparkEngine

    return SparkEngine(settings.workers)
