"""Turns finished rounds into training and test data."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from longtail.annotation.annotators import set_aside
from longtail.annotation.examples import labelled_examples, language_examples
from longtail.annotation.splits import split_by_host, write_line_labels, write_seeds, write_tables
from longtail.annotation.vote_files import check_against_form
from longtail.dataset.splits import TEST, TRAIN
from longtail.errors import UsageError
from longtail.jobs.annotate.count import gather
from longtail.settings.annotation import RoundSplitSettings, Task
from longtail.settings.base import Location, Sources
from longtail.storage import files
from longtail.storage.sheets import write_json

REVIEW, RECORD = "review.csv", "split.json"


@dataclass(frozen=True)
class Split:
    task: Task
    train: Counter[str]  # examples by language
    test: Counter[str]
    undecided: int  # left out: lines that await review, or items without a clear label


def split(votes: Sources, out: Location, **settings: Any) -> Split:
    """Write the results of one task's rounds as parts that share no host. Decisions in `review.csv` are applied."""
    chosen, out = RoundSplitSettings.load(**settings), files.locate(out)
    if files.find(out) and not files.exists(f"{out}/{RECORD}"):
        raise UsageError(f"{out} holds files that `split` did not write: choose an empty --out.")
    found = gather(votes, chosen)
    forms = [project.form for project in found.rounds]
    if not forms or any((form.task, form.choices()) != (forms[0].task, forms[0].choices()) for form in forms):
        raise UsageError(
            "Splitting needs rounds of one task, with the same labels: give the folders that `sample` wrote."
        )
    check_against_form(found, forms[0])
    set_aside(found, chosen.pass_mark, wholly=True)
    task = forms[0].task
    write_json(f"{out}/{RECORD}", {"task": task, "settings": chosen.model_dump()})
    items = {item.id: item for project in found.rounds for item in project.items if not item.known}
    for_testing = {item.id for project in found.rounds if project.for_testing for item in project.items}
    if task == "language":
        examples, undecided = language_examples(found, items, for_testing, chosen.method, f"{out}/{REVIEW}")
    else:
        examples = list(labelled_examples(found, items, for_testing, chosen.method, forms[0]))
        undecided = len(items) - len(examples)
    parts = split_by_host(examples, chosen.test_share)
    (write_line_labels if task == "quality" else write_tables)(out, parts)
    if task == "language":
        write_seeds(out, parts)
    train, test = (Counter(example.language for example in parts[name]) for name in (TRAIN, TEST))
    return Split(task, train, test, undecided)
