import subprocess
import sys

from helpers import REPOSITORY, environment


def test_input_past_a_limit_is_refused_under_a_2_gb_cap():
    script = REPOSITORY / "tests" / "benchmarks" / "bench_limits.py"
    lines = subprocess.check_output([sys.executable, script], env=environment(), text=True).splitlines()
    assert len(lines) > 20
    assert [line for line in lines if not line.startswith("refused")] == []
