"""Keeps start-up short when a library would import another just to see whether it is there."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class _Refusal:
    def __init__(self, module: str) -> None:
        self._module = module

    def find_spec(self, name: str, *_: object) -> None:
        if name == self._module:
            raise ModuleNotFoundError(name=name)


@contextmanager
def hidden(module: str) -> Iterator[None]:
    """Make a module that is not yet loaded look uninstalled."""
    sys.meta_path.insert(0, refusal := _Refusal(module))
    try:
        yield
    finally:
        sys.meta_path.remove(refusal)
