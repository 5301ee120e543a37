PYTHON ?= python3
BIN := .venv/bin
HOSTS := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @earendil-works/pi-coding-agent@1.10.0
HOSTS += ai@7.1.5 zod@4 typescript@5 @types/node@22 @biomejs/biome@2
export PATH := $(CURDIR)/.hosts/node/bin:$(PATH)

.PHONY: demo test fuzz lint bench installs hosts

demo: .venv/installed
	$(BIN)/python -m benchmarks.demo

test: .venv/installed hosts
	$(BIN)/pytest -q -rs

fuzz: .venv/installed
	$(BIN)/pytest -q -m hypothesis --hypothesis-profile=fuzz

lint: .venv/installed hosts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	.hosts/node_modules/.bin/biome check --error-on-warnings
	.hosts/node_modules/.bin/tsc

# PUBLIC is a folder of public data, laid out as docs/model-card.md says.
bench: .venv/installed hosts
	$(BIN)/python -m benchmarks.run $(if $(PUBLIC),--public "$(PUBLIC)") $(BENCH_FLAGS)

# Installs the last commit in every way that docs/install.md names, with each of PYTHONS.
PYTHONS ?= python3.11 python3.14
installs: .venv/installed
	$(PYTHON) -m venv .installers && .installers/bin/pip install -q pipx uv
	PYTHONS="$(PYTHONS)" $(BIN)/pytest -v tests/acceptance/install_matrix.py

# pi and the AI SDK need Node 22. Without it or micromamba, the tests that drive them are skipped, and say so.
hosts:
	@if ! node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null \
		&& command -v micromamba >/dev/null; then micromamba create -qy -p "$(CURDIR)/.hosts/node" -c conda-forge nodejs=22; fi
	@if [ "$$(cat .hosts/installed 2>/dev/null)" != "$(HOSTS)" ] && command -v npm >/dev/null; then \
		npm install --prefix .hosts --no-package-lock --ignore-scripts --silent $(HOSTS) \
		&& echo "$(HOSTS)" > .hosts/installed; fi

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[test,lint,bench]'
	touch $@
