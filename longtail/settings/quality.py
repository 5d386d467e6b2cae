"""Settings of line quality: scoring, the cut, and training a model of your own."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from longtail.settings.base import CommaSeparated, File, Settings

JunkCategory = Literal["formatting", "citation", "spam", "contact", "navigation", "metadata", "legal", "offensive"]
CATEGORIES: tuple[str, ...] = ("clean", *get_args(JunkCategory))


class LineScoreSettings(Settings):
    """What a line's score depends on."""

    line_model: File | None = Field(
        default=None,
        description="Scores lines: a model from `longtail quality train`, or a Hugging Face sequence classifier"
        " (a folder or a repository). Default: the model in the package.",
    )


class LineCutSettings(Settings):
    """What the decision on a scored line depends on."""

    line_threshold: float = Field(
        default=0.5, ge=0, le=1, description="Lines less likely than this to be clean are removed; 0 keeps them all."
    )
    drop_lines: Annotated[tuple[JunkCategory, ...], CommaSeparated] = Field(
        default=("formatting", "citation", "spam", "contact", "navigation", "metadata", "legal"),
        description="The categories of line that go when under the threshold. Add offensive to remove those too.",
    )
