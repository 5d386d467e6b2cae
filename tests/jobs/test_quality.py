import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path
from random import Random

import pyarrow as pa
import pytest
import urllib3

import longtail
from longtail.errors import UsageError
from longtail.filters.quality.lines import score_lines
from longtail.settings.quality import LineScoreSettings
from longtail.training.lines.labelling import LABEL
from tests.llm_server import llm_server

WORDS = ["rěka", "młyn", "wjes", "dźěći", "chlěb", "zyma", "pola", "stary", "nowy", "widźa", "maja", "dźensa"]


def sentence(random, planted):
    """Spam here has the shape of prose, so the shipped model can't know it."""
    words = random.choices(WORDS, k=14)
    words[random.randint(1, 12)] = "kupće zorblax" if planted else "lěto"
    return " ".join(words).capitalize() + "."


@pytest.fixture
def folder(tmp_path):
    random = Random(0)
    pages = [[sentence(random, random.random() < 0.3) for _ in range(9)] for _ in range(120)]
    rows = [
        {
            "url": f"https://site{at % 30}.example/{at}",
            "text": "\n".join(["Start", *lines, "Pisajće: jan@posta.example"]),
        }
        for at, lines in enumerate(pages)
    ]
    (tmp_path / "pages.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert longtail.quality.sample(tmp_path / "pages.jsonl", tmp_path / "model", lines=1100) == 1100
    return tmp_path / "model"


def answer(instructions, prompt):
    labels = {"zorblax": "sales pitch", "Start": "menu", "[EMAIL]": "address"}
    categories = {"sales pitch": "spam", "menu": "navigation", "address": "no idea"}
    known = labels if instructions == LABEL else categories
    rows = re.findall(r"^(\d+): (.*)", prompt, re.MULTILINE)
    return "\n".join(f"{at}: {next((known[cue] for cue in known if cue in row), 'clean')}" for at, row in rows)


def test_the_whole_loop_learns_what_the_shipped_model_lacks(folder):
    pytest.importorskip("torch")
    with llm_server(answer) as server:
        counts = longtail.quality.label(folder, **server.settings)
        groups = longtail.quality.group(folder, **server.settings)
    assert (counts["menu"], counts["address"], counts["clean"] + counts["sales pitch"]) == (100, 100, 900)
    assert groups == {"clean": "clean", "sales pitch": "spam", "menu": "navigation", "address": ""}
    prompts = [request["messages"][1]["content"] for request in server.seen]
    assert prompts[0].startswith("Known labels: clean\n")
    assert prompts[99].startswith("Known labels: clean, sales pitch, menu, address\n")
    assert "jan@" not in "".join(prompts) + (folder / "sample.jsonl").read_text()

    trained = longtail.quality.train(folder)
    assert trained.shipped.junk_f1 < 0.6 < 0.95 < trained.figures.junk_f1
    random = Random(1)
    lines = pa.array([["Start", *(sentence(random, planted) for planted in (False, True, False))]])
    scored = score_lines(lines, LineScoreSettings(line_model=trained.model))
    assert scored["line_categories"][0].as_py() == ["navigation", "clean", "spam", "clean"]

    passage = {"site": "site1.example", "before": [], "lines": ["Start"], "after": [], "labels": ["menu"]}
    (folder / "test.jsonl").write_text(json.dumps(passage))
    with pytest.raises(UsageError, match=r"site1\.example is in both"):
        longtail.quality.train(folder)
    (folder / "test.jsonl").write_text(json.dumps(passage | {"site": "other.example"}))
    assert longtail.quality.train(folder).figures.lines == 1


def test_reruns_ask_nothing_twice_and_keep_edits(folder, cli):
    with llm_server(answer) as server:
        longtail.quality.label(folder, **server.settings)
        done = cli("quality", "label", folder, "--llm-url", server.settings["llm_url"], "--llm-model", "tiny")
        assert "4 labels; 0 lines got none" in done.stdout
        assert len(server.seen) == 100
        (folder / "groups.csv").write_text("Label;Category\nMenu;Clean\n")
        assert longtail.quality.group(folder, **server.settings)["menu"] == "clean"
    assert "menu,clean,100" in (folder / "groups.csv").read_text()


def test_each_step_names_what_it_lacks(folder):
    pytest.importorskip("torch")
    with pytest.raises(UsageError, match="hold no text"):
        (folder / "empty").mkdir()
        longtail.quality.sample(folder / "empty", folder)
    with pytest.raises(UsageError, match="quality label` first"):
        longtail.quality.train(folder)
    with llm_server(lambda _, prompt: prompt) as server:
        with pytest.raises(UsageError, match="labelled no line"):
            longtail.quality.label(folder, **server.settings)
        server.answer = answer
        longtail.quality.label(folder, **server.settings | {"llm_model": "stronger"})
    with pytest.raises(UsageError, match="quality group` first"):
        longtail.quality.train(folder)
    for table, message in (("menu,header", "use one of"), ("clean,clean", "as many others")):
        (folder / "groups.csv").write_text(f"label,category\n{table}\n")
        with pytest.raises(UsageError, match=message):
            longtail.quality.train(folder)


@pytest.mark.skipif(not os.environ.get("LONGTAIL_REAL_LLM"), reason="slow: set LONGTAIL_REAL_LLM=1")
def test_against_transformers_serve(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", "--host", "127.0.0.1", "--port", str(port)]
    settings = {"llm_url": f"http://127.0.0.1:{port}/v1", "llm_model": "HuggingFaceTB/SmolLM2-135M-Instruct"}
    (folder / "tiny.jsonl").write_text(json.dumps({"text": "Home | About\nThe mill reopened on Saturday."}))
    longtail.quality.sample(folder / "tiny.jsonl", folder)
    with subprocess.Popen(command) as server:
        try:
            until_it_starts = urllib3.Retry(99, backoff_factor=1, backoff_max=2)
            urllib3.request("GET", f"http://127.0.0.1:{port}/health", retries=until_it_starts)
            with pytest.raises(UsageError, match="labelled no line"):  # so small a model only repeats the lines
                longtail.quality.label(folder, **settings)
            assert "The mill reopened" in next((folder / "_llm").rglob("*.txt")).read_text()
            passage = json.loads((folder / "sample.jsonl").read_text()) | {"labels": ["menu", "clean"]}
            (folder / "labels.jsonl").write_text(json.dumps(passage))
            groups = longtail.quality.group(folder, **settings)
        finally:
            server.terminate()
    assert set(groups) == {"menu", "clean"}
    assert longtail.quality.group(folder, **settings) == groups  # from the cache: the server is gone
