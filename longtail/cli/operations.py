"""The commands that keep a dataset and its machines in order."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

import longtail
from longtail.cli.options import with_settings
from longtail.settings.base import EngineSettings
from longtail.settings.build import PrepareSettings

if TYPE_CHECKING:
    from longtail.dataset.estimates import Estimate

commands = typer.Typer()


@commands.command()
def status(dataset: Annotated[str, typer.Argument(metavar="DIR")]) -> None:
    """Show a run's progress, failures and slowest steps, from any machine."""
    from longtail.cli.status import show_published, show_run

    found = longtail.status(dataset)
    if found.manifest:
        show_published(found.manifest)
    if found.run:
        show_run(found.run)


@commands.command()
@with_settings(EngineSettings)
def takedown(
    dataset: Annotated[str, typer.Argument(metavar="DIR")],
    targets: Annotated[
        list[str], typer.Argument(metavar="URL|DOMAIN|REVIEW.csv...", help="A domain includes its subdomains.")
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what would go.")] = False,
    **settings: Any,
) -> None:
    """Remove pages from a dataset, and keep them out of its refreshes.

    \b
    A site and a page, or the hosts that a review from the report rejects:
      longtail takedown dataset example.org https://other.example/page
      longtail takedown dataset host-review.csv --dry-run
    """
    gone = longtail.takedown(dataset, targets, dry_run, **settings)
    counts = f"{gone.pages.total():,} pages, {gone.passages.total():,} passages and {gone.pairs:,} pairs"
    print(f"Would take down {counts}" if dry_run else f"Took down {counts}; refreshes will leave these addresses out")
    if gone.unmatched:
        print("No document is at these addresses; check their spelling:", *gone.unmatched, sep="\n  ")


@commands.command()
@with_settings(PrepareSettings)
def prepare(**settings: Any) -> None:
    """Fetch models and compile kernels, for nodes with no internet."""
    for name, version in longtail.prepare(**settings).items():
        print(f"{name}\t{version}")


def show_estimate(estimate: "Estimate") -> None:
    from loky import cpu_count
    from rich.filesize import decimal

    if not estimate.files:
        print("The sample found nothing new to read.")
        return
    lines = {
        "Input": f"{decimal(estimate.input_bytes)}, {estimate.pages:,} pages",
        "Compute": f"{estimate.core_hours:,.{1 if estimate.core_hours >= 1 else 4}f} core-hours, without mining",
        "Work files": f"{decimal(estimate.work_bytes)} at their peak",
        "Output": f"{decimal(estimate.output_bytes)}, {estimate.documents:,} documents, less later duplicates",
    }
    if estimate.download_hours:
        lines["Download"] = f"{estimate.download_hours:,.1f} hours, at the speed of the sample's one connection"
    if estimate.range_requests:
        lines["Requests"] = f"{estimate.range_requests:,}, which take {estimate.range_hours:,.1f} hours at --range-rate"
    print(f"Estimated from a sample of {estimate.sampled_pages:,} pages; nothing was written")
    print(*(f"  {name:<12}{line}" for name, line in lines.items()), sep="\n")
    if whole := estimate.whole_read:
        cores = cpu_count()  # the local engine's workers: a container may have fewer cores than its host
        print(f"\n  {'':<12}{'Download':>12}{'Requests':>14}{f'Hours on {cores} cores':>22}")
        for name, way in (("Scouting", estimate), ("Whole read", whole)):
            requests = way.files + way.range_requests
            print(f"  {name:<12}{decimal(way.input_bytes):>12}{requests:>14,}{way.hours(cores):>22,.1f}")
    if not estimate.documents:
        print("The sample held no wanted document, so the output is too rare to estimate.")
