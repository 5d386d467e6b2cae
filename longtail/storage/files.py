"""Whole files and Parquet tables. A path is a string: absolute on disk, or an fsspec URL."""

import io
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import BinaryIO, cast

import pyarrow as pa
import pyarrow.parquet as pq
from fsspec import AbstractFileSystem
from fsspec.core import url_to_fs

from longtail.errors import UsageError
from longtail.settings.base import Location


def is_url(path: str) -> bool:
    return "://" in path


def is_web(path: str) -> bool:
    return path.startswith(("http://", "https://"))


def locate(path: Location) -> str:
    """The form of a user's path that means the same in every worker."""
    path = os.fspath(path).removeprefix("file://")
    return path.rstrip("/") if is_url(path) else os.path.abspath(os.path.expanduser(path))


def filesystem(path: str) -> AbstractFileSystem:
    try:
        return url_to_fs(path, use_listings_cache=False)[0]
    except (ImportError, ValueError) as error:
        raise UsageError(f"Cannot open {path}: {str(error).rstrip('.')}.") from None


def exists(path: str) -> bool:
    return filesystem(path).exists(path)


def find(folder: str, suffix: str = "") -> dict[str, int]:
    """The size of every file under `folder`, by path, sorted. Hidden files and unfinished writes are left out."""
    store = filesystem(folder)
    root = store._strip_protocol(folder)
    found = {name[len(root) :]: entry["size"] for name, entry in store.find(root, detail=True).items()}
    return {folder + name: found[name] for name in sorted(found) if name.endswith(suffix) and "/." not in name}


def size(path: str) -> int | None:
    """None if a web server doesn't say."""
    if not is_web(path):
        return filesystem(path).size(path)
    from longtail.storage.http import Download

    with Download(path) as download:
        return download.size()


def sizes(paths: Sequence[str]) -> list[int]:
    return filesystem(paths[0]).sizes(list(paths)) if paths else []


def remove(path: str) -> None:
    if exists(path):
        filesystem(path).rm(path, recursive=True)


def open_bytes(path: str) -> BinaryIO:
    if is_web(path):
        from longtail.storage.http import Download

        return io.BufferedReader(Download(path), 1 << 16)
    return filesystem(path).open(path) if is_url(path) else open(path, "rb")


def read_bytes(path: str) -> bytes:
    with open_bytes(path) as file:
        return file.read()


def write_bytes(path: str, content: bytes) -> None:
    with put(path) as file:
        file.write(content)


@contextmanager
def put(path: str) -> Iterator[BinaryIO]:
    """Write a file that appears whole or not at all."""
    if is_url(path):
        with NamedTemporaryFile() as staged:  # an object store shows an upload only once it is complete
            yield cast(BinaryIO, staged)
            staged.flush()
            filesystem(path).put_file(staged.name, path)
        return
    draft = Path(path).with_name(f".{uuid.uuid4().hex}.draft")
    draft.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def open_parquet(path: str) -> Iterator[pq.ParquetFile]:
    with open_bytes(path) if is_url(path) else pa.OSFile(path) as file:
        yield pq.ParquetFile(file)


@contextmanager
def parquet_writer(path: str, schema: pa.Schema) -> Iterator[pq.ParquetWriter]:
    with put(path) as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        yield writer


def write_table(path: str, table: pa.Table, row_group_size: int | None = None) -> str:
    with parquet_writer(path, table.schema) as writer:
        writer.write_table(table, row_group_size)
    return path


def read_table(paths: Iterable[str], columns: Sequence[str] | None = None) -> pa.Table:
    """One or more Parquet files as one table."""
    tables = []
    for path in paths:
        with open_parquet(path) as file:
            tables.append(file.read(columns))
    return pa.concat_tables(tables)


def stream_tables(paths: Iterable[str], columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
    """Parquet files, a row group at a time."""
    for path in paths:
        with open_parquet(path) as file:
            for group in range(file.num_row_groups):
                yield file.read_row_group(group, columns)
