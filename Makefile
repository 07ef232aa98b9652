# `make run` and `make test` each do all of their own set-up.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
NATIVE := $(wildcard native/*)
# Window tests get a display of their own, so they never flash across a desktop.
XVFB := $(if $(filter Linux,$(shell uname)),xvfb-run -a -s "-screen 0 1920x1080x24")

.PHONY: run test check bench pictures native clean system-packages test-packages

run: native
	@if [ "$$(uname)" != Linux ] || [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ]; then $(BIN)/breach; \
	else echo "There is no display, so the demo is exported instead."; $(BIN)/breach export -o breach-demo.mp4; fi

test: check
	$(XVFB) $(BIN)/pytest

check: test-packages $(VENV)/.test native
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: test-packages $(VENV)/.test native
	@for script in tests/benchmarks/bench_*.py; do $(XVFB) $(BIN)/python $$script || exit; done

pictures: test-packages $(VENV)/.test native
	$(XVFB) $(BIN)/python scripts/pictures.py docs/pictures

native: $(VENV)/.run build/native/.installed

build/native/.installed: $(NATIVE) | system-packages
	cmake -S native -B build/native -DCMAKE_BUILD_TYPE=Release
	cmake --build build/native --parallel 2
	cmake --install build/native --prefix desktop --component library
	@touch $@

$(VENV)/.run: pyproject.toml constraints.txt | system-packages
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -c constraints.txt -e .
	@touch $@

$(VENV)/.test: $(VENV)/.run
	$(BIN)/pip install --quiet -c constraints.txt -e ".[test]"
	@touch $@

system-packages:
	@sh scripts/system-packages.sh "$(PYTHON)"

test-packages:
	@sh scripts/system-packages.sh "$(PYTHON)" xvfb xauth xdotool

clean:
	rm -rf build dist desktop/breach/lib $(VENV)
