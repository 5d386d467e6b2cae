"""Settings of line and page quality: scoring, the cuts, and training a line model of your own."""

from typing import Annotated, Literal, get_args

from pydantic import Field, field_validator

from longtail.settings.base import SEED, CommaSeparated, File, Settings, absolute_if_here

JunkCategory = Literal["formatting", "citation", "spam", "contact", "navigation", "metadata", "legal", "offensive"]
CATEGORIES: tuple[str, ...] = ("clean", *get_args(JunkCategory))
Flag = Literal["adult", "machine_translated", "spam", "garbled", "no_prose"]
FLAGS: tuple[str, ...] = get_args(Flag)


class LineScoreSettings(Settings):
    """What a line's score depends on."""

    line_model: File | None = Field(
        default=None,
        description="Scores lines: a model.npz from `longtail quality train`, or a Hugging Face sequence classifier"
        " (a folder or a repository). Default: the model in the package.",
    )

    @field_validator("line_model")
    @classmethod
    def _same_in_every_worker(cls, model: str | None) -> str | None:
        return model and absolute_if_here(model)


class LineCutSettings(Settings):
    """What the decision on a scored line depends on."""

    line_threshold: float = Field(
        default=0.5, ge=0, le=1, description="Lines less likely than this to be clean are removed; 0 keeps them all."
    )
    drop_lines: Annotated[tuple[JunkCategory, ...], CommaSeparated] = Field(
        default=("formatting", "citation", "spam", "contact", "navigation", "metadata", "legal"),
        description="The categories of line that go when under the threshold. Add offensive to remove those too.",
    )


class PageCutSettings(Settings):
    """What the decision on a scored page depends on."""

    min_quality: float = Field(
        default=0.5, ge=0, le=1, description="Remove pages that are less likely than this to be good running text."
    )
    keep: Annotated[tuple[Flag, ...], CommaSeparated] = Field(
        default=(),
        description="Keep, flagged, the pages that would go as adult, machine_translated, spam, garbled or no_prose.",
    )

    @field_validator("keep")
    @classmethod
    def _in_one_order(cls, keep: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(flag for flag in FLAGS if flag in keep)


class LineSampleSettings(Settings):
    """What is drawn for labelling."""

    lines: int = Field(default=10_000, ge=1, le=1_000_000, description="About how many lines to label.")
    seed: int = SEED
