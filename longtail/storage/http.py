"""Downloads that wait out throttling and continue from their last byte."""

import io
import random
import time
from functools import cache
from typing import Any

import requests
import urllib3

from longtail import __version__
from longtail.storage.pace import pace

FIRST_WAIT, LONGEST_WAIT = 1.0, 60.0
THROTTLED, BROKEN = (429, 503), (408, 500, 502, 504)
MOST_THROTTLED_WAITS = 11  # in a row; about seven minutes. Common Crawl answers 503 to mean "slow down"
MOST_OTHER_WAITS = 4  # about twenty seconds
STALL_SECONDS = 30
NETWORK_ERRORS = (requests.ConnectionError, requests.Timeout, urllib3.exceptions.HTTPError)


class _Setback(Exception):
    """A failure that a later request may not meet."""

    def __init__(self, cause: str, most_waits: int, asked_wait: str = "") -> None:
        super().__init__(cause)
        self.most_waits, self.asked_wait = most_waits, int(asked_wait) if asked_wait.isdecimal() else 0


class Download(io.RawIOBase):
    """A URL as a seekable file. Reading straight through takes one request, which asks for no byte past `stop`.

    Errors never hold the URL, since it may hold credentials. `TimeoutError` means that waiting did not help.
    """

    def __init__(self, url: str, start: int = 0, stop: int | None = None) -> None:
        self._url, self._position, self._stop = url, start, stop
        self._size: int | None = None
        self._version: str | None = None
        self._response: requests.Response | None = None

    def size(self) -> int | None:
        if self._size is None and self._response is None:
            self._read(0)
        return self._size

    def readinto(self, buffer: Any) -> int:
        content = self._read(len(buffer) if self._stop is None else min(len(buffer), self._stop - self._position))
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = 0 if whence == io.SEEK_SET else self._position if whence == io.SEEK_CUR else self.size() or 0
        if origin + offset != self._position:
            self._disconnect()
            self._position = origin + offset
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        self._disconnect()
        super().close()

    def _read(self, count: int) -> bytes:
        """Any byte that arrives starts the waits afresh, so a long download survives any number of cuts."""
        waits, is_confirming = 0, False
        while not self._is_at_end():
            try:
                content = (answer := self._connection().raw).read1(count)
                if count and not (content or answer.chunked or is_confirming) and self._size is None:
                    is_confirming = True  # with no length, a cut looks like the end: ask for what follows
                    self._disconnect()
                    continue
                if content or not count or self._size is None or self._is_at_end():
                    return content
                setback = _Setback("the answer ended early", MOST_OTHER_WAITS)
            except _Setback as met:
                setback = met
            except requests.exceptions.SSLError:
                raise PermissionError("the server's TLS certificate or handshake is not valid") from None
            except NETWORK_ERRORS as error:
                setback = _Setback(f"the connection failed with {type(error).__name__}", MOST_OTHER_WAITS)
            except requests.RequestException as error:
                raise PermissionError(f"the request failed with {type(error).__name__}") from None
            self._disconnect()
            if waits >= setback.most_waits:
                raise TimeoutError(f"{setback} at byte {self._position}, {waits + 1} times in a row")
            wait = min(max(FIRST_WAIT * 2**waits, setback.asked_wait), LONGEST_WAIT)
            time.sleep(wait * random.uniform(1, 1.5))
            waits += 1
        return b""

    def _is_at_end(self) -> bool:
        return any(end is not None and self._position >= end for end in (self._size, self._stop))

    def _connection(self) -> requests.Response:
        if self._response is not None:
            return self._response
        last = "" if self._stop is None else self._stop - 1
        headers = {"Range": f"bytes={self._position}-{last}"} if self._position or self._stop else {}
        # Each request starts from the first URL again, because a redirect's target may have expired.
        response = self._response = _session().get(self._url, headers=headers, stream=True, timeout=STALL_SECONDS)
        status = response.status_code
        if status == 416:
            self._check_same_file(self._position, None)
            return response
        _check_status(response)
        span, _, size = response.headers.get("Content-Range" if status == 206 else "Content-Length", "").rpartition("/")
        self._check_same_file(int(size) if size.isdecimal() else None, response.headers.get("ETag"))
        if status == 206 and not span.startswith(f"bytes {self._position}-"):
            raise OSError("the server sent another range than it was asked for")
        unwanted = 0 if status == 206 else self._position  # some servers ignore ranges
        while unwanted and (skipped := response.raw.read(min(unwanted, 1 << 20))):
            unwanted -= len(skipped)
        return response

    def _check_same_file(self, size: int | None, version: str | None) -> None:
        if any(old and new is not None and old != new for old, new in ((self._size, size), (self._version, version))):
            self._disconnect()
            raise OSError("the file changed on the server while it was being read")
        self._size, self._version = self._size if size is None else size, version or self._version

    def _disconnect(self) -> None:
        if self._response is not None:
            self._response.close()
        self._response = None


class Ranges(io.RawIOBase):
    """A URL as a file for scattered reads: each is one paced request for just those bytes."""

    def __init__(self, url: str) -> None:
        self._url, self._position = url, 0
        self._size: int | None = None

    def read(self, size: int = -1) -> bytes:
        pace.wait()
        with Download(self._url, self._position, self._position + size if size >= 0 else None) as download:
            content = io.BufferedReader(download, 1 << 20).read(size)
        self._position += len(content)
        return content

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END and self._size is None:
            pace.wait()
            with Download(self._url, stop=1) as download:
                self._size = download.size()
        self._position = offset + (0, self._position, self._size or 0)[whence]
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


def _check_status(response: requests.Response) -> None:
    status = response.status_code
    cause = f"the server answered {status} {response.reason}"
    if status in THROTTLED + BROKEN:
        most_waits = MOST_THROTTLED_WAITS if status in THROTTLED else MOST_OTHER_WAITS
        raise _Setback(cause, most_waits, response.headers.get("Retry-After", ""))
    if status not in (200, 206):
        raise (FileNotFoundError if status in (404, 410) else PermissionError)(cause)


class _Session(requests.Session):
    """The library already keeps credentials from a host that it is redirected to."""

    def get_redirect_target(self, resp: requests.Response) -> str | None:
        target = super().get_redirect_target(resp)
        if target and resp.url.startswith("https:") and target.lower().startswith("http:"):
            raise PermissionError("the server redirects from https to plain http")
        return target


@cache
def _session() -> requests.Session:
    session = _Session()
    session.headers.update({"User-Agent": f"longtail/{__version__}", "Accept-Encoding": "identity"})
    return session
