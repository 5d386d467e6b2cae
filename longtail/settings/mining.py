"""Settings of embedding and mining."""

import os
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from longtail.settings.base import EngineSettings, File, Settings


def _absolute_if_here(path: str) -> str:
    """Workers may run in another folder."""
    expanded = os.path.expanduser(path)
    return os.path.abspath(expanded) if os.path.exists(expanded) else path


class EncoderSettings(Settings):
    encoder: Annotated[File, AfterValidator(_absolute_if_here)] = Field(
        default="sentence-transformers/LaBSE",
        description="A sentence-transformers model or Hugging Face encoder, by hub name or folder.",
    )
    encoder_layer: int | None = Field(
        default=None, ge=1, description="Use the mean of this layer's tokens, instead of the model's own pooling."
    )
    encoder_prompt: str = Field(default="", description="Text put before each sentence, as the E5 models need.")


class SearchSettings(Settings):
    pair_search: Literal["auto", "exact", "faiss"] = Field(
        default="auto", description="How neighbours are found. auto takes FAISS only where both sides are huge."
    )


class MiningSettings(EncoderSettings, SearchSettings):
    min_pair_score: float = Field(
        default=0.5, gt=0, le=1, description="Keep pairs at least this likely to be translations."
    )
    space_correction: Literal["centre", "whiten", "cbie"] = Field(
        default="centre", description="How each side's vectors are corrected. Plain encoders like XLM-R need more."
    )
    spelling_candidates: bool = Field(
        default=False,
        description="Also search by spelling. It helps plain encoders like XLM-R, and doubles the search.",
    )
    self_training: int = Field(
        default=2, ge=0, le=8, description="How often to learn from the confident pairs and mine again."
    )
    seed_pairs: File | None = Field(
        default=None, description="Known translations to learn from, as lines of source<TAB>target."
    )
    max_big_side: int = Field(
        default=2_000_000,
        ge=1,
        description="Of the larger side's pages, embed about this many sentences at most, related pages first.",
    )


class EmbedSettings(EncoderSettings, EngineSettings):
    pass


class MineSettings(MiningSettings, EngineSettings):
    source_language: str | None = Field(default=None, description="Such as hsb_Latn or de. Default: identified.")
    target_language: str | None = Field(default=None, description="The same for the target side.")


class TestSetSettings(Settings):
    shuffle_seed: int = Field(default=0, description="The same seed gives the same test set.")


class LexiconSettings(Settings):
    seed_words: File | None = Field(
        default=None, description="For word vectors: lines of source<TAB>target. Default: words spelled alike."
    )


class AdaptSettings(EncoderSettings):
    parallel: File | None = Field(default=None, description="Mined pairs, or lines of source<TAB>target.")
    monolingual: File | None = Field(default=None, description="Sentences in the language that the encoder lacks.")
    epochs: int = Field(default=2, ge=1, description="Passes over the examples.")
    learning_rate: float = Field(default=2e-5, gt=0, description="The highest rate, reached after a warm-up.")
