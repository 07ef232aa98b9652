import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from breach.errors import BreachError
from breach.model.capture import read_stack
from breach.model.reader.handle import Optimiser, ReaderHandle
from breach.model.reader.spec import ReaderSpec
from helpers import environment
from reader.kit import GLUED, HERE


@pytest.fixture
def handle(small):
    made = ReaderHandle(small.spec)
    made.load(small.weights)
    return made


@pytest.mark.parametrize("row", range(4))
def test_every_floor_matches_pytorch(handle, torch_numbers, row):
    ids = torch_numbers[f"{row}.ids"].tolist()
    handle.run(ids)
    stack = read_stack(handle, "encoder", ids, 2)
    found = {"embedded": stack.embedded, "mean": handle.read("mean")[0], "logits": handle.read("logits")[0]}
    for floor, layer in enumerate(stack.layers):
        found |= {f"{floor}.weights": layer.self_attention.weights, f"{floor}.out": layer.out}
    for name, numbers in found.items():
        assert_allclose(numbers, torch_numbers[f"{row}.{name}"], atol=5e-6, err_msg=name)


def test_the_full_size_reader_matches_pytorch_on_256_tokens(torch_numbers):
    handle = ReaderHandle(ReaderSpec())
    handle.load(np.random.RandomState(0).uniform(-0.25, 0.25, handle.size).astype(np.float32))
    handle.run(torch_numbers["full.ids"].tolist())
    assert_allclose(handle.read("logits")[0], torch_numbers["full.logits"], atol=5e-6)


def test_loss_and_gradients_match_pytorch(handle, batch, torch_numbers):
    optimiser = Optimiser(handle, 1, 100, 3, 0)
    assert optimiser.step(*batch) == pytest.approx(torch_numbers["loss"], abs=1e-6)
    for name, gradient in handle.named(optimiser.gradient()).items():
        assert_allclose(gradient, torch_numbers[f"grad.{name}"], rtol=1e-4, atol=1e-7, err_msg=name)


@pytest.mark.parametrize("kernels", ["portable", "avx2"])
def test_slower_kernels_match_pytorch_too(kernels):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        __file__,
        "-k",
        "floor or loss_and",
    ]
    ran = subprocess.run(
        command, env=environment(BREACH_KERNELS=kernels), cwd=HERE, capture_output=True, text=True
    )
    assert "5 passed" in ran.stdout, ran.stdout


def test_three_steps_of_adam_match_pytorch(handle, small, batch, torch_numbers):
    optimiser = Optimiser(handle, 1, 100, 3, 0)
    for _ in range(3):
        optimiser.step(*batch)
    for name, moved in handle.named(handle.weights() - small.weights).items():
        # Where the true gradient is 0, as for a key's bias, Adam follows rounding noise.
        gradient = abs(torch_numbers[f"grad.{name}"])
        firm = (gradient > 1e-6) | ((gradient == 0) & (name == "tokens.weight"))
        assert_allclose(moved[firm], torch_numbers[f"moved.{name}"][firm], atol=1e-5, err_msg=name)


def test_snippets_in_one_batch_do_not_read_each_other(handle, batch):
    assert_allclose(handle.judge(batch[0]), [handle.judge([row])[0] for row in batch[0]], atol=1e-6)


@pytest.mark.parametrize("ids", [[], [300], [-1], [1] * 41])
def test_the_native_reader_refuses_what_it_has_no_row_for(handle, ids):
    with pytest.raises(BreachError, match="refused"):
        handle.run(ids)


def test_a_refused_load_changes_nothing(handle, small):
    one_row = np.zeros(handle.size - 299 * 20, np.float32)
    for weights, token in ((one_row, 300), (one_row[1:], 0), (one_row + np.float32("nan"), 0)):
        with pytest.raises(BreachError, match="refused"):
            handle.load_some(weights, np.array([token], np.int32))
    assert (handle.weights() == small.weights).all()


def test_a_reading_adds_up_from_the_tables_to_the_bars(small):
    reading, tensors = small.run(GLUED), small.tensors
    stack = reading.encoder
    assert_allclose(stack.table_rows, tensors["tokens.weight"][list(stack.ids)] * 20**0.5, rtol=1e-6)
    assert_allclose(stack.positions, tensors["positions.weight"][: len(stack.ids)])
    assert_allclose(reading.mean, stack.norm.out.mean(0), atol=1e-6)
    assert_allclose(
        reading.logits, tensors["verdict.weight"] @ reading.mean + tensors["verdict.bias"], atol=1e-6
    )
    assert_allclose(reading.probs, np.exp(reading.logits) / np.exp(reading.logits).sum(), atol=1e-6)
    assert (small.judge(GLUED).probs == reading.probs).all()
