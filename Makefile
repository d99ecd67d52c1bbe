PYTHON ?= python3
SCRIPTS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := .venv/$(SCRIPTS)
DEV := .venv-dev/$(SCRIPTS)
# Committed pictures depend on these versions.
INSTALL := -m pip install --quiet --constraint pins.txt
PYTEST := $(DEV)/pytest -q -n auto --dist worksteal

.PHONY: build rebuild check bench test test-oldest test-development test-tools test-snakemake lint .venv

build: .venv  ## Build what is stale
	$(BIN)/figmake build

rebuild: .venv  ## Build everything from nothing
	$(BIN)/figmake build --force

check: .venv  ## Fail if a committed asset or article is out of date
	$(BIN)/figmake check

bench: .venv-dev/installed  ## See docs/performance.md for ARGS
	$(DEV)/python benchmarks/run.py $(ARGS)

test: .venv-dev/installed
	$(PYTEST) $(ARGS)

test-snakemake: .venv-dev/installed  ## The build tests again, through the `snakemake` command
	$(PYTEST) -m 'snakemake and not tools'

test-oldest: .venv-dev/oldest  ## Draw with the oldest supported matplotlib
	PYTHONPATH="$(CURDIR)/$<" $(PYTEST) --disable-warnings tests/render

test-development: .venv-dev/installed  ## Draw with matplotlib's main branch, which this compiles
	$(DEV)/python -m pip install --quiet --no-deps --upgrade --target .venv-dev/development \
		git+https://github.com/matplotlib/matplotlib
	FIGMAKE_ANY_MATPLOTLIB=1 PYTHONPATH="$(CURDIR)/.venv-dev/development" $(PYTEST) tests/render tests/capture

test-tools: .venv-dev/installed  ## The tests that need Chromium, TeX, Quarto and more
	$(DEV)/pytest -q -m tools

lint: .venv-dev/installed
	$(DEV)/ruff check
	$(DEV)/ruff format --check
	$(DEV)/mypy

.venv: .venv/installed

.venv/installed: pyproject.toml pins.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --editable '.[hmc,mp4]'
	$(BIN)/python -m compileall -q src
	touch $@

.venv-dev/installed: pyproject.toml pins.txt
	$(PYTHON) -m venv .venv-dev
	$(DEV)/python $(INSTALL) --editable '.[hmc,mp4,notebook,cluster,dev]'
	$(DEV)/python -m compileall -q src
	touch $@

.venv-dev/oldest: | .venv-dev/installed
	$(DEV)/python -m pip install --quiet --no-deps --target $@ matplotlib==3.9.0
