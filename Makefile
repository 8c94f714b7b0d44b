PYTHON ?= python3
OUR_PYTHON = $(shell $(PYTHON) -c 'import sys; print(*sys.version_info[:2], sep=".")')
THEIR_PYTHON ?= 3.12
PACKAGES ?= filecheck islpy lark mpmath rich
BIN := .venv/bin
IS_ENOUGH := import islpy, lark, llvmlite, mpmath, pytest, ftn.codegen.nvptx.toolkit as toolkit; \
	assert toolkit.find_libdevice(), 'libdevice (nvidia-nvvm) was not found'

.PHONY: demo test sanitize lint bench gpu-check gpu-check-packages clean

demo: .venv/has-test
	mkdir -p build
	$(BIN)/pyflang -fopenmp examples/pi_openmp.f90 -o build/pi_openmp
	build/pi_openmp
	$(BIN)/pyflang -fopenacc examples/jacobi_openacc.f90 -o build/jacobi_openacc
	build/jacobi_openacc

test: .venv/has-test
	PATH="$(CURDIR)/$(BIN):$$PATH" pytest -q -n auto $(PYTEST_FLAGS)

# The Fortran tests that lean most on the runtime, with it built under AddressSanitizer and UBSan.
sanitize: .venv/has-test
	PYFLANG_RUNTIME_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all" \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
	$(BIN)/pytest -q -n auto --flags=-O0 -k "not O3 and not O2" \
		$(wildcard $(patsubst %,tests/%/*.f90,io intrinsics language lowering))

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict ftn pyflang
	$(BIN)/lint-imports

bench: .venv/has-test
	$(BIN)/python bench/compare.py

# Machines with a GPU often have no network, so a Python that has enough already is used as it is.
gpu-check:
	@export PYTHONPATH="$(CURDIR)/build/packages/$(OUR_PYTHON)$${PYTHONPATH:+:$$PYTHONPATH}"; \
	if $(PYTHON) -c "$(IS_ENOUGH)" 2>/dev/null; then python="$(PYTHON)"; \
	elif $(MAKE) -s .venv/has-test .venv/has-gpu-check; then python=$(BIN)/python; \
	else $(PYTHON) -c "$(IS_ENOUGH)"; \
	echo "Without a network, run 'make gpu-check-packages' elsewhere and bring build/packages."; \
	exit 1; fi; \
	$$python bench/gpu/check.py $(CHECK_FLAGS)

# The small packages that such a machine is likely to lack, for its version of Python.
gpu-check-packages:
	$(PYTHON) -m pip install --quiet --upgrade --no-compile --only-binary=:all: \
		--python-version $(THEIR_PYTHON) --platform manylinux_2_28_x86_64 \
		--platform manylinux2014_x86_64 --target build/packages/$(THEIR_PYTHON) $(PACKAGES)

clean:
	rm -rf .venv build dist

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Marks that the extra of this name is installed.
.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
