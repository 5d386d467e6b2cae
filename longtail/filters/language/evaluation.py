"""Scores predicted sets of labels against the right ones."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from longtail.filters.language.codes import SAME_LANGUAGE, canonical, iso_code, macrolanguage

MOST_CONFUSIONS = 20


@dataclass(frozen=True)
class LanguageScore:
    language: str
    lines: int
    precision: float
    recall: float
    f1: float
    false_positive_rate: float


@dataclass(frozen=True)
class Evaluation:
    lines: int
    macro_f1: float
    loose_accuracy: float  # the predicted set and the right one meet
    exact_accuracy: float  # they are equal
    languages: list[LanguageScore]
    confusions: list[tuple[str, str, int]]  # right language, predicted language, lines


def score_predictions(outcomes: Counter[tuple[tuple[str, ...], tuple[str, ...]]], min_lines: int = 1) -> Evaluation:
    """`outcomes` counts pairs of right and predicted labels. F1 judges the first predicted label.

    Scripts are ignored, and a language counts as its macrolanguage where the right labels name that.
    """
    named = {_code(label) for right, _ in outcomes for label in right}

    @cache
    def language(label: str) -> str:
        code = _code(label)
        choices = macrolanguage(code), code, *(name for name in sorted(named) if canonical(name) == canonical(code))
        return next((choice for choice in choices if choice in named), code)

    lines = outcomes.total()
    actual, found, hits = Counter[str](), Counter[str](), Counter[str]()
    confusions = Counter[tuple[str, str]]()
    loose = exact = 0
    for (right_labels, predicted_labels), count in outcomes.items():
        right, predicted = _distinct(map(language, right_labels)), _distinct(map(language, predicted_labels))
        is_hit = predicted[0] in right
        actual[predicted[0] if is_hit else right[0]] += count
        found[predicted[0]] += count
        hits[predicted[0]] += count * is_hit
        confusions[right[0], predicted[0]] += count * (not is_hit)
        loose += count * (not set(right).isdisjoint(predicted))
        exact += count * (set(right) == set(predicted))
    scores = [_score(code, actual[code], found[code], hits[code], lines) for code in sorted(actual)]
    scores = [score for score in scores if score.lines >= min_lines]
    macro_f1 = sum(score.f1 for score in scores) / max(len(scores), 1)
    worst = [(*pair, count) for pair, count in confusions.most_common(MOST_CONFUSIONS) if count]
    return Evaluation(lines, macro_f1, loose / lines, exact / lines, scores, worst)


@cache
def _code(label: str) -> str:
    name = label.replace("-", "_").partition("_")[0]
    code = iso_code(name) or name
    return SAME_LANGUAGE.get(code, code)


def _distinct(codes: Iterable[str]) -> Sequence[str]:
    return list(dict.fromkeys(codes))


def _score(language: str, actual: int, found: int, hits: int, lines: int) -> LanguageScore:
    false_positive_rate = (found - hits) / max(lines - actual, 1)
    return LanguageScore(
        language, actual, hits / max(found, 1), hits / actual, 2 * hits / (actual + found), false_positive_rate
    )
