"""What an engine provides."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, runtime_checkable

Call = Callable[[], bytes]
ATTEMPTS = 3

# Each worker has one core: more threads in a library would only fight the other workers.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


class Engine(Protocol):
    def run(self, calls: Sequence[Call], gpu: bool) -> Iterator[tuple[int, bytes | Exception]]:
        """Yield each call's position and outcome as it ends. A call whose worker dies is tried again.

        With `gpu`, each worker gets a GPU of its own if the engine has any.
        """

    def close(self) -> None: ...


@runtime_checkable
class Shuffler(Protocol):
    """An engine with a shuffle of its own."""

    most_blocks: int  # bundles times partitions, which its driver has to track

    def shuffle(self, bundles: Sequence[list[str]], count: int, out: str) -> dict[int, str]:
        """Write each partition's rows, in the order of the files, to one file whose name starts with `out`."""
