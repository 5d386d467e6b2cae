"""Language identification: our own model, fused with others, for lines and for pages."""

from functools import cache
from typing import TYPE_CHECKING

from longtail.settings.language import ModelSettings

if TYPE_CHECKING:
    from longtail.filters.language.identifier import Identifier


@cache
def load_identifier(settings: ModelSettings) -> "Identifier":
    from longtail.filters.language.identifier import Identifier  # the driver needs neither Numba nor weights

    return Identifier(settings)
