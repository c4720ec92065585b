PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/.ready
PYTEST := $(BIN)/python -m pytest -n auto --dist worksteal

LIVE := $(addprefix tests/server/,api/live api/test_known.py cli/test_watch.py) \
	$(patsubst %,tests/server/lsp/test_%.py,live random_edits true_marks second_thoughts)
LEARNING := $(addprefix tests/server/api/,growth learning test_repair_memory.py)

.PHONY: demo test test-workspaces test-live lint wheel

demo: $(READY)
	$(BIN)/regreen demo

test: $(READY)
	$(PYTEST) --ignore tests/server/workspaces $(addprefix --ignore ,$(LIVE) $(LEARNING))

# Each of these repairs a whole project of another shape, which takes as long as all the rest.
test-workspaces: $(READY)
	$(PYTEST) tests/server/workspaces

# Each of these follows a series of edits.
test-live: $(READY) embedder
	$(PYTEST) $(LIVE)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: $(READY)
	$(BIN)/python -m build --wheel --no-isolation

$(READY): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt -e .
	touch $@

include $(wildcard make/*.mk)
