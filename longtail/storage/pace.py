"""Spaces out a process's range requests to web servers."""

import random
import time


class Pace:
    def __init__(self) -> None:
        self.seconds_between = 0.0
        self._last: float | None = None

    def wait(self) -> None:
        if self._last is None:  # or all of a cluster's workers would ask at the same moment
            self._last = time.monotonic() - random.random() * self.seconds_between
        time.sleep(max(self._last + self.seconds_between - time.monotonic(), 0))
        self._last = time.monotonic()


pace = Pace()
