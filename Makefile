PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test test-real lint bench constraints

run: $(READY)  ## Open the app, in this folder or in DIR=path/to/your/project
	@cd "$(or $(DIR),.)" && "$(CURDIR)/$(BIN)/aicode"

test: $(READY)  ## Everything that needs no Node and no account
	$(BIN)/pytest -q -n auto --ignore tests/real

test-real: $(READY) .rig/.ready .rig/humanize .rig/models/model.gguf  ## The real agent CLIs and test runners, against a scripted model
	tests/rig/isolated .rig $(BIN)/pytest -q -n 2 tests/real

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: $(READY)
	$(BIN)/python -m benchmarks

constraints:  ## Pin what the requirements resolve to today
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	$(BIN)/pip list --format=freeze --exclude aicode --exclude pip --exclude setuptools > constraints.txt

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "aicode needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	@touch $@

.rig/models/model.gguf: | .rig/.ready
	tests/rig/local-models.sh .rig

.rig/humanize: tests/real/fetch-project.sh | $(READY)
	tests/real/fetch-project.sh $(BIN)/pip $@

.rig/.ready: tests/rig/install-agents.sh tests/real/install-runners.sh
	tests/rig/install-agents.sh .rig
	tests/real/install-runners.sh .rig
	@touch $@
