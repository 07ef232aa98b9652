"""Source that is shown on a projector must fit on it."""

import re

import pytest

from breach import resources

FILES = ["model.cpp", "train.cpp", "api.cpp", "weights.cpp", "kernels.cpp", "experiments.cpp"]


@pytest.mark.parametrize("name", FILES)
def test_every_region_closes_and_fits_a_slide(name):
    lines = (resources.NATIVE / name).read_text(encoding="utf-8").splitlines()
    marks = {mark[1]: at for at, line in enumerate(lines) if (mark := re.match(r"\s*// \[(/?\w+)\]", line))}
    regions = {key: lines[at : marks[f"/{key}"]] for key, at in marks.items() if not key.startswith("/")}
    assert 0 < 2 * len(regions) == len(marks)
    assert [key for key, shown in regions.items() if len(shown) > 22 or max(map(len, shown)) > 80] == []
