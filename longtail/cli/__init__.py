"""The command line: parses, calls a job, prints. Nothing heavy is imported before a command runs."""

import logging
import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from longtail.errors import LongtailError

# Each of these modules has a `commands = typer.Typer()`.
TOPICS = ("corpus", "language", "quality", "mining", "consumers", "annotation", "training", "operations")


def make_app() -> typer.Typer:
    app = typer.Typer(
        help="Clean text and parallel sentences for low-resource languages, from web crawls.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for topic in TOPICS:
        if find_spec(f"longtail.cli.{topic}"):
            app.add_typer(import_module(f"longtail.cli.{topic}").commands)
    return app


def main() -> None:
    log = logging.getLogger("longtail")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        make_app()(prog_name="longtail")
    except LongtailError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        print(f"Error: {error}; mend that and run the same command again.", file=sys.stderr)
        sys.exit(1)
