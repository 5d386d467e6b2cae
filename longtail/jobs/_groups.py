"""A group of jobs whose functions each load on first use, so that none waits for the others' imports."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def on_first_use(group: str, modules: dict[str, str]) -> Callable[[str], Any]:
    """The group's `__getattr__`, given each function's module."""

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {group!r} has no attribute {name!r}")
        return getattr(import_module(f"{group}.{modules[name]}"), name)

    return find
