import os
import re
import shlex

import pytest
import typer
from threadpoolctl import threadpool_info

import longtail
from longtail.cli import make_app
from longtail.errors import UsageError
from longtail.threads import with_workers
from tests.tiny_models import moods, table

CLI = typer.main.get_command(make_app())


def commands(command=CLI, *path):
    below = getattr(command, "commands", {})
    found = {name: one for word in below for name, one in commands(below[word], *path, word).items()}
    return found or {" ".join(path): command}


def help_of(name, capsys):
    CLI.main([*name.split(), "--help"], standalone_mode=False)
    return capsys.readouterr().out


def test_build_groups_its_flags_under_an_example(capsys):
    top, *rest = re.split(r"^(\w[\w ']+):\n", help_of("build", capsys), flags=re.MULTILINE)
    flags = [re.findall(r"^  (--[\w-]+)", text, re.MULTILINE) for text in rest[1::2]]
    sections = dict(zip(rest[::2], flags, strict=True))
    assert "longtail build crawl/ --out dataset" in top
    assert sections["Options"] == ["--out", "--dry-run", "--config", "--help"]  # every setting has a heading
    assert {"--workers", "--work"} < set(sections["Where it runs"])
    assert {"--blocklist", "--review", "--min-letters", "--line-threshold"} < set(sections["What to leave out"])


def test_an_optional_choice_lists_its_values(capsys):
    assert "--scale nominal|ordinal|interval" in help_of("annotate score", capsys)


def test_the_examples_in_help_parse():
    examples = [(name, line) for name, one in commands().items() for line in re.findall(r"  longtail (.*)", one.help)]
    assert len(examples) >= 10
    for name, line in examples:
        assert commands()[name].make_context("longtail", shlex.split(line.removeprefix(name))).params


def test_commands_that_train_or_run_a_model_take_workers():
    wanted = re.compile(r"(classifier|language) (train|predict|evaluate|add)|quality train|pairs (score|align|adapt)")
    flags = [{one.name for one in command.params} for name, command in commands().items() if wanted.match(name)]
    assert flags
    assert all("workers" in own for own in flags)


def test_workers_limit_threads_for_the_length_of_a_job(tmp_path, monkeypatch):
    @with_workers
    def job(out):
        return os.environ.get("OMP_NUM_THREADS"), {pool["num_threads"] for pool in threadpool_info()}

    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    (config := tmp_path / "a.toml").write_text("workers = 1")
    assert job(out="a", config=config) == job("a", workers="1") == ("1", {1})
    assert job("a")[0] is None
    with pytest.raises(UsageError, match="did you mean workers"):
        job("a", worker=1)


def test_a_round_has_its_folder_for_votes(tmp_path):
    longtail.annotate.sample(
        table(tmp_path / "t.csv", moods(4)), tmp_path / "round", task="classify", labels="joy,fear"
    )
    assert list(tmp_path.glob("round/*/votes"))
