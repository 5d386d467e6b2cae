"""Settings of reading and exporting a dataset."""

from typing import Literal

from pydantic import Field

from longtail.settings.base import EngineSettings, Names, Settings
from longtail.settings.language import LanguageSettings
from longtail.settings.quality import LineSampleSettings


class ReadSettings(Settings):
    """Which documents and lines a consumer gets."""

    languages: Names = LanguageSettings.model_fields["languages"]  # type: ignore[assignment]
    min_language_score: float = Field(default=0, ge=0, le=1, description="Leave out documents that score lower.")
    min_line_quality: float = Field(
        default=0, ge=0, le=1, description="Leave out lines that score lower, and documents with no line left."
    )


class SplitSettings(Settings):
    dev_share: float = Field(default=0.05, ge=0, lt=0.5, description="About this share of each language is for dev.")
    test_share: float = Field(default=0.05, ge=0, lt=0.5, description="About this share of each language is for test.")
    seed: int = LineSampleSettings.model_fields["seed"]  # type: ignore[assignment]


class ExportSettings(EngineSettings, SplitSettings, ReadSettings):
    format: Literal["jsonl", "text"] = Field(
        default="jsonl", description="jsonl has every column. text has an empty line after each document."
    )
