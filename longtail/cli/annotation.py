"""`longtail annotate`: have speakers check a corpus in Label Studio, and count their votes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Annotated, Any

import typer

import longtail
from longtail.cli.options import Out, with_settings
from longtail.settings.annotation import (
    AggregateSettings,
    RoundSplitSettings,
    SampleSettings,
    ScoreSettings,
    ServerSettings,
)
from longtail.settings.llm import LlmSettings

commands = typer.Typer()
annotate = typer.Typer(no_args_is_help=True, help="Have speakers check text in Label Studio, and count their votes.")
commands.add_typer(annotate, name="annotate")

Source = Annotated[str, typer.Argument(help="A dataset's folder, or a table with `text` (or `source` and `target`).")]
Round = Annotated[str, typer.Argument(metavar="ROUND", help="The folder that `sample` wrote.")]
Votes = Annotated[
    list[str],
    typer.Argument(metavar="VOTES...", help="Rounds, Label Studio exports, or tables of item, worker and label."),
]
Labels = Annotated[str, typer.Option("--out", metavar="LABELS.csv", help="A .csv, .tsv or .jsonl file.")]
NEXT = {
    "language": "check {out}/review.csv and rerun; then: longtail language evaluate {out}/test.jsonl",
    "quality": "longtail quality train {out}",
}


@annotate.command()
@with_settings(SampleSettings)
def sample(source: Source, out: Out, **settings: Any) -> None:
    """Draw items, and write a Label Studio project for each language.

    \b
    Example:
      longtail annotate sample dataset --languages hsb --size 200 --out round
    """
    rows = [asdict(budget) for budget in longtail.annotate.sample(source, out, **settings)]
    sums = {name: sum(row[name] for row in rows) for name, value in rows[0].items() if isinstance(value, int | float)}
    _print_table([*rows, sums | {"project": "total", "hosts": None}], decimals=2)
    print(f"Edit each project's guidelines.html. Next: longtail annotate upload {out}")


@annotate.command()
@with_settings(ServerSettings)
def upload(folder: Round, **settings: Any) -> None:
    """Create a round's projects on your Label Studio server."""
    addresses = longtail.annotate.upload(folder, **settings)
    _print_table([{"project": name, "address": url} for name, url in addresses.items()])


@annotate.command()
@with_settings(ServerSettings)
def download(folder: Round, **settings: Any) -> None:
    """Export the annotations made so far into the round's folder."""
    counts = longtail.annotate.download(folder, **settings)
    _print_table([{"project": name, "annotations": count} for name, count in counts.items()])


@annotate.command()
@with_settings(LlmSettings)
def ask(folder: Round, **settings: Any) -> None:
    """Have an LLM act as one more annotator. Its votes are marked as a model's."""
    counts = longtail.annotate.ask(folder, **settings)
    _print_table([{"project": name, "answered": count} for name, count in counts.items()])


@annotate.command()
@with_settings(ScoreSettings)
def score(votes: Votes, **settings: Any) -> None:
    """Score each annotator, and measure agreement."""
    scores = longtail.annotate.score(votes, **settings)
    _print_table([asdict(annotator) for annotator in scores.annotators])
    rows = []
    for row in map(asdict, scores.agreement):
        labels = row.pop("label_alphas")
        rows += [row, *({"question": f"  {label}", "alpha": alpha} for label, alpha in labels.items())]
    print()
    _print_table(rows)


@annotate.command()
@with_settings(AggregateSettings)
def aggregate(votes: Votes, out: Labels, **settings: Any) -> None:
    """Give each item a label and a confidence."""
    rows = longtail.annotate.aggregate(votes, out, **settings)
    flagged_items = {(flag, row["item"]) for row in rows for flag in (row["flag"] or "").split()}
    flags = Counter(flag for flag, _ in flagged_items)
    flagged = "".join(f"; {count:,} flagged {flag}" for flag, count in sorted(flags.items()))
    print(f"Wrote the labels of {len({row['item'] for row in rows}):,} items to {out}{flagged}.")


@annotate.command()
@with_settings(RoundSplitSettings)
def split(votes: Votes, out: Out, **settings: Any) -> None:
    """Clean finished rounds into training and test parts that share no host."""
    parts = longtail.annotate.split(votes, out, **settings)
    languages = sorted(parts.train | parts.test)
    _print_table([{"language": name, "train": parts.train[name], "test": parts.test[name]} for name in languages])
    print(f"{parts.undecided:,} left out as undecided.")
    if parts.task in NEXT:
        print(f"Next: {NEXT[parts.task].format(out=out)}")


def _print_table(rows: Sequence[Mapping[str, Any]], decimals: int = 3) -> None:
    """Columns that hold nothing are left out. Names come from other people's files, so control codes are too."""

    def show(value: Any) -> str:
        text = "-" if value is None else f"{value:z.{decimals}f}" if isinstance(value, float) else str(value)
        return text if text.isprintable() else ascii(text)

    names = [
        name
        for name in (rows[0] if rows else ())
        if name == "alpha" or any(row.get(name) not in (None, "") for row in rows)
    ]
    columns = [[name.replace("_", " "), *(show(row.get(name, "")) for row in rows)] for name in names]
    widths = [max(map(len, column)) for column in columns]
    for cells in zip(*columns, strict=True):
        print("  ".join(cell.ljust(width) for cell, width in zip(cells, widths, strict=True)).rstrip())
