"""Settings of translation, and of the other ways to make training data."""

from typing import Annotated, Literal

from pydantic import Field

from longtail.settings.base import CommaSeparated, EngineSettings, File, Names, Settings
from longtail.settings.classifier import LLM, EpochSettings, LabelSettings, LinearSettings, Model, SeedSettings
from longtail.settings.llm import LlmSettings

RecipeName = Literal["zero-shot", "translate-input", "translate-train", "prompt", "adapters"]


class TargetSettings(Settings):
    target_language: str | None = Field(default=None, description="The language to make text in, such as hsb or de.")


class TranslatorSettings(TargetSettings):
    """What a translation depends on."""

    source_language: str = Field(default="eng_Latn", description="The language of the texts that you give.")
    translator: Model | None = Field(
        default=None, description=f"A Marian, NLLB or T5 model, by hub name or folder; or {LLM}, for the LLM server."
    )
    translator_prompt: str | None = Field(
        default=None,
        description="Text put before each sentence, with {source} and {target} for the languages' English names."
        " Default: what the model's family expects.",
    )
    beams: int = Field(default=4, ge=1, le=32, description="The width of the beam search. 1 is quickest.")


class TranslateSettings(EngineSettings, LlmSettings, TranslatorSettings):
    pass


class CorpusSettings(SeedSettings):
    sentences: int = Field(default=10_000, ge=1, le=1_000_000, description="Draw this many sentences from the corpus.")


class BackTranslateSettings(CorpusSettings, TranslateSettings):
    pass


class SubstituteSettings(SeedSettings):
    share: float = Field(default=1, gt=0, le=1, description="Replace about this share of the words in the lexicon.")


class SizeSettings(Settings):
    size: int = Field(default=500, ge=1, le=100_000, description="At most this many examples of each label.")


class KeywordSettings(SizeSettings, SeedSettings):
    language: str | None = Field(default=None, description="Which of a dataset's languages to search.")
    other_label: str = Field(default="other", min_length=1, description="The label of sentences with no keyword.")


class AboutSettings(LlmSettings):
    about: str = Field(default="", description="For the LLM, in English: what the labels mean.")


class WriteSettings(AboutSettings, SizeSettings, TargetSettings):
    classes: Names = Field(default=(), description="The labels to write examples of.")


class TransferSettings(AboutSettings, BackTranslateSettings, EpochSettings, LinearSettings, LabelSettings):
    test: File | None = Field(default=None, description="A table in the target language, labelled by people.")
    corpus: File | None = Field(default=None, description="Text in the target language: a dataset, a table or lines.")
    examples: File | None = Field(
        default=None, description="Labelled target-language rows to show the LLM. Default: translated training rows."
    )
    recipes: Annotated[tuple[RecipeName, ...], CommaSeparated] = Field(
        default=(),
        description="Of translate-input, translate-train, prompt and adapters. Default: all that have what they need.",
    )
    reverse_translator: Model | None = Field(
        default=None, description="Translates into the source language. Default: the translator."
    )
    adapter_model: Model = Field(
        default="FacebookAI/xlm-roberta-base", description="The masked language model that carries the adapters."
    )
