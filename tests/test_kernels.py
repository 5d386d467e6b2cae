import fcntl
import json
import os
import tempfile
from functools import partial

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail import kernels


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"longtail-kernels-{os.geteuid()}"


def double(number):
    return 2 * number


@pytest.mark.parametrize("is_safe", [True, False])
def test_with_no_writable_cache_kernels_are_kept_in_one_private_folder_or_not_at_all(temporary, monkeypatch, is_safe):
    from numba import config
    from numba.core import caching

    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [caching.UserProvidedCacheLocator])
    if not is_safe:
        temporary.mkdir()
        temporary.chmod(0o777)
    hits = []
    for _ in range(2):
        monkeypatch.setattr(config, "CACHE_DIR", "")
        compiled = kernels.kernel(double)
        assert compiled(21) == 42
        hits.append(sum(compiled._compiled.stats.cache_hits.values()))
    assert (hits, any(temporary.iterdir())) == ([0, is_safe], is_safe)
    assert list(temporary.parent.iterdir()) == [temporary]


FACTOR = 2


@kernels.kernel
def scaled(number):
    return FACTOR * number


def scaled_twice(number):
    return scaled(scaled(number))


def test_a_changed_constant_is_not_read_from_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    for factor in (2, 3):
        monkeypatch.setitem(globals(), "FACTOR", factor)
        monkeypatch.setitem(globals(), "scaled", kernels.kernel(scaled.py_func))
        assert kernels.kernel(scaled_twice)(1) == factor**2


def test_a_link_in_the_folders_place_is_not_followed(temporary):
    (elsewhere := temporary.with_name("elsewhere")).mkdir(0o700)
    temporary.symlink_to(elsewhere)
    assert kernels._private_folder() is None


def test_another_users_folder_is_not_used(temporary, monkeypatch):
    other = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: other)
    assert kernels._private_folder() is None


@pytest.mark.parametrize(("mode", "is_used"), [(0o1777, True), (0o777, False)])
def test_a_folder_that_others_can_rename_is_not_used(temporary, mode, is_used):
    temporary.parent.chmod(mode)
    assert kernels._private_folder() == (str(temporary) if is_used else None)


def test_a_step_that_another_process_runs_is_skipped():
    ran = []

    def note(text):
        ran.append(text)

    steps = partial(note, "ours"), partial(json.loads, "7", parse_int=ran.append)
    with open(__file__) as source:
        fcntl.flock(source, fcntl.LOCK_EX)
        kernels.compile_in_turns(*steps)
    kernels.compile_in_turns(*steps)
    assert ran == ["7", "ours", "7"]


@given(st.lists(st.lists(st.text() | st.just("a run of plain letters")).map("".join)))
def test_code_points_are_pythons(texts):
    points, bounds = kernels.code_points(pa.array(["skipped", *texts], pa.string())[1:])
    assert ["".join(map(chr, part)) for part in np.split(points, bounds)[1:-1]] == texts


@given(st.text("abc").map(str.encode), st.text("abc", min_size=1, max_size=3).map(str.encode), st.integers(0, 20))
def test_searches_agree_with_pythons(content, wanted, start):
    assert kernels.contains(content, wanted) == (wanted in content)
    found = kernels.find_byte(np.frombuffer(content, np.uint8), start, wanted[0])
    assert found == content.find(wanted[0], start) % (len(content) + 1)


@given(st.integers(2030, 2060), st.sampled_from([b"needle", b"noodle"]), st.integers(0, 3))
def test_a_word_is_found_across_two_stretches_of_a_long_text(before, word, after):
    assert kernels.contains(b"." * before + word + b"." * after, b"needle") == (word == b"needle")
