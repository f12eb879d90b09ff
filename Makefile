PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: study setup test lint test-cluster evidence benchmark

study: setup
	$(BIN)/swarmlag run

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable '.[test]'
	touch $@

.venv/extras: .venv/installed
	$(PIP) --editable '.[benchmark,rotorpy]'
	touch $@

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow

test: lint
	$(BIN)/pytest --numprocesses 2

test-cluster: setup
	bash tests/cluster/run.sh

evidence: .venv/extras
	$(BIN)/pytest -m evidence --capture no -rsx

benchmark: .venv/extras
	$(BIN)/python -m tests.benchmarks.ratios
	$(BIN)/python -m tests.benchmarks.release
	$(BIN)/python -m tests.benchmarks.builds
	$(BIN)/python -m tests.benchmarks.features
	$(BIN)/python -m tests.benchmarks.flight_logs
	$(BIN)/python -m tests.benchmarks.fly
