PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
SLOW := tests/survival tests/evidence tests/workspace
TORCH ?= torch==2.13.0
EMBEDDINGS := .rig/embeddings/.ready
fetch = from aicode.context.search.models import fetch; fetch('$(1)')

.PHONY: run test test-slow test-real test-semantic lint bench constraints

run: $(READY)  ## Open the app, in this folder or in DIR=path/to/your/project
	@cd "$(or $(DIR),.)" && "$(CURDIR)/$(BIN)/aicode"

test: $(READY)  ## Everything that needs no Node and no account
	$(BIN)/pytest -q -n auto --ignore tests/real $(SLOW:%=--ignore %)

test-slow: $(READY)  ## Crashes, cheating agents and odd repositories. It needs nothing more
	$(BIN)/pytest -q -n auto $(SLOW)

test-real: $(READY) .rig/.ready .rig/humanize .rig/models/model.gguf $(EMBEDDINGS)  ## The real agent CLIs and test runners, against a scripted model
	tests/rig/isolated .rig $(BIN)/pytest -q -n 2 tests/real

test-semantic: .rig/semantic/.ready .rig/.ready $(EMBEDDINGS)  ## The extra `semantic`, in an environment of its own
	tests/rig/isolated .rig .rig/semantic/bin/python -m pytest -q tests/real/test_memory_torch.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: $(READY) $(EMBEDDINGS)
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

$(EMBEDDINGS): | $(READY)
	XDG_CACHE_HOME="$(CURDIR)/$(@D)" $(BIN)/python -c "$(call fetch,Xenova/all-MiniLM-L6-v2)"
	@touch $@

# On Linux, PyPI's torch brings gigabytes of GPU libraries. TORCH can name a CPU build, with the index that has it.
.rig/semantic/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install -q --no-compile $(TORCH)
	$(@D)/bin/pip install -q --no-compile -c constraints.txt '.[semantic]' hypothesis pytest pytest-asyncio pytest-timeout
	XDG_CACHE_HOME="$(CURDIR)/.rig/embeddings" $(@D)/bin/python -c "$(call fetch,sentence-transformers/all-MiniLM-L6-v2)"
	@touch $@

.rig/humanize: tests/real/fetch-project.sh | $(READY)
	tests/real/fetch-project.sh $(BIN)/pip $@

.rig/.ready: tests/rig/install-agents.sh tests/real/install-runners.sh
	tests/rig/install-agents.sh .rig
	tests/real/install-runners.sh .rig
	@touch $@
