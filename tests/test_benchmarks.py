"""The benchmarks are too slow for the tests, but the docs' commands must at least start."""

import re
from importlib import import_module
from pathlib import Path

import pytest

FOR_BENCHMARKS_ONLY = ("lightgbm", "resiliparse", "tldextract")
DOCS = "".join(page.read_text(encoding="utf-8") for page in Path(__file__).parents[1].glob("docs/*.md"))


@pytest.mark.parametrize("name", sorted(set(re.findall(r"python -m (benchmarks\.\w+)", DOCS))))
def test_a_benchmark_that_the_docs_run_as_a_module_imports_and_has_its_usage(name):
    try:
        assert import_module(name).__doc__
    except ModuleNotFoundError as error:
        if error.name not in FOR_BENCHMARKS_ONLY:
            raise
        pytest.skip(f"{error.name} is not installed")
