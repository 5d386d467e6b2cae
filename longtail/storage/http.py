"""Downloads that wait out throttling and continue from their last byte."""

import io
import time
from functools import cache
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter

from longtail import __version__

# Common Crawl answers 503 to mean "slow down": these waits grow from one second and add up to ten minutes.
THROTTLED = (429, 500, 502, 503, 504)
FIRST_WAIT, LONGEST_WAIT, MOST_WAITS = 1.0, 60.0, 15
MOST_FRUITLESS_CONNECTIONS = 4
TIMEOUT = 60


class _Patience(urllib3.Retry):
    def get_backoff_time(self) -> float:
        return max(FIRST_WAIT, super().get_backoff_time())  # the stock policy retries at once the first time


@cache
def _session() -> requests.Session:
    patience = _Patience(
        total=MOST_WAITS,
        connect=2,
        read=MOST_FRUITLESS_CONNECTIONS,
        status_forcelist=THROTTLED,
        backoff_factor=FIRST_WAIT,
        backoff_jitter=FIRST_WAIT,
        backoff_max=LONGEST_WAIT,
    )
    session = requests.Session()
    session.headers.update({"User-Agent": f"longtail/{__version__}", "Accept-Encoding": "identity"})
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=patience))
    return session


class Download(io.RawIOBase):
    """A URL as a seekable file. Reading straight through takes one request."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._position = 0
        self._size: int | None = None
        self._response: requests.Response | None = None

    def size(self) -> int | None:
        if self._size is None and self._response is None:
            self._connect()
        return self._size

    def readinto(self, buffer: Any) -> int:
        for attempt in range(MOST_FRUITLESS_CONNECTIONS):
            if self._size is not None and self._position >= self._size:
                return 0
            try:
                content = (self._response or self._connect()).raw.read1(len(buffer))
            except urllib3.exceptions.HTTPError:
                content = None
            if content or (content is not None and self._size is None):
                buffer[: len(content)] = content
                self._position += len(content)
                return len(content)
            self._disconnect()
            time.sleep(FIRST_WAIT * attempt)
        raise ConnectionError(f"the download keeps breaking off at byte {self._position}")

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (
            0 if whence == io.SEEK_SET else self._position if whence == io.SEEK_CUR else self.size() or 0
        )
        if position != self._position:
            self._disconnect()
            self._position = position
        return position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        self._disconnect()
        super().close()

    def _connect(self) -> requests.Response:
        headers = {"Range": f"bytes={self._position}-"} if self._position else {}
        response = _session().get(self._url, headers=headers, stream=True, timeout=TIMEOUT)
        if not response.ok:
            response.close()
            final = FileNotFoundError if response.status_code in (404, 410) else PermissionError
            raise final(f"the server answered {response.status_code} {response.reason}")
        partial = response.status_code == 206
        size = response.headers.get("Content-Range" if partial else "Content-Length", "").rpartition("/")[2]
        self._size = int(size) if size.isdecimal() else None
        unwanted = 0 if partial else self._position  # some servers ignore ranges
        while unwanted and (skipped := response.raw.read(min(unwanted, 1 << 20))):
            unwanted -= len(skipped)
        self._response = response
        return response

    def _disconnect(self) -> None:
        if self._response:
            self._response.close()
        self._response = None
