"""Makes a model from labelled text, or adds a language to one."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from longtail.errors import UsageError
from longtail.filters.language.codes import NO_LANGUAGE, names_of
from longtail.filters.language.own import weights
from longtail.filters.language.own.catalogue import Catalogue, Column
from longtail.filters.language.own.estimation import estimate
from longtail.filters.language.own.priors import log_prior
from longtail.filters.language.own.words import NO_SCRIPT, Words, script_names, split_words

FEWEST_LETTERS = 1500


def train_model(texts: Mapping[str, Sequence[pa.Array]], out: str, base: Catalogue | None = None) -> list[Column]:
    """Write a model of `texts`, which has each label's lines by source, and return their columns.

    With `base`, the model also has all the languages of that one.
    """
    new = [_describe(label, list(map(split_words, sources)), base is not None) for label, sources in texts.items()]
    ordered = sorted(zip(new, texts.values(), strict=True), key=lambda pair: (-log_prior(pair[0]), pair[0].label))
    columns = list(base.columns) if base else []
    parts = [weights.unpack(weights.load(base))] if base else []
    widths = Counter(column.script for column in columns)
    for column, sources in ordered:
        if widths[column.script] == weights.MOST_COLUMNS:
            raise UsageError(f"A model holds {weights.MOST_COLUMNS} languages of one script at most: give fewer.")
        script = script_names().index(column.script)
        parts.append(estimate(list(map(split_words, sources)), script, widths[column.script]))
        columns.append(column)
        widths[column.script] += 1
    weights.save(out, columns, weights.pack(weights.join(parts)))
    return new


def _describe(label: str, sources: list[Words], added: bool) -> Column:
    scripts = np.concatenate([words.line_scripts for words in sources])
    letters = np.bincount(scripts, np.concatenate([words.line_sizes for words in sources]), NO_SCRIPT + 1)
    main = int(letters.argmax())
    if letters[main] < FEWEST_LETTERS:
        raise UsageError(f"{label} has {letters[main]:.0f} letters of text: give {FEWEST_LETTERS} or more.")
    script = script_names()[main]
    code, _, named = label.partition("_")
    if named not in ("", script) and (named, script) != ("Jpan", "Hani") and label != NO_LANGUAGE:
        raise UsageError(f"The text for {label} is mostly in the script {script}: name it {code}_{script}.")
    label = label if named else f"{code}_{'Jpan' if code == 'jpn' else script}"
    return Column(label, script, int((scripts == main).sum()), int(letters[main]), names_of(label), added)
