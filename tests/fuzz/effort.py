"""How long the fuzzers run, and from where. `make fuzz` sets both; the tests alone are short and fixed."""

import os

SCALE = int(os.environ.get("FUZZ_SCALE", 1))
FIRST_SEED = int(os.environ.get("FUZZ_SEED", 0)) * 10**6
