"""Where tasks run. Jobs use `open_work`; only this package imports Ray."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from longtail.engines.base import Engine
from longtail.engines.work import Work
from longtail.errors import require_extra
from longtail.settings.base import EngineSettings

__all__ = ["Work", "open_work"]


@contextmanager
def open_work(settings: EngineSettings, folder: str) -> Iterator[Work]:
    """Start the chosen engine, with resumable outputs kept in `folder`."""
    with closing(_start(settings)) as engine:
        yield Work(engine, folder)


def _start(settings: EngineSettings) -> Engine:
    if settings.engine == "ray":
        require_extra("ray", "ray")
        from longtail.engines.ray import RayEngine

        return RayEngine(settings.workers)
    from longtail.engines.local import LocalEngine

    return LocalEngine(settings.workers)
