PYTHON ?= python$(shell cat .python-version)
TEXT ?= The train left at 7:40.
export TEXT
# Compiling every installed module takes minutes, so each is compiled when it is first imported, and must be kept.
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install -q --python $(BIN)/python -c constraints.txt -e

.PHONY: demo test lint pytest benchmark install

demo: install
	@printf '\n%s\n' "$$TEXT"
	@$(BIN)/emorl rewrite --all -- "$$TEXT"
	@printf '\n%s\n' "Maya opened the letter and read it twice."
	@$(BIN)/emorl rewrite --all "Maya opened the letter and read it twice."
	@printf '\nA short RL run for joy-high:\n'
	@$(BIN)/emorl train recipes/quickstart/train.yaml --output_dir runs/demo-$$(date +%Y%m%d-%H%M%S)

test:
	@$(MAKE) --no-print-directory -j2 lint pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pytest: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadgroup

benchmark: install
	$(INSTALL) ".[benchmarks]"
	$(BIN)/python benchmarks/speed $(WORK)

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q uv
	$(INSTALL) ".[dev]"
	touch $@
