"""Labels lines, and tags pages with their languages."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.filters.columns import ALTERNATIVE_COLUMNS, LANGUAGE_COLUMNS
from longtail.filters.language import sets
from longtail.filters.language.ensemble import Ensemble, Prediction
from longtail.filters.language.fusion import Model, Opinion, probability_of, tempered
from longtail.filters.language.labels import active_models, resolve_languages
from longtail.filters.language.lists import line_weights
from longtail.filters.language.others import cld2_codes
from longtail.filters.language.others.cld2 import Cld2
from longtail.filters.language.own.model import OwnModel
from longtail.filters.language.own.words import CYRILLIC, LATIN, Words
from longtail.filters.language.parts import Groups, Parts, count_signs, place_parts
from longtail.filters.language.scores import SURE
from longtail.filters.language.screen import Wanted, screen
from longtail.filters.language.selection import opinions_column, select
from longtail.filters.language.shares import language_shares
from longtail.filters.lines import owners
from longtail.settings.language import LanguageSettings, ModelSettings

SURE_LINE, SURE_PAGE = 0.15, 0.45  # below these, text is `und`
TRACE, TRACE_LETTERS = 0.2, 25  # so many letters of snippets must have this probability
# A page's words share a subject and an author, so its odds are too sure, and its score takes a root of them.
SCORE_POWER, BLURRED_POWER = 0.7, 0.4
BLURRED = ("bos", "hrv", "srp")  # their pages differ less than their subjects do
LEAST_ODDS = -4.0  # log odds: no host could lift an alternative that is further behind
SAMPLE_CHARACTERS = 600  # what the other models read of a text

TAGGED = pa.schema(
    [
        ("page", pa.int64()),
        ("passage", pa.int32()),
        ("lines", pa.list_(pa.string())),
        *LANGUAGE_COLUMNS,
        *ALTERNATIVE_COLUMNS,
    ]
)


class Identifier:
    def __init__(self, settings: ModelSettings) -> None:
        catalogue, files = active_models(settings)
        others: list[Model] = [Cld2(catalogue)] if cld2_codes.is_installed() else []
        if files:
            from longtail.filters.language.others.fasttext import FastText

            others += map(FastText, files)
        self.own = OwnModel(catalogue)
        self.ensemble = Ensemble(self.own, others)
        self._families = sets.families(self.ensemble.codes)
        self._settings = settings if isinstance(settings, LanguageSettings) else LanguageSettings()
        self._wanted = resolve_languages(self._settings.languages, settings)
        # Snippets are shown to our model alone, so nothing is ruled out where another may find what ours does not.
        known = {column.label for column in catalogue.columns}
        self.can_rule_out = not files and self._settings.select != "any" and known.issuperset(self._wanted)

    def identify_lines(self, lines: pa.Array) -> pa.Table:
        """Each line alone: its `languages`, best first, and the `probability` that it is in one of them."""
        lines = lines.cast(pa.string()).fill_null("")
        words = self.own.split_words(lines)
        ranking = self.own.rank_lines(words, np.arange(len(lines)))
        texts = pa.ListArray.from_arrays(np.arange(len(lines) + 1, dtype=np.int32), lines)
        fused = self.ensemble.predict(ranking, words.line_scripts, lambda rows: _sample(texts.take(rows)), False).fused
        codes = sets.also_valid(fused.codes[:, 0], ranking, self._families, partial(self.own.worst_words, words))
        probability = (probability_of(fused, codes) * (codes >= 0)).sum(axis=1)
        unsure = self._certainty(fused) < SURE_LINE
        codes[unsure], codes[unsure, 0] = -1, self.ensemble.unknown
        languages = self._label_lists(codes, words.line_scripts)
        return pa.table({"languages": languages, "probability": pa.array(probability.clip(0, 1), pa.float32())})

    def tag_documents(self, pages: pa.ListArray, with_doubtful: bool = False) -> pa.Table:
        """A row for each page, and one for each long passage in another language. See `TAGGED`.

        `with_doubtful` also keeps the rows of which only the `alternative` is wanted.
        """
        lines = pc.list_flatten(pages)
        page = owners(pages)
        if not len(lines):
            return TAGGED.empty_table()
        words = self.own.split_words(lines)
        scripts = words.line_scripts
        part, ranking = self.own.rank_parts(words, page)
        groups = Groups.by(part)
        script = scripts[groups.firsts]
        texts = groups.starts(words.line_sizes, SAMPLE_CHARACTERS).collect(lines)
        prediction = self.ensemble.predict(ranking, script, lambda rows: _sample(texts.take(rows)), ask_all=True)
        code, certainty = self._decide(prediction.fused)
        is_language, is_unknown = code != self.ensemble.no_language, code == self.ensemble.unknown
        # Lists and scraps of unknown words leave their page's language only where a rarer script sets them apart.
        certainty *= ~is_unknown | (script > CYRILLIC)
        foreignness = probability_of(prediction.fused, ranking.codes[:, [0, -1]]).sum(axis=1)
        letters = words.line_sizes * line_weights(lines, words, page)
        measures = letters, np.diff(words.line_bounds), np.ones(len(lines)), count_signs(lines)
        sizes = np.stack([np.bincount(part, values) for values in measures])
        evidence = certainty, foreignness, ranking.names
        parts = Parts(page[groups.firsts], script, sizes, code, is_language, is_unknown, *evidence)
        code, leader, passage = place_parts(parts)
        line_languages = self._label_lists(self._line_sets(words, code[part]), scripts)

        rows = Groups.by(page, passage[part])
        leaders = leader[part[rows.firsts]]
        tagged = {"page": page[rows.firsts], "passage": passage[part[rows.firsts]], "lines": rows.collect(lines)}
        tagged["line_languages"] = rows.collect(line_languages)
        tagged["language_shares"] = language_shares(tagged["lines"], tagged["line_languages"])
        table, kept = self._select(tagged, prediction, leaders, code, script)
        kept |= table["alternative"].is_valid().to_numpy() & with_doubtful
        return table if kept.all() else table.filter(kept)

    def screen(self, snippets: list[bytes]) -> tuple[list[bytes], np.ndarray]:
        """As `screen.screen`, for the wanted languages."""
        counts_for = self._counts_for_wanted()
        scripts = set(counts_for[self.own.column_codes].nonzero()[0])
        margins = partial(self.own.margins, is_wanted=counts_for)
        return screen(snippets, Wanted(LATIN in scripts, bool(scripts - {LATIN}), margins))

    def may_be_wanted(self, snippets: pa.ListArray, other_letters: np.ndarray) -> np.ndarray:
        """For each page, whether one of its snippets could be in a wanted language. A page with no text could."""
        words, counts_for = self.own.split_words(snippets.flatten()), self._counts_for_wanted()
        page, lines = owners(snippets), self.own.shortlist(words, counts_for)
        candidates, probabilities = self.own.rank_lines(words, lines, checked=False)[:2]
        traces = lines[(probabilities * counts_for[candidates]).sum(axis=1) > TRACE * probabilities.sum(axis=1)]
        letters = np.bincount(page, words.line_sizes, len(snippets)) + other_letters
        return np.bincount(page[traces], words.line_sizes[traces], len(snippets)) >= np.minimum(
            TRACE_LETTERS, letters / 4
        )

    def _counts_for_wanted(self) -> np.ndarray:
        """For each code, whether it is wanted or close to one that is."""
        codes = [self.ensemble.places[label[:3]] for label in self._wanted]
        counts_for = np.isin(self._families, self._families[codes]) & (self._families >= 0)
        counts_for[codes] = True
        return counts_for

    def _decide(self, fused: Opinion) -> tuple[np.ndarray, np.ndarray]:
        """A text that is surely in one of several close languages gets the likeliest, rather than `und`."""
        certainty = self._certainty(fused)
        return np.where(certainty >= SURE_PAGE, fused.codes[:, 0], self.ensemble.unknown), certainty

    def _certainty(self, fused: Opinion) -> np.ndarray:
        """The probability of each text's best language and its close ones."""
        family = self._families[fused.codes]
        close = (family == family[:, :1]) & (family >= 0)
        close[:, 0] = True
        return (fused.probabilities * close).sum(axis=1)

    def _line_sets(self, words: Words, code: np.ndarray) -> np.ndarray:
        shared = np.flatnonzero(sets.LEEWAYS[self._families[code]] > 0)
        ranking = self.own.rank_lines(words, shared, checked=False)
        codes = np.full((len(code), ranking.codes.shape[1] + 1), -1)
        codes[:, 0] = code
        codes[shared] = sets.also_valid(
            code[shared], ranking, self._families, lambda rows, pair: self.own.worst_words(words, shared[rows], pair)
        )
        return codes

    def _select(
        self, tagged: dict, prediction: Prediction, leaders: np.ndarray, code: np.ndarray, script: np.ndarray
    ) -> tuple[pa.Table, np.ndarray]:
        """The rows, and which of them are wanted."""
        code, script = code[leaders], script[leaders]
        tops = [
            Opinion(voter.opinion.codes[leaders, 0], voter.opinion.probabilities[leaders, 0])
            for voter in prediction.voters
        ]
        choices = np.stack([code, *(top.codes for top in tops)], axis=1)
        labels = self.ensemble.labels(choices.ravel(), np.repeat(script, choices.shape[1]))
        wanted = np.ones(choices.shape, bool)
        if self._wanted:
            wanted = pc.is_in(labels, pa.array(self._wanted)).to_numpy(zero_copy_only=False).reshape(choices.shape)
        knows = np.stack([voter.knows[script[:, None], choices] for voter in prediction.voters], axis=2)
        code, kept = select(self._settings.select, choices, wanted, knows)
        fused = self._calibrated(prediction.fused.take(leaders))
        tagged["language"] = self.ensemble.labels(code, script)
        tagged["language_score"] = probability_of(fused, code[:, None])[:, 0].clip(0, 1).astype(np.float32)
        tagged["model_opinions"] = opinions_column(self.ensemble, tops, code, script)
        tagged |= self._alternatives(fused, code, script, tagged["language_score"], kept)
        return pa.Table.from_pydict(tagged, TAGGED), kept

    def _calibrated(self, fused: Opinion) -> Opinion:
        blurred = [self.ensemble.places[code] for code in BLURRED if code in self.ensemble.places]
        is_blurred = np.isin(fused.codes[:, :2], blurred).all(axis=1)
        return tempered(fused, np.where(is_blurred, BLURRED_POWER, SCORE_POWER))

    def _alternatives(
        self, fused: Opinion, code: np.ndarray, script: np.ndarray, score: np.ndarray, kept: np.ndarray
    ) -> dict[str, pa.Array]:
        """For the rows in doubt that are wanted in either language. Only the fused label may be voted on."""
        no_choice = [-1, self.ensemble.unknown, self.ensemble.no_language]
        others = fused.probabilities * ((fused.codes != code[:, None]) & ~np.isin(fused.codes, no_choice))
        labels = self.ensemble.labels(fused.codes[np.arange(len(code)), others.argmax(axis=1)], script)
        odds = np.log(np.maximum(others.max(axis=1), 1e-9) / np.maximum(score, 1e-9)).astype(np.float32)
        in_doubt = (odds > LEAST_ODDS) & ((score < SURE) | (code == self.ensemble.unknown))
        in_doubt &= kept | pc.is_in(labels, pa.array(self._wanted, pa.string())).to_numpy(zero_copy_only=False)
        in_doubt &= (self._settings.select == "fused") & (code != self.ensemble.no_language)
        return {"alternative": pc.if_else(in_doubt, labels, None), "alternative_odds": pa.array(odds, mask=~in_doubt)}

    def _label_lists(self, codes: np.ndarray, scripts: np.ndarray) -> pa.ListArray:
        line, place = np.nonzero(codes >= 0)
        bounds = np.searchsorted(line, np.arange(len(codes) + 1)).astype(np.int32)
        return pa.ListArray.from_arrays(bounds, self.ensemble.labels(codes[line, place], scripts[line]))


def _sample(texts: pa.ListArray) -> pa.Array:
    """What the other models read of each list of lines. Several call any upper-case text a big language."""
    starts = pc.utf8_slice_codeunits(pc.binary_join(texts, " "), 0, SAMPLE_CHARACTERS)
    return pc.if_else(pc.utf8_is_upper(starts), pc.utf8_lower(starts), starts)
