"""Writes docs/settings.md from the commands and the definitions of their settings.

python -m scripts.settings_page
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import typer

from longtail.cli import make_app
from longtail.cli.help import HEADINGS, MAIN_SETTINGS, OTHERS

PAGE = Path(__file__).parent.parent / "docs/settings.md"
MOST_IN_ONE_TABLE = 20
INTRODUCTION = """\
# Settings

<!-- Written by `python -m scripts.settings_page`. Edit the definitions in longtail/settings/, and run that again. -->

This page lists every command and its settings. A setting has one name, which you can give in three ways:

| Where | How |
|---|---|
| On the command line | `--min-letters 50` |
| In a TOML file that `--config` names | `min_letters = 50` |
| In Python | `longtail.build(..., min_letters=50)` |

Flags override the file. `A,B` means a list with commas, which in TOML and Python may also be a real list. Repeating
such a flag adds to the list. A switch such as `--mask` is turned off by `--no-mask`, or by `mask = false`. `--out` and
`--dry-run` can't be in the file."""


class Setting(NamedTuple):
    flag: str
    value: str
    default: str
    meaning: str

    @classmethod
    def of(cls, option: Any) -> "Setting":
        meaning, _, default = (option.help or "").partition(" Default: ")
        if option.multiple and option.opts[0] != f"--{option.name.replace('_', '-')}":
            meaning += f" In TOML and Python it is the list `{option.name}`."
        value = "" if option.is_flag else option.metavar or ""
        return cls(option.opts[0], value, default.removesuffix(".") or option.default or "", meaning)

    def row(self) -> str:
        usage = f"{self.flag} {self.value}".strip()
        cells = f"`{usage}`", as_markdown(self.default), as_markdown(self.meaning)
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def as_markdown(text: str) -> str:
    return re.sub(r"[<*]", r"\\\g<0>", text)


def link(name: str) -> str:
    return f"[{name}](#{name.replace(' ', '-')})"


def commands(group: Any, above: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{above}{name} ")
        else:
            yield above + name, command


def table(settings: list[Setting]) -> str:
    return "\n".join(["| Setting | Default | Meaning |", "|---|---|---|", *(setting.row() for setting in settings)])


def section(name: str, command: Any, first_listed: dict[Setting, str]) -> Iterator[str]:
    """A setting is described once, under the first command that has it."""
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    options = [one for one in command.params if one not in arguments and one.name != "config"]
    usage = [one.metavar or one.name.upper() for one in arguments if not getattr(one, "hidden", False)]
    usage += [f"{one.opts[0]} {one.metavar}" for one in options if one.required]
    yield f"## {name}"
    yield f"`{' '.join(['longtail', name, *usage])}`"
    yield as_markdown(command.help.partition("\n")[0])

    own, shared = defaultdict(list), defaultdict(list)
    for option in sorted((one for one in options if not one.required), key=lambda one: one.name not in MAIN_SETTINGS):
        setting = Setting.of(option)
        if (owner := first_listed.setdefault(setting, name)) == name:
            heading = option.rich_help_panel if len(options) > MOST_IN_ONE_TABLE else None
            own[heading or OTHERS].append(setting)
        else:
            shared[owner].append(f"`{setting.flag}`")
    for heading in filter(own.get, HEADINGS):
        if heading != OTHERS:
            yield f"### {heading}"
        yield table(own[heading])
    if shared:
        lists = (f"{', '.join(flags)} (see {link(owner)})" for owner, flags in shared.items())
        yield f"It {'also takes' if own else 'takes'} {'; '.join(lists)}."


def page() -> str:
    found = dict(commands(typer.main.get_command(make_app())))
    found = {"build": found["build"]} | found
    first_listed: dict[Setting, str] = {}
    blocks = [block for name, command in found.items() for block in section(name, command, first_listed)]
    return "\n\n".join([INTRODUCTION, f"Commands: {', '.join(map(link, found))}.", *blocks]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
