"""What a project asks of its annotators, and what that costs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from longtail.annotation.forms import Form, make_form
from longtail.annotation.languages import is_language, label_in
from longtail.annotation.rounds import Item, Project
from longtail.annotation.sampling.sources import NO_PROJECT
from longtail.dataset.splits import site_of
from longtail.filters.language.codes import NO_LANGUAGE, UNKNOWN
from longtail.filters.language.sets import CLOSE_LANGUAGES
from longtail.settings.annotation import SampleSettings

GUESSED_LANGUAGES = 6  # offered besides a project's own


@dataclass(frozen=True)
class Budget:
    project: str
    items: int
    hosts: int
    controls: int  # the exam's included
    annotations: int  # items plus controls, times overlap
    cost: float | None


def form_for(project: str, items: list[Item], settings: SampleSettings) -> Form:
    return make_form(settings.task, settings, _languages(project, items, settings.labels))


def _languages(project: str, items: list[Item], more: Iterable[str]) -> list[str]:
    """The project's language, its close relatives, and those that the model or the controls see in its items."""
    code, _, script = project.partition("_")
    close = [f"{other}_{script}" for family in CLOSE_LANGUAGES if code in family.split() for other in family.split()]
    guessed = Counter(label for item in items for label in sorted({span.label for span in item.guess.spans}))
    known = [span.label for item in items if item.known for span in item.known.spans]
    asked = [label_in(project, name) for name in more]
    labels = [project, *asked, *(close if script else ()), *dict(guessed.most_common(GUESSED_LANGUAGES)), *known]
    named = [label for label in labels if label != NO_PROJECT and is_language(label)]
    return [*named, "eng_Latn", NO_LANGUAGE, UNKNOWN]


def budget_of(project: Project, price: float | None) -> Budget:
    own = [item for item in project.items if not item.known]
    hosts = {site_of(item.url, "") for item in own} - {""}
    annotations = len(project.items) * project.overlap
    cost = None if price is None else annotations * price
    return Budget(project.name, len(own), len(hosts), len(project.items) - len(own), annotations, cost)
