"""What a text looks like, in measures that need no tokenizer and mean the same in every script."""

import numpy as np
import pyarrow as pa

from longtail.filters.quality.characters import (
    BRACKET,
    COLON,
    COMMA,
    DASH,
    DIGIT,
    INVISIBLE,
    LOWER,
    MARK,
    OPERATOR,
    QUOTE,
    ROLES,
    SEPARATOR,
    SPACE,
    STOP,
    SYMBOL,
    UNSPACED,
    UPPER,
    characters,
)
from longtail.kernels import code_points, kernel

SIGNS = {
    "capitals": UPPER, "digits": DIGIT, "stops": STOP, "commas": COMMA, "colons": COLON, "quotes": QUOTE,
    "dashes": DASH, "brackets": BRACKET, "separators": SEPARATOR, "operators": OPERATOR, "symbols": SYMBOL,
}  # fmt: skip
WORDS = (
    "letters", "word_length", "names", "shouted", "fused", "with_digits", "lone_letters", "endless", "broken",
    "hyphenated", "loose_hyphens", "glued", "script_changes",
)  # fmt: skip
SENTENCES = (
    "prose", "prose_letters", "tiny_sentences", "run_on", "labels", "unended", "ellipses", "lower_starts",
    "sentence_length", "plain_prose",
)  # fmt: skip
LINES = (
    "lines",
    "longest_line",
    "short_lines",
    "uneven_lines",
    "numbered_lines",
    "lines_with_digits",
    "ended_lines",
    "ended_text",
)
REPEATS = ("repeated_words", "stuffed_words", "repeated_phrases")

SHORTEST_SENTENCE, LONGEST_SENTENCE, LONGEST_LABEL, LONGEST_WORD = 25, 450, 60, 24  # in letters
# A plain sentence has few capitals, digits and signs for its letters. Some of those count for several.
ODD_SHARE, ODD_SIGN, ODD_START = 0.08, 3, 6
REPEAT_WINDOW = 1000  # letters, so that a long text repeats itself no more than a short one
NEWLINE, FULL_STOP, QUESTION_MARK, ELLIPSIS, HYPHEN, REPLACEMENT = map(ord, "\n.?…-\ufffd")
THAI_AND_LAO, ETHIOPIC_SPACE = (0xE00, 0xF00), 0x1361
STRAY_HYPHENS = 2  # as in "pre- and post-war"
# Most Arabic and Hebrew text has none, and with them a text would seem to have long words and to repeat itself.
HEBREW_POINTS, ARABIC_POINTS, SMALL_ALEF, AJAMI_STOP = (0x591, 0x5BE), (0x64B, 0x660), 0x670, 0x61E
MIX = np.uint64(0x9E3779B97F4A7C15)


def describe_shapes(texts: pa.Array) -> dict[str, np.ndarray]:
    points, bounds = _unpointed(*code_points(texts))
    roles, folded, widths = characters()
    signs, words = _words(points, bounds, roles, widths)
    sentences, lines = _sentences(points, bounds, roles, widths)
    measures = np.hstack([words, sentences, lines, _repeats(points, bounds, roles, folded, widths)])
    named = dict(zip((*WORDS, *SENTENCES, *LINES, *REPEATS), measures.T, strict=True))
    return {name: signs[:, role] for name, role in SIGNS.items()} | named


def _unpointed(points: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    near = np.flatnonzero((points >= HEBREW_POINTS[0]) & (points <= SMALL_ALEF))
    found = points[near]
    points[near[found == AJAMI_STOP]] = FULL_STOP
    vowels = near[
        (found < HEBREW_POINTS[1]) | (found >= ARABIC_POINTS[0]) & (found < ARABIC_POINTS[1]) | (found == SMALL_ALEF)
    ]
    return (np.delete(points, vowels), bounds - vowels.searchsorted(bounds)) if len(vowels) else (points, bounds)


@kernel
def _is_latin(point: int) -> bool:
    return point < 0x300 or 0x1D00 <= point < 0x1F00 or 0xA720 <= point < 0xA800


@kernel
def _words(points: np.ndarray, bounds: np.ndarray, roles: np.ndarray, widths: np.ndarray) -> tuple:
    """Each text's characters by role, for each letter, and its `WORDS`."""
    signs, measures = np.zeros((len(bounds) - 1, ROLES)), np.zeros((len(bounds) - 1, len(WORDS)))
    for text in range(len(signs)):
        letters = 0.0
        words = names = shouted = fused = with_digits = lone = endless = broken = hyphenated = loose = glued = 0
        length = capitals = digits = changes = last_letter = last_two = 0
        last = before = earlier = earliest = SPACE
        is_start, last_point, before_point = True, 0, 0
        for index in range(bounds[text], bounds[text + 1] + 1):
            point = int(points[index]) if index < bounds[text + 1] else NEWLINE
            role = int(roles[point])
            if role == INVISIBLE:
                continue
            signs[text, role] += 1
            if role <= DIGIT:
                if role < MARK:
                    changes += last_letter > 0 and _is_latin(point) != _is_latin(last_letter)
                    last_letter = point
                letters += widths[point] * (role != DIGIT)
                names += length == 0 and role == UPPER and not is_start
                fused += last == LOWER and role == UPPER
                broken += before == role == LOWER and (last in (SYMBOL, OPERATOR) or last_point == QUESTION_MARK)
                follows_dash = before == DASH and last == SPACE and role == LOWER
                if follows_dash and earlier == LOWER:  # the same two letters as last time are a conjunction's
                    two_letters = point << 32 | points[min(index + 1, bounds[text + 1] - 1)]
                    hyphenated, last_two = hyphenated + (two_letters != last_two), two_letters
                loose += follows_dash and earlier == SPACE and earliest == LOWER and before_point == HYPHEN
                glued += before == LOWER and last in (STOP, COMMA) and role <= UPPER
                length, capitals, digits = (
                    length + (role != UNSPACED),
                    capitals + (role == UPPER),
                    digits + (role == DIGIT),
                )
                is_start = False
            else:
                words += length > 0
                shouted += capitals == length > 2
                with_digits += 0 < digits < length
                lone += length == 1 and not digits and role == SPACE
                endless += length * (length > LONGEST_WORD)
                broken += point == REPLACEMENT
                is_start |= role == STOP or point == NEWLINE
                length = capitals = digits = 0
            earliest, earlier, before, last = earlier, before, last, role
            before_point, last_point = last_point, point
        size, hyphenated = max(letters, 1.0), max(hyphenated - STRAY_HYPHENS, 0)
        count = max(words, size / 12)  # a script without spaces has words too
        row = (
            letters, size / count, names / count, shouted / count, fused / count, with_digits / count, lone / count,
            endless / size, broken / count, hyphenated / count, max(loose - 1, 0) / count, glued / count,
            changes / count,
        )  # fmt: skip
        for place in range(len(WORDS)):
            measures[text, place] = row[place]
        for role in range(ROLES):
            signs[text, role] /= size
    return signs, measures


@kernel
def _sentences(points: np.ndarray, bounds: np.ndarray, roles: np.ndarray, widths: np.ndarray) -> tuple:
    """Each text's `SENTENCES` and `LINES`."""
    of_sentences, of_lines = np.zeros((len(bounds) - 1, len(SENTENCES))), np.zeros((len(bounds) - 1, len(LINES)))
    for text in range(len(of_lines)):
        prose = tiny = run_on = labels = unended = sentence = line = total = longest = short = squares = 0.0
        plain = odd = ended_text = 0.0
        sentences = ellipses = lower_starts = lines = numbered = with_digits = ended = dots = 0
        has_stopped = has_digit = is_thai = False
        for index in range(bounds[text], bounds[text + 1] + 1):
            point = int(points[index]) if index < bounds[text + 1] else NEWLINE
            role = int(roles[point])
            if role <= DIGIT:
                lower_starts += role == LOWER and sentence == 0 and line > 0
                odd += (
                    ODD_START * (role == LOWER and sentence == 0) + (role == UPPER and sentence > 0) + (role == DIGIT)
                )
                numbered += role == DIGIT and line == 0 and not has_digit
                size = widths[point] * (role != DIGIT)
                sentence, line, total = sentence + size, line + size, total + size
                has_digit |= role == DIGIT
                has_stopped, is_thai, dots = False, THAI_AND_LAO[0] <= point < THAI_AND_LAO[1], 0
                continue
            odd += ODD_SIGN * (role >= SEPARATOR) + (COLON <= role < SEPARATOR and role != QUOTE)
            dots += 1 if point == FULL_STOP else 3 * (point == ELLIPSIS)
            has_stopped |= role == STOP or (
                point == ETHIOPIC_SPACE and index > bounds[text] and points[index - 1] == point
            )
            has_stopped |= role == SPACE and is_thai and sentence > LONGEST_LABEL  # they need no full stop
            is_glued = (
                index + 2 < bounds[text + 1] and roles[points[index + 1]] == UPPER and roles[points[index + 2]] == LOWER
            )
            if has_stopped and sentence and (role == SPACE or point > ELLIPSIS or is_glued):
                ellipses += dots > 1
                sentences += 1
                if sentence > LONGEST_SENTENCE:
                    run_on += sentence
                elif sentence >= SHORTEST_SENTENCE:
                    prose += sentence
                    plain += sentence * (dots < 2) * min(max(2 - odd / (ODD_SHARE * sentence), 0.0), 1.0)
                else:
                    tiny += sentence
                sentence = odd = 0.0
            if point == NEWLINE:
                if sentence > LONGEST_SENTENCE:
                    run_on += sentence
                elif sentence > LONGEST_LABEL:
                    unended += sentence
                else:
                    labels += sentence
                lines, with_digits, ended = lines + 1, with_digits + has_digit, ended + has_stopped
                longest, short, squares = (
                    max(longest, line),
                    short + line * (line < LONGEST_LABEL),
                    squares + line * line,
                )
                ended_text += line * (has_stopped and dots < 2)
                sentence = line = odd = 0.0
                has_stopped = has_digit = is_thai = False
                dots = 0
        total, count = max(total, 1.0), max(sentences, 1)
        row = (
            prose / total, prose, tiny / total, run_on / total, labels / total, unended / total, ellipses / count,
            lower_starts / count, (total - labels - unended) / count, plain / total,
        )  # fmt: skip
        for place in range(len(SENTENCES)):
            of_sentences[text, place] = row[place]
        spread = np.sqrt(max(squares * lines / (total * total) - 1, 0.0))
        by_line = (
            float(lines), longest, short / total, spread, numbered / lines, with_digits / lines, ended / lines,
            ended_text / total,
        )  # fmt: skip
        for place in range(len(LINES)):
            of_lines[text, place] = by_line[place]
    return of_sentences, of_lines


@kernel
def _repeats(
    points: np.ndarray, bounds: np.ndarray, roles: np.ndarray, folded: np.ndarray, widths: np.ndarray
) -> np.ndarray:
    """The share of letters that end a run of 8 seen just before, a run of 8 seen often, and a run of 21."""
    measures = np.zeros((len(bounds) - 1, len(REPEATS)))
    runs, places, counts = np.zeros((2, 1 << 12), np.uint64), np.zeros((2, 1 << 12), np.int64), np.zeros(1 << 12)
    place = 0
    for text in range(len(measures)):
        place += 2 * REPEAT_WINDOW  # which forgets the last text
        first, words, stuffed, phrases = place, 0, 0, 0
        short = long = np.uint64(0)
        for index in range(bounds[text], bounds[text + 1]):
            point = points[index]
            if roles[point] >= DIGIT:
                continue
            width, letter = int(widths[point]), np.uint64(folded[point]) * MIX
            short, long = (short << np.uint64(8 * width)) + letter, (long << np.uint64(3 * width)) + letter
            place += width
            slot = (short * MIX) >> np.uint64(52)
            is_seen = runs[0, slot] == short and place - places[0, slot] < REPEAT_WINDOW
            runs[0, slot], places[0, slot], counts[slot] = short, place, counts[slot] + 1 if is_seen else 0
            words, stuffed = words + width * is_seen, stuffed + width * (counts[slot] >= 3)
            slot = (long * MIX) >> np.uint64(52)
            phrases += width * (runs[1, slot] == long and place - places[1, slot] < REPEAT_WINDOW)
            runs[1, slot], places[1, slot] = long, place
        size = max(place - first, 1)
        measures[text, 0], measures[text, 1], measures[text, 2] = words / size, stuffed / size, phrases / size
    return measures
