"""Settings of training, comparing and applying classifiers."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveFloat

from longtail.settings.base import (
    ONLY_LANGUAGES,
    SEED,
    CommaSeparated,
    EngineSettings,
    File,
    Names,
    Settings,
    absolute_if_here,
)

Kind = Literal["single", "multi", "intensity"]
LABSE = "sentence-transformers/LaBSE"
LLM = "llm"  # stands for the LLM server, even beside a folder of that name
LOSSES = ("plain", "weighted", "focal", "smoothed")


def split_layer(model: str) -> tuple[str, str]:
    """`MODEL@4` names a layer. Without one, the second part is empty."""
    name, at, layer = model.rpartition("@")
    return (name, layer) if at and layer.isdecimal() else (model, "")


def _findable(model: str) -> str:
    name, layer = split_layer(model)
    return model if model == LLM else absolute_if_here(name) + (f"@{layer}" if layer else "")


def _known_loss(loss: str) -> str:
    if not set(loss.split("+")) <= set(LOSSES):
        raise ValueError(f"choose among {', '.join(LOSSES)}, or join several with +")
    return loss


Model = Annotated[File, AfterValidator(_findable)]
Models = Annotated[tuple[Model, ...], CommaSeparated]


class LabelSettings(Settings):
    labels: Names = Field(
        default=(), description="The label columns. Default: `label`, or else every column of the numbers 0 to 3."
    )
    task: Literal["auto", "single", "multi", "intensity"] = Field(
        default="auto", description="One class a row, any number of labels, or a strength of 0 to 3 for each label."
    )


class SeedSettings(Settings):
    seed: int = SEED


class LinearSettings(SeedSettings):
    encoders: Models = Field(
        default=(LABSE, f"{LABSE}@4", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
        description="Sentence encoders, by hub name or folder. MODEL@4 is its fourth layer. With '', only character"
        " n-grams are used.",
    )


class EpochSettings(Settings):
    epochs: int = Field(default=3, ge=1, le=1000, description="Passes over the data when a network is tuned.")


class TrainSettings(EpochSettings, LinearSettings, LabelSettings):
    tune: Literal["none", "full", "adapters"] = Field(
        default="none", description="Also tune a Hugging Face encoder: its own layers, or LoRA adapters on them."
    )
    tune_models: Models = Field(default=(LABSE,), min_length=1, description="The encoders to try tuning.")
    learning_rates: Annotated[tuple[PositiveFloat, ...], CommaSeparated] = Field(
        default=(), description="The rates to try. Default: 5e-5 for full, 5e-4 for adapters."
    )
    losses: Annotated[tuple[Annotated[str, AfterValidator(_known_loss)], ...], CommaSeparated] = Field(
        default=("weighted",),
        min_length=1,
        description="The losses to try: plain, weighted, focal, smoothed, or a mix such as weighted+focal.",
    )
    tuned_layers: int | None = Field(default=None, ge=1, description="Tune only this many top layers. Default: all.")
    networks: int = Field(
        default=1, ge=1, le=5, description="How many networks to average. Each leaves out another fifth of the rows."
    )


class TagSettings(EngineSettings):
    name: str | None = Field(
        default=None, pattern=r"^[\w-]+$", description="The tags' name. Default: that of the classifier's folder."
    )
    unit: Literal["line", "document"] = Field(
        default="line", description="With document, each line has its document's tags, so filters take whole documents."
    )
    languages: Names = ONLY_LANGUAGES
