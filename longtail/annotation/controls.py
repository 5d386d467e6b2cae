"""Items whose answers are known: some make the entry exam, and the rest hide among the tasks."""

from collections.abc import Iterator
from statistics import mode

from longtail.annotation.forms import LABEL, LANGUAGE, SHOWN, Form, one_of
from longtail.annotation.labels import decide
from longtail.annotation.languages import label_in
from longtail.annotation.rounds import Answer, Item
from longtail.annotation.sampling.items import make_item
from longtail.annotation.spans import majority_spans
from longtail.annotation.vote_files import read_votes
from longtail.errors import UsageError
from longtail.settings.annotation import DrawSettings
from longtail.spans import Span
from longtail.storage import files
from longtail.storage.sheets import cell_text
from longtail.storage.userfiles import Row, read_rows


def read_controls(path: str, forms: dict[str, Form], settings: DrawSettings) -> dict[str, list[Item]]:
    """Each project's controls, from an annotated round or from a table."""
    found = _from_round(path, forms) if files.filesystem(path).isdir(path) else _from_table(path, forms, settings)
    controls: dict[str, dict[str, Item]] = {project: {} for project in forms}
    for project, item in found:
        controls[project][item.id] = item
    if not any(controls.values()):
        raise UsageError(f"{path} has no controls for {', '.join(list(forms)[:5])}: check its languages and its task.")
    return {project: list(items.values()) for project, items in controls.items()}


def mix(items: list[Item], controls: list[Item], exam: int) -> list[Item]:
    """Ids are hashes, so their order scatters the controls."""
    usual = Answer(choices=dict(mode(tuple(item.guess.choices.items()) for item in items)))
    controls = sorted(controls, key=lambda item: item.id)
    for control in controls:
        if control.guess == Answer():  # or it would be the one task without a guess
            control.guess = usual
    examined = [item.model_copy(update={"exam": True}) for item in controls[: min(exam, len(controls) // 2)]]
    by_id = {item.id: item for item in (*items, *controls, *examined)}
    return [by_id[name] for name in sorted(by_id)]


def _from_round(path: str, forms: dict[str, Form]) -> Iterator[tuple[str, Item]]:
    """The items on which people, not only a model, gave a clear answer."""
    votes = read_votes([path])
    verdicts = decide(votes, "majority")
    for project in votes.rounds:
        form = forms.get(project.name)
        if form and (form.task, form.choices()) == (project.form.task, project.form.choices()):
            for item in project.items:
                found = {name: verdicts[name][item.id] for name in form.choices() if item.id in verdicts.get(name, ())}
                if found and all(verdict.by_people and not verdict.tie for verdict in found.values()):
                    spans = majority_spans(list(votes.spans[LANGUAGE][item.id].values()))
                    known = Answer(choices={name: verdict.label for name, verdict in found.items()}, spans=list(spans))
                    yield project.name, item.model_copy(update={"known": known, "exam": False})


def _from_table(path: str, forms: dict[str, Form], settings: DrawSettings) -> Iterator[tuple[str, Item]]:
    """A row goes to the project in its `language` column, or else its label's, or else to all."""
    form = next(iter(forms.values()))
    asked = [LABEL] if settings.task == LANGUAGE else list(form.choices())
    shown = SHOWN["pairs"] if settings.task == "pairs" else ["text"]
    for row in read_rows(path, [*shown, *asked], others=[LANGUAGE]):
        own = cell_text(row.get(LANGUAGE)) or (cell_text(row[LABEL]) if settings.task == LANGUAGE else "")
        for project in [name for name in forms if not own or label_in(name, own).lower() == name.lower()]:
            if item := make_item({name: row[name] for name in shown}, project, settings):
                item.known = _answer(row, item, project, form, path)
                if form.languages:
                    item.guess = Answer(spans=[Span(0, len(item.shown["text"]), project)])
                yield project, item


def _answer(row: Row, item: Item, project: str, form: Form, path: str) -> Answer:
    if form.task == LANGUAGE:
        names = filter(None, map(str.strip, cell_text(row[LABEL]).split(",")))
        return Answer(spans=[Span(0, len(item.shown["text"]), label_in(project, name)) for name in names])
    choices = {}
    for question, allowed in form.choices().items():
        choices[question] = one_of(row[question], allowed)
        if not choices[question]:
            raise UsageError(f"{path} has {row[question]!r} under {question}: use one of {', '.join(allowed)}.")
    return Answer(choices=choices)
