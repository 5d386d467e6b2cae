"""Settings of embedding and mining."""

import os
from typing import Annotated, Any, Literal

from pydantic import Field, ValidatorFunctionWrapHandler, WrapValidator

from longtail.errors import UsageError
from longtail.settings.base import EngineSettings, File, Names, Settings, absolute_if_here
from longtail.settings.consumers import ExcludeSettings, SplitSettings
from longtail.usercode import UserCode, is_user_code, user_code


class UserEncoder(str):
    """The name and version of a user's own encoder, which is how a manifest shows it, with its `code`."""

    code: UserCode


def _model_or_code(value: Any, as_text: ValidatorFunctionWrapHandler) -> str:
    if isinstance(value, UserEncoder):
        return value
    if not callable(value) and os.path.exists(folder := absolute_if_here(as_text(value))):
        return folder
    if not is_user_code(value):
        return as_text(value)
    try:
        code = user_code(value)
    except UsageError as error:
        raise ValueError(str(error).removesuffix(".")) from None  # it becomes part of a longer sentence
    encoder = UserEncoder(f"{code.name}@{code.version}")
    encoder.code = code
    return encoder


class EncoderSettings(Settings):
    encoder: Annotated[File, WrapValidator(_model_or_code)] = Field(
        default="sentence-transformers/LaBSE",
        description="A sentence-transformers model or Hugging Face encoder, by hub name or folder, or your own function"
        " as FILE.py:NAME or MODULE:NAME.",
    )
    encoder_layer: int | None = Field(
        default=None, ge=1, description="Use the mean of this layer's tokens, instead of the model's own pooling."
    )
    encoder_prompt: str = Field(default="", description="Text put before each sentence, as the E5 models need.")
    trust_remote_code: bool = Field(
        default=False, exclude=True, description="Let the encoder run the Python code that comes with it."
    )


class SearchSettings(Settings):
    pair_search: Literal["auto", "exact", "faiss"] = Field(
        default="auto", description="How neighbours are found. auto takes a FAISS index only where both sides are huge."
    )


class GlossSettings(Settings):
    lexicon: File | None = Field(
        default=None, description="Your own word list, as lines of source word<TAB>target word, beside the shipped one."
    )


class MiningSettings(EncoderSettings, SearchSettings, GlossSettings):
    min_pair_score: float = Field(
        default=0.5, gt=0, le=1, description="Keep pairs at least this likely to be translations."
    )
    space_correction: Literal["centre", "cbie"] = Field(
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


class SideSettings(Settings):
    source_language: str | None = Field(default=None, description="Such as hsb_Latn or de. Default: identified.")
    target_language: str | None = Field(default=None, description="The same for the target side.")


class MineSettings(MiningSettings, SideSettings, EngineSettings):
    pass


class ColumnSettings(Settings):
    columns: Names = Field(default=(), description="The two columns with the texts. Default: found by their names.")


class PairScoreSettings(EncoderSettings, GlossSettings, SideSettings, ColumnSettings, EngineSettings):
    pass


class PairSelectionSettings(ExcludeSettings, ColumnSettings):
    min_pair_score: float = Field(default=0, ge=0, le=1, description="Leave out pairs that score lower.")


class PairExportSettings(PairSelectionSettings, SplitSettings):
    dev_share: float = Field(default=0, ge=0, lt=0.5, description="About this share of the pairs is for dev.")
    test_share: float = Field(default=0, ge=0, lt=0.5, description="About this share of the pairs is for test.")
    all_columns: bool = Field(
        default=False, description="Put scores, ids and URLs into TSV or TMX too. JSONL and Parquet always have them."
    )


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
