"""The annotation loop: `sample`, `upload`, `download` (or `ask` an LLM), `score`, then `aggregate` or `split`."""

from importlib import import_module
from typing import Any

# Each loads on first use: counting votes needs neither the models nor the network.
_MODULES = {
    "sample": "prepare",
    "upload": "collect",
    "download": "collect",
    "ask": "collect",
    "score": "count",
    "aggregate": "count",
    "split": "handover",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
