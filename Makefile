PYTHON ?= $(shell command -v python3.11 || command -v python3)
PY := .venv/bin/python
VENV := .venv/.installed

.PHONY: run test lint audit test-live

run: $(VENV)
	$(PY) -m amberfw suite=loop_live
	@echo
	@echo "To open MLflow: $(PY) -m amberfw ui"

test: $(VENV)
	$(PY) -m pytest -n auto --dist worksteal

lint: $(VENV)
	$(PY) -m ruff check
	$(PY) -m ruff format --check
	$(PY) -m mypy
	.venv/bin/lint-imports

audit: $(VENV)
	$(PY) -m amberfw audit all
	$(PY) -m amberfw audit discipline

# Each adds to LIVE_SETUP what its checks need installed.
include $(wildcard mk/*.mk)

test-live: $(VENV) $(LIVE_SETUP)
	$(PY) -m pytest -m live -rs

$(VENV): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "amberfw needs Python 3.11 or later: make PYTHON=/path/to/python3.11")'
	test -x $(PY) || $(PYTHON) -m venv .venv
	$(PY) -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
