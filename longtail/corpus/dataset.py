"""A dataset on storage: its manifest, its one writer, and the rule that settings never mix."""

import fcntl
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from longtail.corpus.manifest import InputRecord, Manifest
from longtail.corpus.schemas import FORMAT_VERSION
from longtail.corpus.sources import Input
from longtail.errors import UsageError
from longtail.storage import files

MANIFEST = "manifest.json"
OUR_NAMES = ("documents", "removed", "README.md", "report.html")


def read_manifest(folder: str) -> Manifest:
    try:
        content = json.loads(files.read_bytes(f"{folder}/{MANIFEST}"))
        version = content["format_version"]
        manifest = Manifest(**content) if version <= FORMAT_VERSION else None
    except FileNotFoundError:
        raise UsageError(f"{folder} has no {MANIFEST}: give a folder that `longtail build` wrote.") from None
    except (ValueError, KeyError, TypeError):
        raise UsageError(
            f"{folder}/{MANIFEST} is not a Longtail manifest: restore it, or use another folder."
        ) from None
    if manifest is None:
        raise UsageError(f"{folder} is in format {version}, newer than this Longtail reads: upgrade Longtail.")
    return manifest


def write_manifest(folder: str, manifest: Manifest) -> None:
    files.write_bytes(f"{folder}/{MANIFEST}", manifest.model_dump_json(indent=1).encode())


def open_manifest(folder: str, settings: dict[str, Any]) -> Manifest:
    """The manifest to add to: the folder's own if it was built with the same settings, or a new one."""
    if not files.exists(f"{folder}/{MANIFEST}"):
        if taken := next((name for name in OUR_NAMES if files.exists(f"{folder}/{name}")), None):
            raise UsageError(f"{folder} holds a {taken} but no {MANIFEST}, so it is no dataset: choose another --out.")
        return Manifest(settings=settings)
    manifest = read_manifest(folder)
    for name, value in settings.items():
        if (manifest.batches or manifest.pending) and manifest.settings.get(name, value) != value:
            raise UsageError(
                f"{folder} was built with {name} = {json.dumps(manifest.settings[name])}, not {json.dumps(value)}: keep"
                f" that setting, or build into a new --out (`--work {folder}/_work` reuses the stages that still hold)."
            )
    return manifest.model_copy(update={"settings": settings})


def unread(inputs: Sequence[Input], manifest: Manifest) -> list[Input]:
    """The inputs that no batch has read, each once. A file that has changed under its name counts as new."""
    known: dict[str, list[Input | InputRecord]] = defaultdict(list)
    for batch in manifest.batches:
        for record in batch.inputs:
            known[record.source].append(record)
    fresh = []
    for entry in inputs:
        if not any(_agree(entry.size, old.size) and _agree(entry.sample, old.sample) for old in known[entry.source]):
            known[entry.source].append(entry)
            fresh.append(entry)
    return fresh


@contextmanager
def sole_writer(folder: str) -> Iterator[None]:
    """Refuse a second writer. The system frees the lock when its holder dies."""
    if files.is_url(folder):
        yield
        return
    try:
        os.makedirs(folder, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise UsageError(f"Cannot use {folder} as a folder ({error.strerror}): choose another --out.") from None
    handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"Another run is writing to {folder}: wait for it to end, or stop it.") from None
        yield
    finally:
        os.close(handle)


def _agree(first: object, second: object) -> bool:
    return first is None or second is None or first == second
