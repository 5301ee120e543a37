PYTHON ?= python3
BIN := .venv/bin
CLAUDE_CODE := @anthropic-ai/claude-code@2.1.358

.PHONY: demo test lint bench hosts

demo: .venv/installed
	$(BIN)/python -m benchmarks.demo

test: .venv/installed hosts
	$(BIN)/pytest -q -rs

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# PUBLIC is a folder of public data, laid out as docs/model-card.md says.
bench: .venv/installed
	$(BIN)/python -m benchmarks.run $(if $(PUBLIC),--public "$(PUBLIC)") $(BENCH_FLAGS)

# Without npm, the tests that drive the real Claude Code are skipped, and say so.
hosts:
	@if [ ! -d .hosts/node_modules ] && command -v npm >/dev/null; then \
		npm install --prefix .hosts --no-package-lock --ignore-scripts --silent $(CLAUDE_CODE); fi

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[test,lint,bench]'
	touch $@
