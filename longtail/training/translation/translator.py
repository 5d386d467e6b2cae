"""Translation as a step of other jobs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from longtail.engines import Work
from longtail.errors import UsageError, require_extra
from longtail.llm import Llm
from longtail.mining.encoders.checkpoint import model_version
from longtail.settings.classifier import LLM
from longtail.settings.translation import TranslateSettings
from longtail.storage.userfiles import Row
from longtail.training.tables import ORIGIN, Table
from longtail.training.transfer import prompts
from longtail.training.translation.languages import Direction, language
from longtail.training.translation.pieces import in_pieces

SHARD_SENTENCES = 64


class Translator:
    """Checks the model and the languages at once. Finished shards and answers stay in the work folder."""

    def __init__(self, settings: TranslateSettings, work: Work) -> None:
        if not settings.translator:
            raise UsageError(f"This job needs a translator: give --translator, with a model or with {LLM}.")
        self._work, self._model, self._beams = work, settings.translator, settings.beams
        self.source, self.target = language(settings.source_language), language(settings.target_language)
        if self.source.is_same(self.target):
            raise UsageError(f"Both languages are {self.source.name}: check --source-language and --target-language.")
        self._llm = Llm(settings, f"{work.folder}/llm") if self._model == LLM else None
        self.has_unanswered = False  # the LLM failed at a sentence, which a rerun asks for again
        self.name = f"LLM {settings.llm_model}" if self._llm else self._model.rpartition("/")[2]
        if not self._llm:
            require_extra("train", "torch", "transformers", "sentencepiece")
            from longtail.training.translation.models import direction

            self._way = direction(settings)

    def __call__(self, texts: Sequence[str]) -> list[str]:
        return in_pieces(texts, self._sentences)

    def table(self, table: Table) -> Table:
        """The rows that could be translated, with the origin of their labels."""
        rows = table.changed(self.changes(table))
        return replace(table, rows=[row for row in rows if all(row[name] for name in table.inputs)])

    def changes(self, table: Table) -> list[Row]:
        texts = iter(self([text for name in table.inputs for text in table.cells(name)]))
        sides = {name: [next(texts) for _ in table.rows] for name in table.inputs}
        return [
            {name: side[row] for name, side in sides.items()} | {ORIGIN: self.origin(origin)}
            for row, origin in enumerate(table.origins)
        ]

    def origin(self, before: str) -> str:
        return f"{before}; translated by {self.name}"

    def _sentences(self, sentences: Sequence[str]) -> list[str]:
        if self._llm:
            answers = prompts.translate(
                sentences, self.source.name_with_script, self.target.name_with_script, self._llm
            )
            self.has_unanswered |= not all(answers)
            return answers
        from longtail.training.translation.models import token_counts

        # Only sentences with as many tokens share a batch, so those go into the same shard.
        ordered = [text for _, text in sorted(zip(token_counts(sentences, self._model), sentences, strict=True))]
        shards = [ordered[at : at + SHARD_SENTENCES] for at in range(0, len(ordered), SHARD_SENTENCES)]
        how = {"version": model_version(self._model), "gpu": True, "sizes": list(map(len, shards)), "unit": "sentences"}
        done = self._work.map("translate", _shard, shards, self._model, self._way, self._beams, **how)
        translations = dict(zip(ordered, chain(*done), strict=True))
        return [translations[sentence] for sentence in sentences]


def _shard(sentences: list[str], model: str, way: Direction, beams: int, out: str) -> list[str]:
    from longtail.training.translation.models import translate_sentences

    return translate_sentences(sentences, model, way, beams)
