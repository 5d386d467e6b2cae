"""Counts votes: labels, annotators' scores and agreement."""

from dataclasses import dataclass
from typing import Any

from longtail.annotation.annotators import Annotator, failed_workers, score_annotators, set_aside
from longtail.annotation.figures import Agreement, measure_agreement
from longtail.annotation.labels import COLUMNS, label_rows
from longtail.annotation.reading import read_votes
from longtail.annotation.votes import Votes
from longtail.errors import UsageError
from longtail.settings.annotation import AggregateSettings, ScoreSettings, VoteSettings
from longtail.settings.base import Location, Sources, listed
from longtail.storage import files
from longtail.storage.sheets import write_sheet
from longtail.storage.userfiles import Row


@dataclass(frozen=True)
class Scores:
    annotators: list[Annotator]
    agreement: list[Agreement]


def aggregate(votes: Sources, out: Location | None = None, **settings: Any) -> list[Row]:
    """Each item's label and confidence, from tables of votes, Label Studio exports or rounds."""
    chosen = AggregateSettings.load(**settings)
    if out is not None and files.locate(out) in _locate(votes):
        raise UsageError(f"{out} holds the votes: choose another --out.")
    found = gather(votes, chosen)
    failed = failed_workers(found, chosen.pass_mark)
    set_aside(found, failed)
    rows = label_rows(found, chosen.method, failed)
    if out is not None:
        write_sheet(files.locate(out), rows, COLUMNS)
    return rows


def score(votes: Sources, **settings: Any) -> Scores:
    """How each annotator did, and how far they all agree."""
    chosen = ScoreSettings.load(**settings)
    found = gather(votes, chosen)
    return Scores(score_annotators(found, chosen.pass_mark), list(measure_agreement(found, chosen.scale)))


def gather(sources: Sources, settings: VoteSettings) -> Votes:
    controls = settings.controls and files.locate(settings.controls)
    return read_votes(_locate(sources), settings.questions, controls)


def _locate(sources: Sources) -> list[str]:
    paths = [files.locate(path) for path in listed(sources)]
    if not paths:
        raise UsageError("No votes were given: name a table, a Label Studio export or a round's folder.")
    return paths
