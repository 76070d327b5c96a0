PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-fast coverage lint bench docs site

demo: .venv/.ready
	$(BIN)/trueup demo $(ARGS)

# In the order of collection, so that the slow end-to-end files do not come last.
test: .venv/.ready
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

test-fast: .venv/.ready
	$(BIN)/pytest -n logical --maxprocesses 4 tests/unit $(ARGS)

coverage: .venv/.ready
	$(MAKE) test ARGS="--cov --cov-report=term:skip-covered $(ARGS)"

bench: .venv/.ready
	$(BIN)/python -m benchmarks.$(or $(NAME),sweep) $(ARGS) $(filter-out bench,$(MAKECMDGOALS))

docs: .venv/.ready
	$(BIN)/trueup schema > docs/trueup.schema.json
	$(BIN)/python -m tools.reference.coverage > docs/coverage.md
	$(BIN)/python -m tools.reference.pages

site: .venv/.ready
	$(BIN)/mkdocs build

lint: .venv/.ready site
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	$(BIN)/python -m compileall -q src
	touch $@
