"""`longtail mine`, `embed` and `pairs`."""

from typing import Annotated, Any

import typer

import longtail
from longtail.cli.options import ExcludesWhatFollows, MoreExcluded, Out, with_excluded, with_settings
from longtail.settings.base import ThreadSettings
from longtail.settings.mining import (
    AdaptSettings,
    EmbedSettings,
    EncoderSettings,
    LexiconSettings,
    MineSettings,
    PairExportSettings,
    PairScoreSettings,
    PairSelectionSettings,
    TestSetSettings,
)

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


pairs = typer.Typer(no_args_is_help=True, help="Score, export and learn from sentence pairs.")
commands.add_typer(pairs, name="pairs")

Pairs = Annotated[str, typer.Argument(metavar="PAIRS", help="The folder that `mine` wrote, or one under its pairs/.")]
_ANY_PAIRS = "Mined pairs, or TSV, CSV, TMX, JSONL, Parquet, or the prefix of Moses text."
OutTable = Annotated[str, typer.Option("--out", metavar="FILE", help="FILE.tsv, .jsonl or .parquet.")]
OutFile = Annotated[str, typer.Option("--out", metavar="FILE.tsv")]


@pairs.command()
def evaluate(
    pairs: Pairs, gold: Annotated[str, typer.Argument(metavar="GOLD.tsv", help="Lines of source_id<TAB>target_id.")]
) -> None:
    """Score mined pairs against gold."""
    scores = longtail.pairs.evaluate(pairs, gold)
    print(f"precision {scores.precision:.3f}  recall {scores.recall:.3f}  F1 {scores.f1:.3f}")
    print(f"{scores.right:,} of {scores.found:,} pairs are among the {scores.gold:,} gold ones")


@pairs.command()
@with_settings(TestSetSettings)
def testset(
    parallel: Annotated[str, typer.Argument(metavar="PARALLEL.tsv", help="Lines of source<TAB>target.")],
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="Other sentences in the source language.")],
    target: Annotated[str, typer.Argument(metavar="TARGET", help="Other sentences in the target language.")],
    out: Out,
    **settings: Any,
) -> None:
    """Build a BUCC-style test set, by hiding translations in monolingual text."""
    count = longtail.pairs.testset(parallel, source, target, out, **settings)
    print(f"Hid {count:,} pairs in {out}/source.tsv and target.tsv; gold.tsv lists them")


@pairs.command()
@with_settings(PairScoreSettings)
def score(
    pairs: Annotated[list[str], typer.Argument(metavar="PAIRS", help=f"{_ANY_PAIRS} Moses text may be two files.")],
    out: OutTable,
    **settings: Any,
) -> None:
    """Give each pair a score, and each bad one a reason."""
    counts = longtail.pairs.score(pairs, out, **settings)
    print(f"Scored {counts.total():,} pairs into {out}; {counts.pop(None, 0):,} look like translations")
    for reason, count in counts.most_common():
        print(f"{count:>12,}  {reason}")


@pairs.command()
@with_settings(PairExportSettings)
def export(
    pairs: Annotated[str, typer.Argument(metavar="PAIRS", help=_ANY_PAIRS)],
    out: Annotated[
        str,
        typer.Option(
            "--out",
            metavar="FILE",
            help="FILE.tsv, .tmx, .jsonl or .parquet, or a prefix for Moses text. Add .gz to pack.",
        ),
    ],
    more_excluded: MoreExcluded = None,
    **settings: Any,
) -> None:
    """Write pairs for training, without test sets and in splits if you wish."""
    print(f"Exported {longtail.pairs.export(pairs, out, **with_excluded(settings, more_excluded)):,} pairs")


@pairs.command(cls=ExcludesWhatFollows)
@with_settings(PairSelectionSettings)
def join(
    pairs: Annotated[list[str], typer.Argument(metavar="PAIRS...", help="Sets of pairs that all have one language.")],
    out: OutTable,
    **settings: Any,
) -> None:
    """Join pairs that share a side into a table with a column for each language."""
    print(f"Wrote {longtail.pairs.join(pairs, out, **settings):,} rows to {out}")


@pairs.command()
@with_settings(LexiconSettings, ThreadSettings)
def lexicon(
    inputs: Annotated[list[str], typer.Argument(metavar="PAIRS | SOURCE.vec TARGET.vec")], out: OutFile, **settings: Any
) -> None:
    """Induce a bilingual word list from pairs, or from two files of word vectors."""
    print(f"Wrote {longtail.pairs.lexicon(inputs, out, **settings):,} word pairs to {out}")


@pairs.command()
@with_settings(EncoderSettings, ThreadSettings)
def align(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A text, a sentence a line.")],
    target: Annotated[str, typer.Argument(metavar="TARGET", help="Its translation.")],
    out: OutFile,
    **settings: Any,
) -> None:
    """Align the sentences of a text and its translation, in order."""
    print(f"Wrote {longtail.pairs.align(source, target, out, **settings):,} steps to {out}")


@pairs.command()
@with_settings(AdaptSettings, ThreadSettings)
def adapt(out: Out, **settings: Any) -> None:
    """Train the encoder further on pairs or monolingual text."""
    print(f"Use it with: longtail mine SOURCE TARGET --encoder {longtail.pairs.adapt(out, **settings)}")
