PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --prefer-binary -c constraints.txt -e

.PHONY: help demo test installs registry lint kafka faults bench models

help:
	@echo "make demo           sample tweets through a real worker; FILE=path for your own"
	@echo "make test           the tests; those on Apache Kafka need Java 25 and Maven"
	@echo "make installs       install the wheel, a git URL and the image's steps, and try them"
	@echo "make registry       Avro with a real schema registry; needs Java 25 and Maven"
	@echo "make lint           ruff and mypy"
	@echo "make kafka          Apache Kafka on localhost:9092 until Ctrl-C; PORT=n for another port"
	@echo "make faults         the long fault harness; ARGS=--help for its options"
	@echo "make bench          our speed beside the peers'; ARGS=--help for its options"
	@echo "make models         train the shipped models again, from the data in TWEETNORM_DATA"

# The shell reads FILE from the environment, so a name may hold spaces and quotes.
demo: .venv/installed
	@$(BIN)/tweetnorm demo $(ARGS) $${FILE:+-- "$$FILE"}

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

installs: .venv/installed-dev
	TWEETNORM_TEST_INSTALLS=all $(BIN)/pytest tests/service/test_install.py $(ARGS)

registry: .venv/installed-dev
	$(BIN)/pytest tests/stream/real_registry.py $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

kafka: .venv/installed
	@$(BIN)/python -m tests.stream.kafka --port $(or $(PORT),9092)

faults: .venv/installed
	@$(BIN)/python -m tests.stream.faults $(ARGS)

bench: .venv/installed-dev
	@$(BIN)/python -m benchmarks $(ARGS)

models: .venv/installed-dev
	$(BIN)/tweetnorm train --recipe paper --rebuild-base -o normalizer/models/paper
	$(BIN)/tweetnorm train --recipe en --rebuild-base -o normalizer/models/en

# An environment that another Python made is replaced.
$(BIN)/python$(PYTHON_VERSION):
	@$(PYTHON) -V 2>/dev/null | grep -qF ' $(PYTHON_VERSION).' || { \
		echo "tweetnorm needs Python $(PYTHON_VERSION), and $(PYTHON) is not that."; \
		echo "Get it with 'uv python install $(PYTHON_VERSION)', 'pyenv install $(PYTHON_VERSION)' or from python.org."; \
		echo "If it has another name here, add PYTHON=path/to/python."; exit 1; } >&2
	$(PYTHON) -m venv --clear .venv

.venv/installed: pyproject.toml constraints.txt $(BIN)/python$(PYTHON_VERSION)
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt $(BIN)/python$(PYTHON_VERSION)
	$(INSTALL) '.[dev]'
	@touch $@ .venv/installed
