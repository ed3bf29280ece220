PYTHON ?= python3
SIZE ?= 1000
SEEDS ?= 200
BIN := .venv/bin
READY := .venv/ready

.PHONY: chaos bench demo docs screenshot test test-quick test-kubelet lint

demo: $(READY)
	$(BIN)/argosy sandbox up --demo

test: lint
	.ci/packages
	$(BIN)/pytest -n 2 --dist loadfile

test-quick: lint
	$(BIN)/pytest -n 2 --ignore=tests/e2e

test-kubelet: $(READY)
	$(BIN)/pytest --exitfirst tests/kubelet/test_*.py

docs: $(READY)
	$(BIN)/python -m argosy.reference docs/reference
	$(BIN)/python -m argosy.install.chart charts/argosy

screenshot: $(READY)
	$(BIN)/python -m tests.ui.screenshot

bench: $(READY)
	$(BIN)/python -m bench --size $(SIZE)

chaos: $(READY)
	ARGOSY_ROLLOUT_SEEDS=1-$(SEEDS) $(BIN)/pytest -n 2 tests/fleet/components/random_rollouts
	$(BIN)/python -m tests.chaos --seeds $(SEEDS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[sandbox,dev]'
	touch $@
