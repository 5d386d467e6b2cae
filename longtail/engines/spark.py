"""Spark: the master that `spark-submit` names, the caller's session, or a local instance."""

import gc
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from queue import SimpleQueue
from typing import Any

from py4j.protocol import Py4JError
from pyspark import AccumulatorParam, SparkConf, SparkContext, TaskContext
from pyspark.resource import ResourceProfileBuilder, TaskResourceRequests

from longtail.engines import shuffle
from longtail.engines.base import ATTEMPTS, ONE_THREAD, Call
from longtail.engines.worker import serve
from longtail.errors import UsageError, WorkLeft

LOCAL_MASTER = re.compile(r"local(?:\[(\*|\d+)(?:,\s*\d+)?\])?")
LIGHT_JVM = "-XX:TieredStopAtLevel=1"  # it only hands out tasks, so its optimising compiler would not pay
Outcome = tuple[int, bytes | Exception]


class SparkEngine:
    most_blocks = 10_000_000

    def __init__(self, workers: int | None) -> None:
        self._started_here = SparkContext._active_spark_context is None
        self._context = _start(workers) if self._started_here else SparkContext.getOrCreate()

    def slots(self) -> int:
        return self._context.defaultParallelism

    def run(self, calls: Sequence[Call], gpu: bool) -> Iterator[Outcome]:
        """One job, with a task for each call. An accumulator tells of each as it ends."""
        if not calls:
            return
        ended, group = self._context.accumulator(SimpleQueue(), _Arrivals()), uuid.uuid4().hex
        tasks = self._context.parallelize(list(enumerate(calls)), len(calls)).map(partial(_run_task, ended))
        if gpu and self._context.getConf().get("spark.executor.resource.gpu.amount"):
            wish = TaskResourceRequests().cpus(1).resource("gpu", 1)
            tasks = tasks.withResources(ResourceProfileBuilder().require(wish).build)

        def run_job() -> None:
            self._context.setJobGroup(group, "longtail", interruptOnCancel=True)
            tasks.collect()

        left = set(range(len(calls)))
        with ThreadPoolExecutor(1) as thread:
            job = thread.submit(run_job)
            job.add_done_callback(lambda _: ended.value.put(None))
            try:
                for position, outcome in iter(ended.value.get, None):
                    if position in left:  # a speculative copy may end too
                        left.remove(position)
                        yield position, outcome
            finally:
                if not job.done() and self._context._jsc:
                    self._context.cancelJobGroup(group)
        yield from ((position, _failure(job.exception())) for position in sorted(left))

    def shuffle(self, bundles: Sequence[list[str]], count: int, out: str) -> dict[int, str]:
        """Arrow batches go through Spark's shuffle, and our own code does the I/O, so S3 needs no Hadoop jars."""
        batches = self._context.parallelize(list(enumerate(bundles)), len(bundles)).flatMap(_read_batches)
        regrouped = batches.repartitionAndSortWithinPartitions(count, lambda key: key[0])
        try:
            return dict(regrouped.mapPartitions(partial(_write_batches, out)).collect())
        except Exception as error:
            raise WorkLeft(f"Spark's shuffle failed ({_failure(error)}): rerun to retry just that.") from error

    def close(self) -> None:
        if self._started_here:
            self._context.stop()


def _start(workers: int | None) -> SparkContext:
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise UsageError("Spark needs Java, and there is none: install Java 17 or later, or set JAVA_HOME.")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ.setdefault("SPARK_SUBMIT_OPTS", LIGHT_JVM)
    SparkContext._ensure_initialized()  # only the JVM knows the master of spark-submit or spark-defaults.conf
    conf = SparkConf().set("spark.ui.showConsoleProgress", "false").setExecutorEnv(pairs=list(ONE_THREAD.items()))
    if conf.get("spark.app.name", "pyspark-shell") == "pyspark-shell":
        conf.setAppName("longtail")
    if conf.get("spark.master", "local").startswith(("local", "spark://")):  # TCP adds 40 ms to each task
        conf.setIfMissing("spark.python.unix.domain.socket.enabled", "true")
        conf.setIfMissing("spark.python.unix.domain.socket.dir", "/tmp")  # a socket's path must be short
    if local := LOCAL_MASTER.fullmatch(conf.get("spark.master", "local[*]")):
        conf.setMaster(f"local[{workers or local[1] or 1},{ATTEMPTS + 1}]")  # else a local task is never retried
        conf.setIfMissing("spark.ui.enabled", "false").setIfMissing("spark.driver.bindAddress", "127.0.0.1")
        conf.setIfMissing("spark.driver.host", "127.0.0.1")
    elif workers:
        conf.set("spark.cores.max", str(workers))
    try:
        return SparkContext(conf=conf.setIfMissing("spark.log.level", "WARN"))
    except Py4JError as error:
        raise UsageError(f"Spark did not start ({_failure(error)}): check its master and settings.") from None


class _Arrivals(AccumulatorParam):
    """A list in a task, and a queue in the driver."""

    def zero(self, value: Any) -> list[Outcome]:
        return []

    def addInPlace(self, total: Any, more: list[Outcome]) -> Any:
        for outcome in more:
            total.append(outcome) if isinstance(total, list) else total.put(outcome)
        return total


def _run_task(ended: Any, numbered: tuple[int, Call]) -> None:
    position, call = numbered
    task = TaskContext.get()
    if gpu := task.resources().get("gpu"):
        os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(gpu.addresses)
    # One more death would make Spark give up the whole job.
    is_hopeless = task.attemptNumber() >= ATTEMPTS
    ended.add([(position, ChildProcessError(f"its worker died {ATTEMPTS} times") if is_hopeless else serve(call))])
    _spare_from_collection(len(sys.modules))


@cache
def _spare_from_collection(modules: int) -> None:
    """Spark collects garbage after every task, which takes 50 ms if it has to look at all that was imported."""
    gc.collect()
    gc.freeze()


def _read_batches(numbered: tuple[int, list[str]]) -> Iterator[tuple[tuple[int, int, int], bytes]]:
    bundle, paths = numbered
    for place, (partition, table) in enumerate(shuffle.slices(paths, 1)):
        yield (partition, bundle, place), shuffle.pack([table])


def _write_batches(out: str, batches: Iterable[tuple[tuple[int, int, int], bytes]]) -> Iterable[tuple[int, str]]:
    return shuffle.write_groups(((key[0], shuffle.unpack(batch)) for key, batch in batches), out).items()


def _failure(error: BaseException | None) -> Exception:
    """Py4J's message is a Java stack trace, whose second line has the cause."""
    lines = str(error).splitlines()
    return RuntimeError(lines[len(lines) > 1].lstrip(": ")[:300] if lines else type(error).__name__)
