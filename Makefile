PYTHON ?= python3
TORCH ?= torch==2.16.0
BIN = .venv/bin
PIP = $(BIN)/python -m pip install --quiet --disable-pip-version-check
LOCK = uv pip compile --quiet --upgrade --universal --python-version 3.15 --no-header --no-annotate pyproject.toml

.PHONY: run demo test lint lock

run: .venv/installed
	@exec $(BIN)/mandram serve $(ARGS)

demo: .venv/installed
	@exec $(BIN)/mandram demo $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest $(ARGS)
	$(BIN)/pytest --ds tests.on_services $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	MANDRAM_HOME=.venv/home $(BIN)/mypy
	MANDRAM_HOME=.venv/home $(BIN)/python manage.py makemigrations --check --dry-run
	$(BIN)/lint-imports

# Needs uv. Torch is left out, since its dependencies differ between its builds.
lock:
	echo torch > .venv/unlocked.txt
	$(LOCK) -o requirements-dev.lock --all-extras --excludes .venv/unlocked.txt
	$(LOCK) -o requirements.lock --constraints requirements-dev.lock

.venv/pyvenv.cfg: .python-version
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 15) else "Mandram needs Python 3.15 or later: make PYTHON=python3.15")'
	$(PYTHON) -m venv --clear .venv

.venv/installed: requirements.lock pyproject.toml .venv/pyvenv.cfg
	@echo "Installing Mandram into .venv. The first time takes a minute or two."
	@$(PIP) --requirement requirements.lock
	@$(PIP) --no-deps --editable .
	@touch $@

.venv/installed-dev: requirements-dev.lock .venv/installed
	@echo "Installing the tools for tests."
	@$(PIP) --no-compile --requirement requirements-dev.lock $(TORCH)
	@touch $@
