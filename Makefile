PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-ollama lint messages

run: .venv/.installed ## Install everything and open the app
	$(BIN)/faithfulness serve

test: .venv/.installed-dev ## Needs Chromium and nginx: see docs/install.md
	$(BIN)/python -m pytest -n logical --maxprocesses 4 --dist loadfile --no-loadscope-reorder

test-ollama: .venv/.installed-dev ## The LLM judge against a real Ollama server
	bash .ci/ollama

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

messages: .venv/.installed-dev ## Bring the Chinese catalogue up to date with the source
	$(BIN)/pybabel -q extract -F pyproject.toml --no-location --sort-output -o .venv/messages.pot app.py pages faithfulness
	$(BIN)/pybabel -q update -i .venv/messages.pot -o faithfulness/locale/zh.po -l zh --ignore-obsolete --no-fuzzy-matching --ignore-pot-creation-date --no-wrap

.venv/.installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt
	touch $@

.venv/.installed-dev: .venv/.installed # PyTorch is only for testing the `encoders` extra
	$(BIN)/pip install torch==2.13.0 -e '.[dev,encoders]'
	touch $@
