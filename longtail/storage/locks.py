"""One writer for a folder: a file lock on disk, and a lease on an object store."""

import _thread
import fcntl
import logging
import os
import signal
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from longtail.errors import UsageError, WorkLeft
from longtail.storage import files

LOCK, LEASES = ".lock", "_lease"
RENEW_SECONDS, LAPSE_SECONDS = 3.0, 30.0

log = logging.getLogger(__name__)
_held: dict[str, "_Lease"] = {}


@contextmanager
def lock(folder: str) -> Iterator[None]:
    """Refuse a second writer. A holder that has died blocks nobody."""
    if files.is_url(folder):
        with _leased(folder):
            yield
        return
    try:
        os.makedirs(folder, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise UsageError(f"Cannot use {folder} as a folder ({error.strerror}): choose another --out.") from None
    with _locked(Path(folder, LOCK), folder):
        yield


def confirm(folder: str) -> None:
    """Call before a write that must not come from a run whose lease was taken over while it was stalled."""
    if (lease := _held.get(folder)) and not lease.is_ours():
        raise _lost(folder)


@contextmanager
def _locked(path: Path, folder: str) -> Iterator[None]:
    """A file and not the folder itself, because NFS shares only the locks of files that are open for writing."""
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.path.samestat(os.fstat(file.fileno()), path.stat()):
                raise BlockingIOError  # its holder removed this file, and another run has made the next
        except (BlockingIOError, FileNotFoundError):
            raise _taken(folder) from None
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


@contextmanager
def _leased(folder: str) -> Iterator[None]:
    lease, ended, lost = _Lease(folder), threading.Event(), threading.Event()

    def keep() -> None:
        while not ended.wait(RENEW_SECONDS):
            with suppress(Exception):  # the store is out of reach; the next beat tells whether the lease is still ours
                if not lease.renew():
                    lost.set()
                    return _thread.interrupt_main()
        return None

    with _locked(_sign_of_life(lease.holder), folder), _interruptible(lost):
        with files.first_contact(folder):
            lease.acquire()
        _held[folder], keeper = lease, threading.Thread(target=keep, daemon=True)
        keeper.start()
        try:
            yield
        except KeyboardInterrupt:
            if not lost.is_set():
                raise
            raise _lost(folder) from None
        except Exception as error:
            if not type(error).__module__.startswith(("botocore", "aiobotocore")):  # theirs are no OSErrors
                raise
            raise WorkLeft(f"Lost contact with {folder} ({type(error).__name__}): rerun when it is back.") from error
        finally:
            ended.set()
            keeper.join()
            del _held[folder]
            with suppress(Exception):  # out of reach, the lease lapses by itself
                lease.release()


@contextmanager
def _interruptible(lost: threading.Event) -> Iterator[None]:
    """A script's background job ignores interrupts. It must still take the one that says that its lease is lost."""

    def interrupt(*_: object) -> None:
        if lost.is_set():
            raise KeyboardInterrupt

    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        yield
        return
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


class _Lease:
    """A numbered object that its holder keeps rewriting. Only one run can create the next number."""

    def __init__(self, folder: str) -> None:
        self.holder = uuid.uuid4().hex
        self._folder, self._store = folder, files.filesystem(folder)
        self._path, self._beats = "", 0

    def acquire(self) -> None:
        lapsed = self._read()
        if lapsed and not all(map(self._died_here, lapsed.values())):
            # Watching for a beat needs no clock that two machines agree on.
            log.info("%s has a lease: waiting up to %d s to see whether its run is alive.", self._folder, LAPSE_SECONDS)
            deadline = time.monotonic() + LAPSE_SECONDS
            while time.monotonic() < deadline and (now := self._read()):
                if now != lapsed:
                    raise _taken(self._folder)
                time.sleep(RENEW_SECONDS / 3)
        number = max((int(path.rpartition("/")[2]) for path in lapsed), default=0) + 1
        self._path = f"{self._folder}/{LEASES}/{number}"
        try:
            self._store.pipe_file(self._path, self._content(), mode="create")
        except OSError as error:  # only for AWS's wording of the refusal is it a FileExistsError
            if isinstance(error, FileExistsError) or files.exists(self._path):
                raise _taken(self._folder) from None
            raise
        for path, content in self._read().items():
            if lapsed.get(path) == content:
                files.remove(path)
        if not self.is_ours():
            self.release()
            raise _taken(self._folder)

    def is_ours(self) -> bool:
        return [_holder_of(content) for content in self._read().values()] == [self.holder]

    def renew(self) -> bool:
        if is_ours := self.is_ours():
            self._beats += 1
            self._store.pipe_file(self._path, self._content())
        return is_ours

    def release(self) -> None:
        if _holder_of(self._read().get(self._path, b"")) == self.holder:
            self._store.rm_file(self._path)

    def _content(self) -> bytes:
        return f"{self.holder} {self._beats}".encode()

    def _read(self) -> dict[str, bytes]:
        leases = {}
        for path in files.find(f"{self._folder}/{LEASES}"):
            if path.rpartition("/")[2].isdecimal():
                with suppress(FileNotFoundError):
                    leases[path] = files.read_bytes(path)
        return leases

    def _died_here(self, content: bytes) -> bool:
        """Of a run on this machine, the system knows at once. One that is alive is refused."""
        holder = _holder_of(content)
        if not holder.isalnum() or not os.access(_sign_of_life(holder), os.W_OK):
            return False
        with _locked(_sign_of_life(holder), self._folder):
            return True


def _holder_of(content: bytes) -> str:
    return content.decode(errors="replace").partition(" ")[0]


def _sign_of_life(holder: str) -> Path:
    return Path(tempfile.gettempdir(), f"longtail-lease-{holder}")


def _taken(folder: str) -> UsageError:
    return UsageError(f"Another run is writing to {folder}: wait for it to end, or stop it.")


def _lost(folder: str) -> WorkLeft:
    return WorkLeft(f"Another run took over {folder} while this one was stalled: let it end, and then rerun.")
