"""Real clusters on loopback, and killed runs. They take minutes: set LONGTAIL_AT_SCALE=1 to run them.

They need the default encoder in the Hugging Face cache, and SeaweedFS's `weed` on the PATH.
"""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyarrow as pa
import pytest

import longtail
from longtail.corpus.sample import sample_warc
from longtail.engines import open_work
from longtail.settings.base import EngineSettings
from longtail.storage import files, locks
from tests.crawls import story_pages, write_warc
from tests.servers import Mirror, tables_of, use_s3, write_crawl
from tests.storage.test_locks import only_one_creates_the_lease

pytestmark = [
    pytest.mark.cluster,
    pytest.mark.skipif(not os.environ.get("LONGTAIL_AT_SCALE"), reason="LONGTAIL_AT_SCALE is not set"),
]
ROOT, CRAWL, MINE = Path(__file__).parents[2], "CC-MAIN-2026-04", "hsb_Latn:deu_Latn"
LONGTAIL = [sys.executable, "-m", "longtail"]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def server(port, *command):
    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    assert not is_up()
    process = subprocess.Popen(list(map(str, command)), start_new_session=True)
    try:
        wait_for(is_up)
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS is not installed")
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "testing")
    flags = ["-ip=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=64"]
    with server(8333, "weed", "server", "-s3", f"-dir={tmp_path}", *flags):
        yield use_s3(monkeypatch, 8333)


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mirror")
    names = write_crawl(folder, CRAWL, [story_pages(range(first, first + 60)) for first in range(0, 400, 50)])
    (folder / names[0]).write_bytes(sample_warc())
    return folder


@pytest.fixture(scope="module")
def clean(crawl, tmp_path_factory):
    longtail.build(CRAWL, out := tmp_path_factory.mktemp("clean"), mirror=crawl, workers=1, mine=MINE)
    assert tables_of(out)["pairs"]
    return tables_of(out)


@contextmanager
def two_ray_nodes(monkeypatch):
    import ray
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "object_store_memory": 100 << 20}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        second = cluster.add_node(**node, num_gpus=1)  # only announced, so that tasks have to ask for it
        cluster.wait_for_nodes()
        monkeypatch.setenv("RAY_ADDRESS", cluster.address)
        yield lambda: cluster.remove_node(second, allow_graceful=False)
    finally:
        ray.shutdown()
        cluster.shutdown()


@contextmanager
def two_spark_workers(folder):
    """Yields the command that submits a script. Each worker announces a GPU."""
    run, master = Path(sys.executable).with_name("spark-class"), "spark://127.0.0.1:7077"
    (gpus := folder / "gpus.sh").write_text("""#!/bin/sh\necho '{"name": "gpu", "addresses": ["7"]}'\n""")
    gpus.chmod(0o700)
    (options := folder / "worker.conf").write_text(
        f"spark.worker.resource.gpu.amount 1\nspark.worker.resource.gpu.discoveryScript {gpus}\n"
    )
    with ExitStack() as stack:
        stack.enter_context(server(7077, run, "org.apache.spark.deploy.master.Master", "-h", "127.0.0.1"))
        for port in (7101, 7102):
            flags = ["-h", "127.0.0.1", "-p", port, "-c", 1, "-d", folder / str(port), "--properties-file", options]
            stack.enter_context(server(port, run, "org.apache.spark.deploy.worker.Worker", *flags, master))
        submit = [run.with_name("spark-submit"), "--master", master, "--conf", "spark.executor.resource.gpu.amount=1"]
        yield [*submit, "--conf", f"spark.pyspark.python={sys.executable}", "--conf", "spark.driver.host=127.0.0.1"]


def build_command(mirror, out, *flags):
    return list(map(str, ["build", CRAWL, "--mirror", mirror, "--out", out, "--mine", MINE, *flags]))


def where(number: int, out: str) -> tuple[int, str | None]:
    time.sleep(1)
    return os.getpid(), os.environ.get("CUDA_VISIBLE_DEVICES")


def check_tasks_spread_and_get_gpus(engine, folder):
    with open_work(EngineSettings(engine=engine), folder) as work:
        assert len({process for process, _ in work.map("cores", where, range(20))}) >= 2
        assert all(device for _, device in work.map("gpus", where, range(2), gpu=True))
        paths = [files.write_table(f"{folder}/{n}.parquet", pa.table({"partition": [0, 1]})) for n in range(2)]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("longtail.engines.shuffle.BUNDLE_BYTES", 1)
            assert [len(files.read_table(group)) for group in work.shuffle("shuffle", paths, 2)] == [2, 2]


def test_the_store_lets_only_one_run_create_the_lease(bucket, monkeypatch):
    only_one_creates_the_lease(bucket, monkeypatch)


def test_the_local_engine_from_the_mirror_to_s3(crawl, clean, bucket):
    with Mirror(crawl) as mirror:
        mirror.faults = iter([503, "cut", None, 429, "cut"] * 3)
        run = subprocess.Popen([*LONGTAIL, *build_command(mirror.url, out := f"{bucket}/out")])
        wait_for(lambda: files.find(f"{out}/_work/scan"))
        assert subprocess.run([*LONGTAIL, *build_command(mirror.url, out)]).returncode == 2
        run.kill()
        run.wait()
        for lease in files.find(f"{out}/_lease"):  # as if it had run on another machine
            locks._sign_of_life(files.read_bytes(lease).split()[0].decode()).unlink()
        subprocess.run([*LONGTAIL, *build_command(mirror.url, out)], check=True)
    assert tables_of(out) == clean


def test_two_ray_nodes_and_the_death_of_one(crawl, clean, bucket, monkeypatch):
    with Mirror(crawl) as mirror, two_ray_nodes(monkeypatch) as kill_node, ThreadPoolExecutor(1) as thread:
        check_tasks_spread_and_get_gpus("ray", f"{bucket}/tasks")
        subprocess.run([*LONGTAIL, *build_command(mirror.url, f"{bucket}/out", "--engine", "ray")], check=True)
        assert tables_of(f"{bucket}/out") == clean

        command = [*LONGTAIL, *build_command(mirror.url, out := f"{bucket}/bereft", "--engine", "ray")]
        run = thread.submit(subprocess.run, command, check=True)
        wait_for(lambda: files.find(f"{out}/_work/scan", ".done"))
        kill_node()
        assert len(files.find(f"{out}/_work/scan", ".done")) < 8
        run.result()
    assert tables_of(out) == clean


def test_spark_standalone_with_two_workers(crawl, clean, bucket, tmp_path):
    (script := tmp_path / "check.py").write_text(
        f"from tests.engines.test_at_scale import *\ncheck_tasks_spread_and_get_gpus('spark', '{bucket}/tasks')"
    )
    with Mirror(crawl) as mirror, two_spark_workers(tmp_path) as submit:
        subprocess.run([*submit, script], check=True)
        command = build_command(mirror.url, f"{bucket}/out", "--engine", "spark")
        subprocess.run([*submit, ROOT / "infra/spark_main.py", *command], check=True)
    assert tables_of(f"{bucket}/out") == clean


def test_twenty_kills(crawl, tmp_path):
    """Each run is killed after a random number of new files, so that the kills fall into every step of a refresh."""
    first, chance = write_warc(tmp_path / "first.warc.gz", story_pages(range(40, 80))), random.Random(0)
    for out in (tmp_path / "clean", tmp_path / "killed"):
        longtail.build(first, out)
    longtail.build(CRAWL, tmp_path / "clean", mirror=crawl)
    kills, start = 0, shutil.copytree(out, tmp_path / "start")
    while kills < 20:
        known, enough = files_in(out), chance.randint(1, 24)
        run = subprocess.Popen([*LONGTAIL, "build", CRAWL, "--mirror", crawl, "--out", out], start_new_session=True)
        while run.poll() is None and len(files_in(out) - known) < enough:
            time.sleep(0.002)
        if run.poll() is None:
            (os.killpg if kills % 2 else os.kill)(run.pid, signal.SIGKILL)  # with its workers, or the driver alone
            kills += 1
        if run.wait() == 0:
            assert tables_of(out) == tables_of(tmp_path / "clean")
            shutil.copytree(start, out := tmp_path / f"killed again after {kills}")
        assert tables_of(out)["documents"]  # no file is half written
    longtail.build(CRAWL, out, mirror=crawl)
    assert tables_of(out) == tables_of(tmp_path / "clean")
    assert not list(out.rglob(".*"))


def files_in(folder):
    return {(parent, name) for parent, _, names in os.walk(folder) for name in names}
