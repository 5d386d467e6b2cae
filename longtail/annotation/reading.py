"""Gathers votes from any mix of rounds, Label Studio exports and tables."""

import json
from collections.abc import Sequence

from longtail.annotation import rounds
from longtail.annotation.forms import LANGUAGE
from longtail.annotation.labelstudio.exports import add_exports
from longtail.annotation.rounds import Project, read_round
from longtail.annotation.tables import add_known, add_table, read_table, unify_labels
from longtail.annotation.votes import Votes
from longtail.errors import UsageError
from longtail.storage import files
from longtail.storage.userfiles import Row, read_lines


def read_votes(sources: Sequence[str], questions: Sequence[str] = (), controls: str | None = None) -> Votes:
    votes, paths = Votes(), []
    for source in sources:
        if not files.filesystem(source).isdir(source):
            paths.append(source)
            continue
        for folder, project in read_round(source).items():
            _add_project(votes, project)
            paths += files.find(f"{folder}/{rounds.VOTES}")
    exports = {}
    for path in dict.fromkeys(paths):
        if not path.lower().removesuffix(".gz").endswith(".json"):
            add_table(votes, read_table(path, questions), path, questions)
        elif (rows := read_json_rows(path)) and "annotations" in rows[0]:
            exports[path] = rows
        else:
            add_table(votes, rows, path, questions)
    add_exports(votes, exports, {item.id: project.form for project in votes.rounds for item in project.items})
    if not votes.choices and not votes.spans:
        raise UsageError(f"{sources[0]} holds no votes: give rows of item, worker and label, or annotated tasks.")
    if controls:
        add_known(votes, controls, questions)
    unify_labels(votes)
    return votes


def read_json_rows(path: str) -> list[Row]:
    try:
        rows = json.loads("\n".join(read_lines(path)))
    except (json.JSONDecodeError, RecursionError):
        rows = None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise UsageError(f"{path} is not a JSON list of objects: export it again, or name a file of JSON lines .jsonl.")
    return rows


def _add_project(votes: Votes, project: Project) -> None:
    votes.rounds.append(project)
    votes.exam.update(item.id for item in project.items if item.exam)
    votes.ordered.update(question.name for question in project.form.questions if question.ordered)
    for item in project.items:
        votes.projects[item.id] = project.name
        votes.describe(item.id, {"project": project.name} | item.shown | item.columns)
        if item.known:
            for question, label in item.known.choices.items():
                votes.known_choices[question][item.id] = label
            if project.form.languages:
                votes.known_spans[LANGUAGE][item.id] = item.known.spans
