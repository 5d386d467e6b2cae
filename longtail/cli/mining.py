"""`longtail mine`, `embed` and `pairs`."""

from typing import Annotated, Any

import typer

import longtail
from longtail.cli.options import Out, with_settings
from longtail.settings.mining import EmbedSettings, MineSettings

commands = typer.Typer()

_SIDE = "A text file, a .tsv of id<TAB>sentence, Parquet, or a documents/<label> folder."
Source = Annotated[str, typer.Argument(metavar="SOURCE", help=_SIDE)]
Target = Annotated[str, typer.Argument(metavar="TARGET", help="The other language, in any of those forms.")]


@commands.command()
@with_settings(MineSettings)
def mine(source: Source, target: Target, out: Out, **settings: Any) -> None:
    """Find the sentences that translate each other."""
    summary = longtail.mine(source, target, out, **settings)
    print(f"Mined {summary.pairs:,} pairs into {out}/pairs/{summary.source}-{summary.target}", *summary.notes, sep="\n")


@commands.command()
@with_settings(EmbedSettings)
def embed(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A sentence a line; - is standard input.")],
    out: Annotated[str, typer.Option("--out", metavar="VECTORS.npy", help="A float32 matrix, a row for each line.")],
    **settings: Any,
) -> None:
    """Write one unit vector for each line."""
    print(f"Wrote {longtail.embed(file, out, **settings):,} vectors to {out}")
