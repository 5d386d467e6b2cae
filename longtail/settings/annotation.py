"""Settings of annotation: what is drawn, how it is asked, and how votes are counted."""

from typing import Literal

from pydantic import Field

from longtail.settings.base import ONLY_LANGUAGES, SEED, File, Names, Settings
from longtail.settings.build import PrivacySettings

Task = Literal["language", "quality", "pairs", "classify"]
KEY_VARIABLE = "LABEL_STUDIO_API_KEY"


class DrawSettings(PrivacySettings):
    task: Task = Field(default="language", description="What annotators judge.")
    languages: Names = ONLY_LANGUAGES
    size: int = Field(default=100, ge=1, le=20_000, description="Items for each language.")
    strategy: Literal["hosts", "random", "active"] = Field(
        default="hosts", description="Spread over hosts, draw at random, or pick uncertain and representative items."
    )
    published: bool = Field(
        default=False,
        description="Draw language and quality items from the kept text, not from before the filters. That shows"
        " what the corpus holds, and is too easy for a test set.",
    )
    seed: int = SEED


class FormSettings(Settings):
    labels: Names = Field(default=(), description="The classes of a classify task, or more languages to offer.")
    multiple: bool = Field(default=False, description="An item may have several classes.")
    intensity: bool = Field(default=False, description="Ask how strong each class is.")
    guess: bool = Field(default=False, description="Show the model's guess, which saves time but sways annotators.")
    guidelines: File | None = Field(
        default=None, description="An HTML file for all projects. Default: a draft to edit."
    )
    overlap: int = Field(default=3, ge=1, le=100, description="Annotators for each item.")


class ControlSettings(Settings):
    controls: File | None = Field(
        default=None,
        description="Items whose answers are known: a table with a label column, or an expert's annotated round.",
    )


class SampleSettings(ControlSettings, FormSettings, DrawSettings):
    exam: int = Field(default=10, ge=0, description="Controls for the entry exam; at most half of them go there.")
    price: float | None = Field(default=None, ge=0, description="What one annotation costs, for the budget.")


class ServerSettings(Settings):
    server: str = Field(
        default="http://localhost:8080",
        description=f"Label Studio's URL. Put your access token in the environment variable {KEY_VARIABLE}.",
    )


class VoteSettings(ControlSettings):
    questions: Names = Field(default=(), description="The columns that hold answers, if a table has several.")
    pass_mark: float = Field(
        default=0.7, ge=0, le=1, description="Annotators who get a smaller share of the controls right are left out."
    )


class AggregateSettings(VoteSettings):
    method: Literal["dawid-skene", "majority"] = Field(default="dawid-skene", description="How votes become a label.")


class ScoreSettings(VoteSettings):
    scale: Literal["nominal", "ordinal", "interval"] | None = Field(
        default=None,
        description="What labels mean to Krippendorff's alpha. Default: ordinal for ratings, else nominal.",
    )


class RoundSplitSettings(AggregateSettings):
    test_share: float = Field(default=0.3, ge=0, lt=0.5, description="About how much of each language is for testing.")
