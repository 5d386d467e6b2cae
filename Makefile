PYTHON ?= python3
BIN := .venv/bin
# A command that runs another with loopback as its only network, for the tests that start clusters.
ISOLATE ?=

.PHONY: demo test check-install install

demo: install
	$(BIN)/longtail demo

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n 2 -m "not cluster"
	$(ISOLATE) $(BIN)/pytest -q -m cluster

# The last commit, from a wheel and a git URL, in clean environments. It takes about ten minutes, and needs root.
check-install:
	PYTHON=$(PYTHON) scripts/check_install.sh

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
