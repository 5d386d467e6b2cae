"""Turns a group of settings into a command's flags."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from itertools import pairwise
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from longtail.cli.help import GroupedHelp, heading_of
from longtail.settings.base import CommaSeparated, File, Settings

Command = Callable[..., None]
Out = Annotated[str, typer.Option("--out", metavar="DIR", help="The output folder, on disk or at an fsspec URL.")]
MoreExcluded = Annotated[list[str] | None, typer.Argument(metavar="", hidden=True)]


def with_excluded(settings: dict[str, Any], more: list[str] | None) -> dict[str, Any]:
    """`--exclude` takes several files, as a shell's pattern gives them. All but the first arrive as arguments."""
    if more and "exclude" not in settings:
        raise typer.BadParameter(f"Got an unexpected extra argument ({more[0]})")
    return settings | {"exclude": [*settings["exclude"], *more]} if more else settings


class ExcludesWhatFollows(GroupedHelp):
    """For a command that takes any number of files, and would take all but the first after `--exclude` for its own."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words, is_excluding = [], False
        for previous, word in pairwise(["", *args]):
            if word.startswith("-"):
                is_excluding = word.partition("=")[0] == "--exclude"
            elif is_excluding and previous != "--exclude":
                words.append("--exclude")
            words.append(word)
        return super().parse_args(ctx, words)


def with_settings(*groups: type[Settings]) -> Callable[[Command], Command]:
    """Give a command that takes `**settings` one flag for each setting, and `--config`.

    Only the flags that the user typed are passed on, as text: the settings class checks them.
    A list that is given twice adds up.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            given = {name: value for name, value in arguments.items() if value is not None or name not in flags}
            command(**given | {name: ",".join(given[name]) for name in lists & given.keys()})

        lists = {name for group in groups for name, field in group.model_fields.items() if _takes_commas(field)}
        flags = {name: _flag(name, group) for group in groups for name in group.model_fields}
        flags["config"] = Annotated[
            str | None, typer.Option(metavar="FILE.toml", help="Settings; flags override them.")
        ]
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)
            for name, flag in flags.items()
        ]
        run.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
        return run

    return decorate


def _flag(name: str, group: type[Settings]) -> Any:
    flag, field = name.replace("_", "-"), group.model_fields[name]
    default = ", ".join(field.default) if isinstance(field.default, tuple) else field.default
    default = ("on" if default else "off") if isinstance(default, bool) else default
    text = f"{field.description}" if default in (None, "") else f"{field.description} Default: {default}."
    option = partial(typer.Option, help=text, rich_help_panel=heading_of(name, group))
    if isinstance(field.json_schema_extra, dict) and (single := field.json_schema_extra.get("repeated_flag")):
        return Annotated[list[str] | None, option(f"--{single}", metavar="TEXT")]
    if _takes_commas(field):
        return Annotated[list[str] | None, option(f"--{flag}", metavar="A,B")]
    if field.annotation is bool:
        return Annotated[bool | None, option(f"--{flag}/--no-{flag}", show_default=False)]
    return Annotated[str | None, option(f"--{flag}", metavar=_metavar(field.annotation))]


def _takes_commas(field: FieldInfo) -> bool:
    return CommaSeparated in field.metadata


def _metavar(kind: Any) -> str:
    if choices := next((one for one in (kind, *get_args(kind)) if get_origin(one) is Literal), None):
        return "|".join(get_args(choices))
    if File in get_args(kind):
        return "PATH"
    return "N" if {int, float} & {kind, *get_args(kind)} else "TEXT"
