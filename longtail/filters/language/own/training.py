"""Makes a model from labelled text, or adds a language to one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from longtail.errors import UsageError
from longtail.filters.language.codes import NO_LANGUAGE, canonical, names_of
from longtail.filters.language.own import weights
from longtail.filters.language.own.catalogue import FORMAT, Catalogue, Column, read_catalogue
from longtail.filters.language.own.estimation import estimate
from longtail.filters.language.own.priors import log_prior
from longtail.filters.language.own.similarity import write_neighbours
from longtail.filters.language.own.words import NO_SCRIPT, Words, script_names, split_words
from longtail.filters.language.sets import CLOSE_LANGUAGES

FEWEST_LETTERS = 1500


def train_model(texts: Mapping[str, Sequence[pa.Array]], out: str, base: Catalogue | None = None) -> list[Column]:
    """Write a model of `texts`, which has each label's lines by source, and return their columns.

    With `base`, the model also has all the languages of that one. `cmn_Hans` and `cmn_Hant` give two columns.
    """
    format = base.format if base else FORMAT
    split = partial(split_words, format=format)
    # Kinds of junk have nothing in common, so each source of it is a column of its own.
    groups = [(label, sources) for label, sources in texts.items() if label != NO_LANGUAGE]
    groups += [(NO_LANGUAGE, [source]) for source in texts.get(NO_LANGUAGE, ())]
    new = [_describe(canonical(label), list(map(split, sources)), base is not None) for label, sources in groups]
    ordered = sorted(zip(new, groups, strict=True), key=lambda pair: (-log_prior(pair[0]), pair[0].label))
    columns = list(base.columns) if base else []
    parts, widths = [], Counter(column.script for column in columns)
    for column, (_, sources) in ordered:
        if widths[column.script] == weights.MOST_COLUMNS:
            raise UsageError(f"A model holds {weights.MOST_COLUMNS} languages of one script at most: give fewer.")
        script = script_names().index(column.script)
        is_close = any(column.label[:3] in family.split() for family, leeway in CLOSE_LANGUAGES.items() if leeway)
        parts.append(estimate(list(map(split, sources)), script, widths[column.script], is_close))
        columns.append(column)
        widths[column.script] += 1
    packed = weights.extend(weights.load(base), weights.join(parts)) if base else weights.pack(weights.join(parts))
    weights.save(out, columns, packed, format)
    write_neighbours(read_catalogue(out), [(column, sources) for column, (_, sources) in ordered], base)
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
