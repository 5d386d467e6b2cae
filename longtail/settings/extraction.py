"""Settings of main-text extraction."""

from typing import Literal

from pydantic import Field

from longtail.settings.base import Settings


class ExtractionSettings(Settings):
    extractor: Literal["longtail", "trafilatura"] = Field(
        default="longtail", description="What finds a page's main text. trafilatura is slower, and needs its extra."
    )
