import subprocess
import sys

import pytest
import typer

import longtail
from benchmarks.commands import CASES
from longtail.cli import make_app
from longtail.errors import UsageError
from longtail.settings.build import BuildSettings
from longtail.settings.classifier import TrainSettings
from longtail.settings.consumers import ExportSettings


def test_help_imports_nothing_heavy():
    code = "import sys, longtail.cli as c; c.make_app(); print({'numpy', 'pyarrow', 'fsspec'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_version_is_shown(cli):
    assert cli("--version").stdout == f"longtail {longtail.__version__}\n"


def test_a_terminal_that_lacks_a_letter_gets_an_escape(cli, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "nob_Latn\tNorwegian Bokm\\xe5l" in cli("language", "list").stdout


def test_every_command_is_benchmarked():
    def names(command, *path):
        below = getattr(command, "commands", {})
        return {name for word in below for name in names(below[word], *path, word)} or {" ".join(path)}

    assert names(typer.main.get_command(make_app())) <= {case.name for case in CASES}


def test_every_setting_is_a_flag(cli):
    usage = cli("build", "--help").stdout
    assert [name for name in BuildSettings.model_fields if f"--{name.replace('_', '-')}" not in usage] == ["stages"]
    assert "--stage " in usage


def test_flags_override_the_file_which_overrides_defaults(tmp_path):
    (config := tmp_path / "a.toml").write_bytes(b'\xef\xbb\xbfmin-letters = 5\r\nworkers = 3\r\nlanguages = ["de"]\r\n')
    settings = BuildSettings.load(config, workers="2")
    assert (settings.min_letters, settings.workers, settings.languages, settings.mask) == (5, 2, ("de",), True)


def test_a_misspelt_setting_gets_a_suggestion():
    with pytest.raises(UsageError, match="did you mean languages"):
        BuildSettings.load(language="de")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "Found no WARC"),
        (["--workers", "0"], "workers cannot be '0'"),
        (["--mine", "hsb"], "A:B"),
        (["--config", "missing.toml"], "missing.toml"),
        (["--languages", "Elvish"], "Elvish"),
    ],
)
def test_wrong_use_is_one_sentence_and_exit_2(cli, tmp_path, flags, cause):
    result = cli("build", tmp_path / "missing", "--out", tmp_path / "out", *flags)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert cause in result.stderr
    assert not (tmp_path / "out").exists()


def test_without_the_extras_every_job_loads_or_names_its_extra():
    code = """
import pkgutil, sys
extras = "torch scipy sklearn anyascii transformers sentence_transformers faiss peft ray pyspark trafilatura pandas"
sys.modules.update(dict.fromkeys(extras.split()))
import longtail.errors, longtail.jobs
for job in pkgutil.iter_modules(longtail.jobs.__path__):
    if job.name.startswith("_"):
        continue
    try:
        loaded = getattr(longtail, job.name)
        for name in getattr(loaded, "__all__", ()):  # a group's functions load on first use
            getattr(loaded, name)
    except longtail.errors.UsageError:
        print(job.name)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["classifier", "mine"]


def test_a_list_may_be_a_single_number_or_path(tmp_path):
    assert TrainSettings.load(learning_rates=1e-4).learning_rates == (1e-4,)
    assert BuildSettings.load(lid=tmp_path).lid == BuildSettings.load(lid=[tmp_path]).lid == (str(tmp_path),)
    with pytest.raises(UsageError, match="exclude cannot be 5"):
        ExportSettings.load(exclude=5)


def test_a_list_flag_that_is_given_twice_adds_up(monkeypatch):
    given = {}
    monkeypatch.setattr(longtail, "export", lambda *_, **settings: given.update(settings) or {})
    flags = ["--drop-tags", "tone:rude,tone:vile", "--drop-tags", "ads:spam", "--languages", "", "--exclude", "a,b.txt"]
    make_app("export")(["export", "dataset", "--out", "out", *flags], standalone_mode=False)
    assert given.keys() == {"drop_tags", "languages", "exclude"}
    chosen = ExportSettings.load(**given)
    assert chosen.drop_tags == ("tone:rude", "tone:vile", "ads:spam")
    assert (chosen.languages, chosen.exclude) == ((), ("a,b.txt",))


@pytest.mark.parametrize("flags", ["--exclude x y --out o", "--out o --exclude=x y", "--exclude x --out o --exclude y"])
def test_no_file_after_exclude_is_joined(monkeypatch, flags):
    calls = []
    monkeypatch.setattr(longtail.pairs, "join", lambda pairs, out, exclude: calls.append((pairs, out, exclude)) or 0)
    make_app("pairs")(["pairs", "join", "a", "b", *flags.split()], standalone_mode=False)
    assert calls == [(["a", "b"], "o", ["x", "y"])]
