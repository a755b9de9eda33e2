# The tests again, with every dependency at its lower bound.

LOWEST := .tools/lowest

.PHONY: test-lowest

test-lowest: $(LOWEST)/installed
	$(LOWEST)/bin/python -m pytest -n auto --dist worksteal

$(LOWEST)/installed: pyproject.toml | $(VENV)
	$(PY) -m venv --clear $(LOWEST)
	$(PY) tools/lowest.py > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/python -m pip install --quiet --constraint $(LOWEST)/constraints.txt --editable '.[test]'
	touch $@
