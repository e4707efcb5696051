PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint messages setup

demo: .venv/.run
	$(BIN)/python workflow.py specs/exemplo_estorno.md --local

# The tests start many processes, and each would compile the libraries again where bytecode is not kept.
test: .venv/.dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n auto --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

messages: .venv/.dev
	$(BIN)/python -m tests.support.catalogue

setup: .venv/.dev

# uv installs in seconds what takes pip minutes. It goes into the project's own environment.
$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/.run: pyproject.toml requirements.txt constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python -c constraints.txt -e .
	@touch $@

.venv/.dev: pyproject.toml requirements.txt constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python -c constraints.txt -e ".[dev]"
	@touch $@
