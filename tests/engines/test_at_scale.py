"""Real clusters whose nodes share no disk, and killed runs. They take minutes: set LONGTAIL_AT_SCALE=1 to run them.

The clusters need root, iproute2, SeaweedFS's `weed`, and a network namespace that has nothing but loopback.
Run one at a time: SeaweedFS keeps its sockets under fixed names in /tmp.
"""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import pytest

import longtail
from longtail.corpus.sample import sample_warc
from longtail.engines import open_work
from longtail.settings.base import EngineSettings
from longtail.storage import files
from tests.crawls import story_pages, write_warc
from tests.engines.nodes import BRIDGE, bridge, nodes
from tests.engines.scaled import scale_down
from tests.engines.test_clusters import span
from tests.servers import Mirror, tables_of, use_s3, wait_for, write_crawl
from tests.storage.test_locks import only_one_creates_the_lease
from tests.tiny_encoder import tiny_model

pytestmark = [
    pytest.mark.cluster,
    pytest.mark.skipif(not os.environ.get("LONGTAIL_AT_SCALE"), reason="LONGTAIL_AT_SCALE is not set"),
]
ROOT, BIN, CRAWL = Path(__file__).parents[2], Path(sys.executable).parent, "CC-MAIN-2026-04"
SCALED = ROOT / "tests/engines/scaled.py"
# A crawl's file that is not on disk counts as 1 GB, so the crawl is two batches.
SETTINGS = {"batch_gb": 3, "mine": "hsb_Latn:deu_Latn", "stage": f"{SCALED}:in_tiny_words"}


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mirror")
    names = write_crawl(folder, CRAWL, [story_pages(range(first, first + 15)) for first in range(0, 60, 10)])
    (folder / names[0]).write_bytes(sample_warc())
    return folder


@pytest.fixture(scope="module")
def clean(crawl, tmp_path_factory):
    out, settings = tmp_path_factory.mktemp("clean"), dict(SETTINGS)
    settings |= {"stages": settings.pop("stage"), "encoder": tiny_model(), "workers": 1}
    with pytest.MonkeyPatch.context() as patch, Mirror(crawl) as mirror:
        scale_down(patch)
        assert len(longtail.build(CRAWL, out, mirror=mirror.url, **settings).batches) == 2
    assert len(tables_of(out)["pairs"]) > 20
    return tables_of(out)


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    if not shutil.which("weed") or os.geteuid() or [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("This needs SeaweedFS, root, and a network namespace of its own")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "testing")
    flags = [f"-ip={BRIDGE}", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=64"]
    with bridge(), (tmp_path / "weed.log").open("w") as log:
        store = subprocess.Popen(["weed", "server", "-s3", f"-dir={tmp_path}", *flags], stdout=log, stderr=log)
        try:
            wait_for(lambda: listens(BRIDGE, 8333))
            yield use_s3(monkeypatch, 8333, BRIDGE)
        finally:
            store.kill()
            store.wait()


def listens(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def start_ray(head, workers):
    """Returns the command that runs a script as a driver."""
    python = [sys.executable, "-m", "tests.engines.on_node"]
    start = [*python, BIN / "ray", "start", "--object-store-memory", 100 << 20, "--memory", 1 << 30]
    assert head.start(*start, "--head", "--num-cpus", 0, "--include-dashboard", "false").wait() == 0
    for node in workers:  # together, they would time out on a busy machine
        assert node.start(*start, f"--address={head.address}:6379", "--num-cpus", 1).wait() == 0
    return ["env", f"RAY_ADDRESS={head.address}:6379", *python]


def start_spark(head, workers, *flags):
    master, deploy = f"spark://{head.address}:7077", "org.apache.spark.deploy"
    head.start(BIN / "spark-class", f"{deploy}.master.Master", "--host", head.address)
    wait_for(lambda: listens(head.address, 7077))
    for node in workers:
        node.start(
            BIN / "spark-class", f"{deploy}.worker.Worker", "-c", 1, "-p", 7078, "-d", "/tmp/work", *flags, master
        )
    wait_for(lambda: all(listens(node.address, 7078) for node in workers))
    return [BIN / "spark-submit", "--master", master, "--conf", f"spark.pyspark.python={sys.executable}"]


def test_the_store_lets_only_one_run_create_the_lease(bucket, monkeypatch):
    only_one_creates_the_lease(bucket, monkeypatch)


@pytest.mark.parametrize(("engine", "start"), [("ray", start_ray), ("spark", start_spark)])
def test_four_workers_that_lose_a_node_and_then_the_driver(engine, start, crawl, clean, bucket):
    files.filesystem(bucket).put(f"{crawl}/", f"{bucket}/mirror/", recursive=True)
    out, settings = f"{bucket}/out", SETTINGS | {"encoder": tiny_model(), "engine": engine}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]

    def has_begun(step):
        assert run.poll() is None
        return any(f"/{step}/" in path for path in files.find(f"{out}/_work"))

    def status():
        return workers[1].run(sys.executable, "-m", "longtail", "status", out)

    with nodes(5, installed=[ROOT, sys.prefix, tiny_model()]) as (head, *workers):
        command = [*start(head, workers), SCALED, "build", CRAWL, "--mirror", f"{bucket}/mirror", "--out", out, *flags]
        run = head.start(*command)
        wait_for(lambda: has_begun("list keys"), pause=2)
        workers[0].kill()
        assert "Last run: running" in status()
        wait_for(lambda: run.poll() is not None or longtail.status(out).manifest.batches, pause=2)
        wait_for(lambda: has_begun("filter"), pause=2)
        os.killpg(run.pid, signal.SIGKILL)
        assert len(longtail.status(out).manifest.batches) == 1
        wait_for(lambda: longtail.status(out).run.state == "killed", pause=2)
        assert "Last run: killed" in (seen := status()) and "in 1 batches" in seen
        before_the_kill = longtail.status(out).run.steps.keys()
        assert workers[2].start(*command).wait() == 0
    assert {"regroup keys", "regroup sentences"} <= before_the_kill | longtail.status(out).run.steps.keys()
    assert tables_of(out) == clean


def span_and_gpu(number: int, out: str) -> tuple[float, float, str | None]:
    return *span(number, out), os.environ.get("CUDA_VISIBLE_DEVICES")


def check_grants(folder):
    with open_work(EngineSettings(engine="spark"), folder) as work:
        small, large, gpu = (
            sorted(work.map(step, span_and_gpu, range(8), **needs))
            for step, needs in {"small": {}, "large": {"memory": 3 << 30}, "gpu": {"gpu": True}}.items()
        )
    assert [any(a[1] > b[0] for a, b in pairwise(spans)) for spans in (small, large, gpu)] == [True, False, False]
    assert {device for _, _, device in gpu} == {"7"}


def test_the_spark_template_grants_memory_and_a_gpu(bucket, tmp_path):
    """The worker has two cores, and only declares its GPU."""
    (folder := tmp_path / "spark").mkdir()
    (folder / "gpus.sh").write_text("""#!/bin/sh\necho '{"name": "gpu", "addresses": ["7"]}'\n""")
    (folder / "gpus.sh").chmod(0o700)
    options = ["executor.resource.gpu.amount 1", "worker.resource.gpu.amount 1"]
    options += [f"worker.resource.gpu.discoveryScript {folder}/gpus.sh"]
    (folder / "spark-defaults.conf").write_text("".join(f"spark.{option}\n" for option in options))
    (folder / "spark_main.py").write_text(f"from tests.engines.test_at_scale import *\ncheck_grants('{bucket}/work')")
    template = shutil.copy(ROOT / "infra/spark-submit.sh", folder)
    with nodes(1, installed=[ROOT, sys.prefix, folder]) as (node,):
        start_spark(node, [node], "-c", 2, "--properties-file", folder / "spark-defaults.conf")
        settings = ["EXECUTOR_CORES=2", f"SPARK_CONF_DIR={folder}", f"PATH={BIN}:{os.environ['PATH']}"]
        node.run("env", *settings, template, f"spark://{node.address}:7077")


def test_twenty_kills(crawl, tmp_path, monkeypatch):
    """Each run is killed after a random number of new files, so that the kills fall into every step of a refresh."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    first, chance = write_warc(tmp_path / "first.warc.gz", story_pages(range(20, 40))), random.Random(0)
    longtail.build(first, start := tmp_path / "start")
    clean, out, kills = shutil.copytree(start, tmp_path / "clean"), shutil.copytree(start, tmp_path / "killed"), 0
    with Mirror(crawl) as mirror:
        mirror.faults = iter([503, "cut", None, "cut"])
        command = [sys.executable, SCALED, "build", CRAWL, "--mirror", mirror.url, "--batch-gb", "2", "--out"]
        subprocess.run([*command, clean], check=True)
        assert len(longtail.status(clean).manifest.batches) == 4
        while kills < 20:
            known, enough = files_in(out), chance.randint(1, 60)
            run = subprocess.Popen([*command, out], start_new_session=True)
            while run.poll() is None and len(files_in(out) - known) < enough:
                time.sleep(0.01)
            if run.poll() is None:
                (os.killpg if kills % 2 else os.kill)(run.pid, signal.SIGKILL)  # with its workers, or the driver alone
                kills += 1
            assert run.wait() in (0, -signal.SIGKILL)
            if run.returncode == 0:
                assert tables_of(out) == tables_of(clean)
                shutil.copytree(start, out := tmp_path / f"killed again after {kills}")
            assert tables_of(out)["documents"]  # no file is half written
        subprocess.run([*command, out], check=True)
    assert tables_of(out) == tables_of(clean)
    assert not list(out.rglob(".*"))


def files_in(folder):
    return {(parent, name) for parent, _, names in os.walk(folder) for name in names}
