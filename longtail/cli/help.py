"""`--help`, with a long list of flags grouped by purpose."""

from inspect import get_annotations
from typing import Any

import typer
from typer.core import TyperCommand

from longtail.settings.base import Settings

FEW_FLAGS = 9  # these need no headings
OTHERS = "Options"
MAIN_SETTINGS = ("languages", "mine", "blocklist", "review", "engine", "workers")  # first under their headings
# In the order shown. A setting goes by the class that defines it, or else by that class's module.
HEADINGS = {
    OTHERS: (),
    "What to read": ("sources",),
    "Languages": ("language", "QuotaSettings"),
    "Finding a page's text": ("extraction", "PrivacySettings"),
    "What to leave out": ("ScanSettings", "FilterSettings", "quality"),
    "What counts as a match": ("regex", "word", "ignore_case"),
    "Which rows": ("ReadSettings", "pairs", "host", "flag"),
    "What to draw": ("DrawSettings",),
    "What annotators are asked": ("FormSettings", "ControlSettings"),
    "Labels": ("LabelSettings",),
    "The model": ("LinearSettings", "EpochSettings", "TrainSettings"),
    "Translation": ("TargetSettings", "TranslatorSettings", "reverse_translator"),
    "The LLM": ("llm",),
    "Sentence pairs": ("mine", "mining"),
    "The sentence encoder": ("EncoderSettings",),
    "Where it runs": ("EngineSettings", "ThreadSettings", "BatchSettings", "work"),
}


def heading_of(name: str, group: type[Settings]) -> str:
    """A setting's own name comes first, for those that stand apart from their class."""
    owner = next(one for one in group.__mro__ if name in get_annotations(one))
    keys = (name, owner.__name__, owner.__module__.rpartition(".")[2])
    return next((heading for key in keys for heading, members in HEADINGS.items() if key in members), OTHERS)


class GroupedHelp(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        if len(self.params) <= FEW_FLAGS:
            super().format_options(ctx, formatter)
            return
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in ("Arguments", *HEADINGS)}
        for parameter in sorted(self.get_params(ctx), key=lambda one: one.name not in MAIN_SETTINGS):
            is_argument = parameter.param_type_name == "argument"
            heading = "Arguments" if is_argument else getattr(parameter, "rich_help_panel", None) or OTHERS
            sections[heading] += filter(None, [parameter.get_help_record(ctx)])
        for heading in filter(sections.get, sections):
            with formatter.section(heading):
                formatter.write_dl(sections[heading], col_max=26)


def set_up_help(app: typer.Typer) -> None:
    """Also keeps the list of commands from cutting their descriptions short."""
    for command in app.registered_commands:
        command.cls = GroupedHelp if command.cls is TyperCommand else command.cls
        command.short_help = (command.callback.__doc__ or "").partition("\n")[0]
    for group in app.registered_groups:
        if group.typer_instance:
            group.short_help = group.typer_instance.info.help
            set_up_help(group.typer_instance)
