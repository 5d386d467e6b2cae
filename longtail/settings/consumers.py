"""Settings of reading and exporting a dataset."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from longtail.settings.base import (
    ONLY_LANGUAGES,
    SEED,
    CommaSeparated,
    EngineSettings,
    File,
    Names,
    Settings,
    ThreadSettings,
    listed,
)
from longtail.settings.quality import Flag


def _name_and_label(tag: str) -> str:
    if not re.fullmatch(r"[\w-]+:.+", tag):
        raise ValueError("write it as NAME:LABEL")
    return tag


TagLabels = Annotated[tuple[Annotated[str, AfterValidator(_name_and_label)], ...], CommaSeparated]


class ReadSettings(Settings):
    """Which documents and lines a consumer gets."""

    languages: Names = ONLY_LANGUAGES
    min_language_score: float = Field(default=0, ge=0, le=1, description="Leave out documents that score lower.")
    min_line_quality: float = Field(
        default=0, ge=0, le=1, description="Leave out lines that score lower, and documents with no line left."
    )
    tags: Names = Field(default=(), description="Add the columns of these tags, which `classifier tag` wrote.")
    keep_tags: TagLabels = Field(default=(), description="Keep only lines with one of these labels, as NAME:LABEL.")
    drop_tags: TagLabels = Field(default=(), description="Leave out lines with any of these labels, as NAME:LABEL.")

    @property
    def tag_names(self) -> list[str]:
        return sorted({tag.partition(":")[0] for tag in (*self.tags, *self.keep_tags, *self.drop_tags)})


class SearchSettings(ThreadSettings):
    regex: bool = Field(default=False, description="The text is a regular expression, in the syntax of RE2.")
    word: bool = Field(default=False, description="Find only whole words.")
    ignore_case: bool = Field(default=False, description="Capital and small letters match each other.")
    pairs: bool = Field(default=False, description="Search both sides of the sentence pairs, and not the documents.")
    languages: Names = ONLY_LANGUAGES
    host: Names = Field(default=(), description="Only these hosts, with their subdomains.")
    flag: Annotated[tuple[Flag, ...], CommaSeparated] = Field(
        default=(), description="Only documents that were kept with one of these flags, such as adult."
    )
    limit: int = Field(default=20, ge=0, description="Stop after this many documents or pairs. 0 finds all.")


class ExcludeSettings(Settings):
    exclude: Annotated[tuple[File, ...], BeforeValidator(listed)] = Field(
        default=(),
        description="Leave out whatever overlaps these test sets: files or folders, in any format and script.",
        json_schema_extra={"repeated_flag": "exclude"},
    )


class SplitSettings(Settings):
    dev_share: float = Field(default=0.05, ge=0, lt=0.5, description="About this share of each language is for dev.")
    test_share: float = Field(default=0.05, ge=0, lt=0.5, description="About this share of each language is for test.")
    seed: int = SEED


class ExportSettings(EngineSettings, SplitSettings, ExcludeSettings, ReadSettings):
    format: Literal["jsonl", "text", "parquet"] = Field(
        default="jsonl", description="jsonl has every column, and parquet also the input's own. text has only the text."
    )
