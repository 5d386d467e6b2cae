"""Compares the recipes of cross-lingual transfer on a test set, or on a proxy for one."""

import logging
import re
from dataclasses import asdict, dataclass, replace
from random import Random
from typing import Any, get_args

from longtail.engines import Work, open_work
from longtail.errors import UsageError
from longtail.llm import Llm
from longtail.settings.base import Location
from longtail.settings.translation import RecipeName, TransferSettings
from longtail.storage import files, locks
from longtail.storage.sheets import write_json, write_sheet
from longtail.training.classifiers.examples import labelled, read_training
from longtail.training.classifiers.features import fetch
from longtail.training.classifiers.folds import make_folds
from longtail.training.classifiers.saving import require_packages
from longtail.training.classifiers.scores import Scores, score
from longtail.training.corpora import draw_sentences
from longtail.training.tables import ORIGIN, Table, read_table
from longtail.training.transfer.for_speakers import write_check, write_sample
from longtail.training.transfer.recipes import Recipes, adapter_recipe
from longtail.training.translation.languages import language
from longtail.training.translation.translator import Translator

SAMPLE, CHECK, SCORES = "annotation-sample.csv", "translations-to-check.csv", "scores.json"
MOST_PROXY_ROWS = 1000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Comparison:
    tested_on: str
    proxy: bool
    scores: dict[str, Scores]  # best first, unless they are proxies
    for_speakers: list[str]  # files to annotate or check


def transfer(table: Location, out: Location, **settings: Any) -> Comparison:
    """Write each recipe's classifier and predictions to the folder `out`. Translations and answers are kept there."""
    chosen, out = TransferSettings.load(**settings), files.locate(out)
    target, names = language(chosen.target_language), _recipe_names(chosen)
    require_packages(bool(chosen.encoders), [adapter_recipe(chosen)] if "adapters" in names else [])
    training = read_table(table)
    task = read_training(training, chosen).task
    test, shown = (read_table(path, len(task.inputs)) if path else None for path in (chosen.test, chosen.examples))
    for given in filter(None, (test, shown)):
        labelled(given, task)
    corpus = (
        draw_sentences(chosen.corpus, chosen.target_language, chosen.sentences, chosen.seed) if chosen.corpus else []
    )
    llm = Llm(chosen, f"{out}/_work/llm") if "prompt" in names else None
    fetch(chosen.encoders, [chosen.adapter_model] if "adapters" in names else [])
    with locks.lock(out), open_work(chosen, f"{out}/_work") as work:
        translator = Translator(chosen, work) if chosen.translator else None
        if not (reverse := _reverse_translator(chosen, work) if "translate-input" in names else None):
            names = [name for name in names if name != "translate-input"]
        tested_on = f"{test.path}" if test else f"held-out rows of {table}"
        if not test:
            training, test = _hold_out(training, chosen.seed)
            test = translator.table(test) if translator else test
            tested_on += f", translated into {target.name}" if translator else ", in their own language"
        if not test.rows:
            raise UsageError("No held-out row could be translated: check the translator and the languages.")
        proxy, translated = not chosen.test or not test.by_people, None
        if translator and ("translate-train" in names or (llm and not shown)):
            translated = translator.table(training)
            write_sheet(f"{out}/translated-train.csv", translated.rows)
        for_speakers = write_check(f"{out}/{CHECK}", training, translator, chosen.seed) if translator else []
        if proxy:
            for_speakers += write_sample(f"{out}/{SAMPLE}", corpus, test if chosen.test or translator else None)
        recipes = Recipes(
            settings=chosen,
            folder=out,
            source=labelled(training, task),
            translated=labelled(translated, task) if translated else None,
            shown=labelled(shown or translated or training, task),
            corpus=corpus,
            reverse=reverse,
            llm=llm,
        )
        gold, scores = labelled(test, task), {}
        for name in names:
            log.info("Running %s.", name)
            levels = recipes.run(name, gold.texts)
            rows = test.changed([cells | {ORIGIN: f"recipe {name}"} for cells in task.cells(levels)])
            write_sheet(f"{out}/predictions/{name}.csv", rows)
            scores[str(name)] = replace(score(task, gold.levels, levels), proxy=proxy)
        ranked = scores if proxy else dict(sorted(scores.items(), key=lambda row: -row[1].macro.value))
        write_json(f"{out}/{SCORES}", asdict(comparison := Comparison(tested_on, proxy, ranked, for_speakers)))
    return comparison


def _recipe_names(settings: TransferSettings) -> list[RecipeName]:
    can_reverse = settings.translator or (settings.reverse_translator and settings.test)
    lacking = {
        "translate-input": None if can_reverse else "--translator",
        "translate-train": None if settings.translator else "--translator",
        "prompt": None if settings.llm_url else "--llm-url",
        "adapters": None if settings.corpus else "--corpus",
    }
    names = [name for name in get_args(RecipeName) if name in ("zero-shot", *(settings.recipes or lacking))]
    for name in filter(lacking.get, names):
        if settings.recipes:
            raise UsageError(f"The recipe {name} needs {lacking[name]}: give that, or leave the recipe out.")
        log.info("Leaving out %s, which needs %s.", name, lacking[name])
    return [name for name in names if not lacking.get(name)]


def _reverse_translator(settings: TransferSettings, work: Work) -> Translator | None:
    swapped = {"source_language": settings.target_language, "target_language": settings.source_language}
    swapped["translator"] = settings.reverse_translator or settings.translator
    if settings.translator_prompt and not re.search("{source}|{target}", settings.translator_prompt):
        swapped["translator_prompt"] = None  # it would ask for the target language again
    try:
        return Translator(settings.model_copy(update=swapped), work)
    except UsageError:
        if settings.recipes or settings.reverse_translator:
            raise
        log.info("Leaving out translate-input, which needs a --reverse-translator: this one goes only one way.")
        return None


def _hold_out(table: Table, seed: int) -> tuple[Table, Table]:
    kept, left_out = make_folds(table.texts, seed)[0]
    drawn = sorted(Random(seed).sample(left_out.tolist(), min(MOST_PROXY_ROWS, len(left_out))))
    training, test = (replace(table, rows=[table.rows[row] for row in rows]) for rows in (kept, drawn))
    return training, test
