"""What each task shows and asks, apart from any tool's format."""

import re
from collections.abc import Iterable
from importlib.resources import files

from pydantic import BaseModel

from longtail.errors import UsageError
from longtail.settings.annotation import FormSettings, Task
from longtail.settings.quality import CATEGORIES
from longtail.spelling import label_key, name_key
from longtail.storage.sheets import cell_text

LABEL = "label"  # the question of a task that has only one
LANGUAGE, TAGS, INTENSITY = "language", "tags", "intensity"
DOCUMENT_TAGS = ["sexual", "toxic", "non-standard spelling", "boilerplate"]  # CommonLID's
ADEQUACY = ["good", "partial", "unrelated", "wrong language"]
LEVELS = ["0", "1", "2", "3"]
SHOWN: dict[Task, list[str]] = {
    "language": ["text"],
    "quality": ["above", "text", "below"],
    "pairs": ["source", "target"],
    "classify": ["text"],
}
RESERVED = {"item", "text", "url", "host", "project", LABEL, TAGS, INTENSITY}
_NO_NAME = re.compile(r"^[\W\d]|[.@#]|^(true|false|nan|inf)$", re.IGNORECASE)  # Label Studio parses a field's name


class Question(BaseModel):
    name: str
    choices: list[str]
    ordered: bool = False


class Form(BaseModel):
    task: Task
    questions: list[Question] = []  # one choice each
    tags: list[str] = []  # any number of these
    languages: list[str] = []  # for spans

    def choices(self) -> dict[str, list[str]]:
        """The possible answers to each question, tags included."""
        return {question.name: question.choices for question in self.questions} | {tag: ["0", "1"] for tag in self.tags}


def make_form(task: Task, settings: FormSettings, languages: Iterable[str] = ()) -> Form:
    if task != "classify" and (settings.multiple or settings.intensity or (settings.labels and task != "language")):
        raise UsageError(f"The {task} task has its own labels: add --task classify to ask for yours.")
    if task == "language":
        return Form(task=task, tags=DOCUMENT_TAGS, languages=list(dict.fromkeys(languages)))
    if task != "classify":
        return Form(task=task, questions=[Question(name=LABEL, choices=ADEQUACY if task == "pairs" else [*CATEGORIES])])
    labels = _checked_labels(settings)
    if not settings.multiple:
        strength = [Question(name=INTENSITY, choices=LEVELS, ordered=True)] if settings.intensity else []
        return Form(task=task, questions=[Question(name=LABEL, choices=labels), *strength])
    if settings.intensity:
        return Form(task=task, questions=[Question(name=label, choices=LEVELS, ordered=True) for label in labels])
    return Form(task=task, tags=labels)


def tag_question(question: str, tag: str) -> str:
    """What a tag is called as a question of its own, which is answered 0 or 1."""
    return tag if question == TAGS else f"{question}: {tag}"


def one_of(value: object, allowed: list[str]) -> str:
    """The allowed answer that `value` spells, or else nothing."""
    given = cell_text(value)
    spellings = {word: tick for word, tick in (("true", "1"), ("false", "0")) if tick in allowed}
    spellings |= {key(label): label for key in (label_key, name_key) for label in allowed}
    return spellings.get(name_key(given)) or spellings.get(label_key(given), "")


def draft_guidelines(task: Task) -> str:
    return files(__package__).joinpath("guidelines", f"{task}.html").read_text(encoding="utf-8")


def _checked_labels(settings: FormSettings) -> list[str]:
    labels = list(settings.labels)
    if len({label.casefold() for label in labels}) < max(len(labels), 1 if settings.multiple else 2):
        raise UsageError("A classify task needs its classes, each once: give them as in --labels toxic,fine.")
    for label in labels:
        # Label Studio reads $name as a variable. With several classes, each also names a field and a column.
        if "$" in label or not label.isprintable():
            raise UsageError(f"Label Studio cannot show the label {label!r}: leave out $ and control characters.")
        if settings.multiple and (label.lower() in RESERVED or (settings.intensity and _NO_NAME.search(label))):
            raise UsageError(f"The label {label!r} cannot name a field: use another word, which starts with a letter.")
    return labels
