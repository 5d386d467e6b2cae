"""The settings of `build` and `extract`, grouped by the step that depends on them."""

from typing import Annotated

from pydantic import AfterValidator, Field

from longtail.settings.base import EngineSettings, File, Names, Settings
from longtail.settings.extraction import ExtractionSettings
from longtail.settings.language import LanguageSettings, ModelSettings
from longtail.settings.mining import EncoderSettings, MiningSettings
from longtail.settings.quality import LineCutSettings, LineScoreSettings
from longtail.settings.sources import IndexSettings, SourceSettings


def _check_pairs(pairs: tuple[str, ...]) -> tuple[str, ...]:
    if not all(pair.count(":") == 1 and all(pair.split(":")) for pair in pairs):
        raise ValueError("write each pair as A:B, such as hsb:de")
    return pairs


class PrivacySettings(Settings):
    mask: bool = Field(default=True, description="Mask e-mail addresses, public IP addresses and phone numbers.")


class ScanSettings(PrivacySettings, LineScoreSettings, ExtractionSettings, LanguageSettings):
    blocklist: File | None = Field(default=None, description="A file of domains to leave out, with their subdomains.")


class ScreenSettings(LineCutSettings):
    min_letters: int = Field(
        default=80,
        ge=0,
        description="Remove shorter documents. An ideograph counts as 3 letters, a syllable as 2.",
    )


class QuotaSettings(Settings):
    quota: int | None = Field(
        default=None, ge=1, description="Keep this many documents of each of --languages, and then stop reading."
    )
    max_per_host: int | None = Field(default=None, ge=1, description="How many of a quota one host may fill.")
    seed: int = Field(default=0, description="Shuffles the files and documents that fill a quota.")


class RowSettings(QuotaSettings, ScreenSettings, ScanSettings):
    """All that decides a dataset's documents, and so holds for each of its batches."""


class ExtractSettings(EngineSettings, PrivacySettings, ExtractionSettings, SourceSettings):
    pass


class BuildSettings(EngineSettings, MiningSettings, IndexSettings, SourceSettings, RowSettings):
    mine: Annotated[Names, AfterValidator(_check_pairs)] = Field(
        default=(), description="Also mine sentence pairs between these languages, such as hsb_Latn:deu_Latn."
    )
    work: File | None = Field(
        default=None, exclude=True, description="The folder for resumable stage outputs. Default: _work in the output."
    )


class PrepareSettings(EncoderSettings, LineScoreSettings, ModelSettings):
    mining: bool = Field(default=True, description="Also fetch the sentence encoder.")
