PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench clean

demo: .venv/has-test
	mkdir -p build
	$(BIN)/pyflang -fopenmp examples/pi_openmp.f90 -o build/pi_openmp
	build/pi_openmp
	$(BIN)/pyflang -fopenacc examples/jacobi_openacc.f90 -o build/jacobi_openacc
	build/jacobi_openacc

test: .venv/has-test
	PATH="$(CURDIR)/$(BIN):$$PATH" pytest -q -n auto $(PYTEST_FLAGS)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict ftn
	$(BIN)/lint-imports

bench: .venv/has-test
	$(BIN)/python bench/compare.py

clean:
	rm -rf .venv build dist

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Marks that the extra of this name is installed.
.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
