PYTHON ?= $(shell command -v python3.11 || echo python3)
BIN := .venv/bin
INSTALLED := .venv/.installed
DUMP := https://archive.alt.org/nethackwiki/nethackwiki_current.xml.gz
DEMO := demo/$(if $(WIKI),wiki,guide)
# Each demo has a run folder of its own, so that earlier runs stay.
RUN := $(DEMO)/runs/$(shell date +%Y-%m-%d-%H%M%S)

.PHONY: demo test lint install

demo: $(INSTALLED)
	$(BIN)/nethack-rag crawl "$(or $(WIKI),guide)" --out $(DEMO)/pages.jsonl --replace
	$(BIN)/nethack-rag index $(DEMO)/pages.jsonl --out $(DEMO)/index --replace
	$(BIN)/nethack-rag ablate --index $(DEMO)/index --out $(RUN)
	@echo
	@echo "Watch a game:      $(BIN)/nethack-rag play --index $(DEMO)/index"
	@echo "On the whole wiki: make demo WIKI=$(DUMP)"

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	@touch $@
