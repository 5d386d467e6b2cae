"""A round of annotation on disk: a folder for each project, which is one language or pair.

PROJECT/config.xml, tasks.json, exam.json   for Label Studio
PROJECT/guidelines.html                     to edit
PROJECT/project.json                        the form, the items' columns and the controls' answers: not to share
PROJECT/votes/                              exports and tables of votes
"""

import re
from typing import Any, Literal

import xxhash
from pydantic import BaseModel, ValidationError

from longtail.annotation.forms import Form
from longtail.errors import UsageError
from longtail.fingerprints import digest
from longtail.spans import Span
from longtail.storage import files

PROJECT, CONFIG, GUIDELINES, TASKS, EXAM, VOTES = (
    "project.json", "config.xml", "guidelines.html", "tasks.json", "exam.json", "votes",
)  # fmt: skip


class Answer(BaseModel):
    choices: dict[str, str] = {}  # by question
    spans: list[Span] = []


class Item(BaseModel):
    id: str
    shown: dict[str, str]
    columns: dict[str, Any] = {}
    before: list[str] = []  # a line's context, as far as the line model reads
    after: list[str] = []
    guess: Answer = Answer()
    known: Answer | None = None  # a control's
    exam: bool = False

    @property
    def url(self) -> str | None:
        return str(self.columns.get("url") or self.columns.get("source_url") or "") or None


class Project(BaseModel):
    format_version: Literal[1] = 1
    name: str
    form: Form
    overlap: int
    for_testing: bool  # items that were picked for being uncertain measure nothing
    items: list[Item]

    def mark(self, part: str) -> str:
        """What the title of the exam or the tasks ends with on a server, so that a rerun finds them."""
        items = [(item.id, item.exam, item.known) for item in self.items]
        return "#" + digest(part, self.form, self.overlap, items)[:8]


def item_id(project: str, task: str, shown: dict[str, str]) -> str:
    """The same in every round, and no hint of whether an item is a control. No spreadsheet takes it for a number."""
    return "i" + xxhash.xxh3_64_hexdigest("\0".join([project, task, *shown.values()]).encode(errors="replace"))


def safe_name(name: str) -> str:
    """A language or a model as a file's name."""
    return re.sub(r"[^\w-]", "_", name)[:100]


def read_round(folder: str) -> dict[str, Project]:
    """The projects of a round, or a single one, by folder."""
    paths = files.find(folder, f"/{PROJECT}")
    if not paths:
        raise UsageError(f"{folder} holds no {PROJECT}: give a folder that `longtail annotate sample` wrote.")
    projects = {}
    for path in paths:
        try:
            projects[path.removesuffix(f"/{PROJECT}")] = Project.model_validate_json(files.read_bytes(path))
        except ValidationError:
            raise UsageError(f"{path} is damaged, or from a newer Longtail: restore it, or upgrade.") from None
    return projects
