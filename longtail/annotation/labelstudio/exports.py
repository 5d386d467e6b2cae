"""Reads Label Studio's JSON export, of our projects or of any other with choices, ratings or spans in text."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from longtail.annotation.ballots import Ballots
from longtail.annotation.forms import LANGUAGE, TAGS, Form, tag_question
from longtail.annotation.spans import joined, trimmed
from longtail.annotation.votes import Answers, Votes
from longtail.errors import UsageError
from longtail.spans import Span
from longtail.storage.sheets import cell_text
from longtail.storage.userfiles import Row


@dataclass
class Annotation:
    item: str
    worker: str
    choices: dict[str, list[str]]  # by the control that asked
    spans: dict[str, list[Span]]
    seconds: str
    is_truth: bool
    updated: str  # ISO 8601, or empty


def add_exports(votes: Votes, exports: dict[str, list[Row]], forms: dict[str, Form]) -> None:
    """`forms` says what was asked of our own items. For others, that is read off all the answers."""
    in_order = _latest_annotations(votes, exports)
    foreign = [annotation for annotation in in_order if annotation.item not in forms]
    several = {name for one in foreign for name, labels in one.choices.items() if len(labels) > 1 or name == TAGS}
    ticked = {(name, label) for one in foreign for name in several for label in one.choices.get(name, ())}
    tags = sorted({tag_question(name, label) for name, label in ticked})
    marked = sorted({name for annotation in foreign for name in annotation.spans})
    chosen: dict[str, Answers[str]] = defaultdict(lambda: defaultdict(dict))
    seconds: Answers[str] = defaultdict(dict)
    for annotation in in_order:
        if form := forms.get(annotation.item):
            choices = _add(votes, annotation, {TAGS}, form.tags, [LANGUAGE] if form.languages else [])
        else:
            choices = _add(votes, annotation, several, tags, marked)
        for question, label in choices.items():
            chosen[question][annotation.item][annotation.worker] = label
        if annotation.seconds:
            seconds[annotation.item][annotation.worker] = annotation.seconds
    for question, answers in chosen.items():
        votes.cast[question].append(Ballots.of(answers))
    if seconds:
        votes.seconds.append(Ballots.of(seconds))


def _latest_annotations(votes: Votes, exports: dict[str, list[Row]]) -> list[Annotation]:
    """Oldest first. One that is in several exports counts as it was last edited."""
    latest: dict[object, Annotation] = {}
    for path, tasks in exports.items():
        for number, task in enumerate(tasks, 1):
            try:
                for raw in task["annotations"]:
                    if not raw.get("was_cancelled"):  # skipped
                        key, annotation = raw.get("unique_id") or id(raw), _parse(votes, task, raw)
                        if key not in latest or annotation.updated >= latest[key].updated:
                            latest[key] = annotation
            except UsageError:
                raise
            except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
                raise UsageError(f"Task {number} of {path} is not as Label Studio writes it: export again.") from None
    return sorted(latest.values(), key=lambda annotation: annotation.updated)


def _add(votes: Votes, annotation: Annotation, several: set[str], tags: list[str], marked: list[str]) -> dict[str, str]:
    """Returns the choices. Label Studio leaves out an untouched control, but no tag and no span are answers too."""
    item, worker = annotation.item, annotation.worker
    choices = dict.fromkeys(tags, "0")
    for name, labels in annotation.choices.items():
        choices |= {tag_question(name, label): "1" for label in labels} if name in several else {name: labels[0]}
    for question in marked:
        votes.spans[question][item][worker] = annotation.spans.get(question, [])
    if annotation.is_truth:
        votes.authors.add((item, worker))
        for question, label in choices.items():
            votes.known_choices[question][item] = label
        for question in marked:
            votes.known_spans[question][item] = annotation.spans.get(question, [])
    return choices


def _parse(votes: Votes, task: Row, raw: Row) -> Annotation:
    data = dict(task["data"])
    item = cell_text(data.pop("item", None)) or cell_text(task["id"])
    votes.describe(item, data)
    person, seconds = raw["completed_by"], raw.get("lead_time")
    if isinstance(person, dict):
        person = person.get("email") or person["id"]
    worker = votes.worker_named(cell_text(person))
    choices: dict[str, list[str]] = defaultdict(list)
    spans: dict[str, list[Span]] = defaultdict(list)
    for result in raw["result"]:
        name, value = result.get("from_name"), result.get("value", {})
        if "labels" in value and _is_in_text(value):
            text = votes.texts[name, item] = _marked_text(data, result["to_name"], value)
            spans[name] += _spans(value, text, item)
        elif "start" not in value and (labels := _choices(value)):
            choices[name] += labels
            if "rating" in value:
                votes.ordered.add(name)
    if LANGUAGE in spans:
        spans[LANGUAGE] = joined(spans[LANGUAGE], votes.texts[LANGUAGE, item])
    is_truth, updated = bool(raw.get("ground_truth")), str(raw.get("updated_at") or "")
    return Annotation(item, worker, choices, spans, cell_text(seconds), is_truth, updated)


def _is_in_text(value: Row) -> bool:
    """Times in audio are numbers too, but they quote no text."""
    return isinstance(value.get("start"), int | float if "text" in value else int)


def _choices(value: Row) -> list[str]:
    paths = ["/".join(path) for path in value.get("taxonomy", ())]
    return [cell_text(label) for label in (*value.get("choices", ()), *paths, value.get("rating")) if label is not None]


def _marked_text(data: dict[str, Any], name: str, value: Row) -> str:
    """A tag's name is usually that of the field that it shows."""
    if isinstance(data.get(name), str):
        return data[name]
    texts = [text for text in data.values() if isinstance(text, str)]
    return max(texts, key=lambda text: (_quoted(value) in text, len(text)))


def _spans(value: Row, text: str, item: str) -> Iterator[Span]:
    """Some versions of Label Studio count UTF-16 units, as JavaScript does. The quoted text tells which."""
    start, end, quoted = int(value["start"]), int(value["end"]), _quoted(value)
    if text[start:end].strip() != quoted:
        units = text.encode("utf-16-le", "surrogatepass")
        first, last = (len(units[: 2 * cut].decode("utf-16-le", "replace")) for cut in (start, end))
        start, end = (first, last) if quoted and text[first:last].strip() == quoted else (start, end)
    if not 0 <= start <= min(end, len(text)):
        raise UsageError(f"A span of item {item} lies outside its text: export the tasks with their text, not a link.")
    for label in value["labels"]:
        if (span := trimmed(Span(start, end, cell_text(label)), text)).start < span.end:
            yield span


def _quoted(value: Row) -> str:
    return (value.get("text") or "").replace("\\n", "\n").strip()
