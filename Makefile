PYTHON ?= python3
BIN := .venv/bin
# A command that runs another with loopback as its only network, for the tests that start clusters.
ISOLATE ?=

.PHONY: demo test install

demo: install
	$(BIN)/longtail demo

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n 2 -m "not cluster"
	$(ISOLATE) $(BIN)/pytest -q -m cluster

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
