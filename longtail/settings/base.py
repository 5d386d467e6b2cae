"""How settings are loaded, and those that every job shares."""

import difflib
import os
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from longtail.errors import UsageError

Group = TypeVar("Group", bound="Settings")
Location = str | os.PathLike[str]
Sources = Location | Sequence[Location]


def listed(sources: Sources) -> list[Location]:
    """One location or several, as a list."""
    return list(sources) if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]


def _split_commas(value: Any) -> Any:
    """A single number or path is a list of one."""
    return [name.strip() for name in value.split(",") if name.strip()] if isinstance(value, str) else listed(value)


def _path_as_text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def absolute_if_here(name: str) -> str:
    """A model's path, which a worker must find from any folder, or else its name on the hub."""
    path = os.path.expanduser(name)
    return os.path.abspath(path) if os.path.exists(path) else name


CommaSeparated = BeforeValidator(_split_commas)
Names = Annotated[tuple[str, ...], CommaSeparated]
File = Annotated[str, BeforeValidator(_path_as_text)]

# Fields that several groups have.
SEED = Field(default=0, ge=0, lt=2**63, description="Another seed draws another sample.")
ONLY_LANGUAGES = Field(default=(), description="Only these, such as hsb_Latn or de. Default: all.")


class Settings(BaseModel):
    """A group of settings. A field's description is its help text."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    @classmethod
    def load(cls, config: Location | None = None, **given: Any) -> Self:
        """Defaults, overridden by the TOML file `config`, overridden by `given`."""
        try:
            return cls(**(read_toml(config) if config else {}) | given)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0]) if problem["loc"] else "settings"
            if isinstance(cause := problem.get("ctx", {}).get("error"), UsageError):
                raise cause from None
            if problem["type"] != "extra_forbidden":
                reason = problem["msg"].removeprefix("Value error, ")
                raise UsageError(f"{name} cannot be {problem['input']!r}: {reason[0].lower()}{reason[1:]}.") from None
            close = difflib.get_close_matches(name, cls.model_fields, n=1)
            mend = f"did you mean {close[0]}?" if close else "see --help for the list."
            raise UsageError(f"This job has no setting named {name}: {mend}") from None

    def only(self, group: type[Group]) -> Group:
        """The part that one step depends on, so that other changes don't make it rerun."""
        return group(**{name: getattr(self, name) for name in group.model_fields})


class EngineSettings(Settings):
    """Where a job runs. These never change a result, so they are left out of manifests and task names."""

    engine: Literal["local", "ray", "spark"] = Field(default="local", exclude=True, description="Where the work runs.")
    workers: int | None = Field(
        default=None, ge=1, exclude=True, description="Tasks at a time. Default: one for each core."
    )


class ThreadSettings(Settings):
    """For a job that runs in one process."""

    workers: int | None = Field(default=None, ge=1, description="How many cores to use. Default: all.")


def read_toml(path: Location) -> dict[str, Any]:
    try:
        values = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read the settings in {path} ({error}): give a UTF-8 TOML file.") from None
    return {name.lower().replace("-", "_"): value for name, value in values.items()}
