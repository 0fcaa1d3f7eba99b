PYTHON ?= python3
TEXT ?= The train left at 7:40.
export TEXT
BIN := .venv/bin

.PHONY: demo test benchmark install

demo: install
	@printf '\n%s\n' "$$TEXT"
	@$(BIN)/emorl rewrite --all -- "$$TEXT"
	@printf '\n%s\n' "Maya opened the letter and read it twice."
	@$(BIN)/emorl rewrite --all "Maya opened the letter and read it twice."
	@printf '\nA short RL run for joy-high:\n'
	@$(BIN)/emorl train recipes/quickstart/train.yaml --output_dir runs/demo-$$(date +%Y%m%d-%H%M%S)

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q

benchmark: install
	$(BIN)/pip install -q -c constraints.txt -e ".[benchmarks]"
	$(BIN)/python benchmarks/speed $(WORK)

install: .venv/installed

# torch goes first and alone, so that no other package chooses its build.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt torch
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@
