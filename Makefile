PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench drills install pin

run: install
	@exec $(BIN)/labelpond serve $(ARGS)

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

# Django's settings create a state folder, so the checks get a throwaway one.
lint: export LABELPOND_HOME := $(CURDIR)/build/lint-home
lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python manage.py makemigrations --check --dry-run

drills: install
	$(BIN)/python -m tests.drills $(ARGS)

# The peers weigh gigabytes, so they get an environment of their own.
bench: .venv-bench/installed
	.venv-bench/bin/python -m benchmarks $(ARGS)

.venv-bench/installed: pyproject.toml
	test -x .venv-bench/bin/pip || $(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet --editable '.[bench]'
	touch $@

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) tools/check_platform.py
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	$(BIN)/python -m labelpond.precompile
	touch $@

# Needs uv.
pin:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.txt
