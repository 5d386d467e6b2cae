"""Settings of language identification."""

from typing import Annotated, Literal

from pydantic import Field

from longtail.settings.base import CommaSeparated, File, Names, Settings


class ModelSettings(Settings):
    lid: Annotated[tuple[File, ...], CommaSeparated] = Field(
        default=(),
        description="More language models: glotlid, openlid, nllb, a fastText file, or a folder from `language add`.",
    )


class LanguageSettings(ModelSettings):
    languages: Names = Field(default=(), description="Keep only these, such as hsb_Latn, de or Yoruba. Default: all.")
    select: Literal["fused", "any", "most", "all"] = Field(
        default="fused",
        description="Who decides a page's language: the fused models, or any, most or all of those that know it.",
    )


class EvaluationSettings(ModelSettings):
    min_lines: int = Field(default=1, ge=1, description="Score only the languages that have this many lines.")
