"""Every kept number is the one that the next step used: each is worked out again in numpy."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from breach import InputError, Model
from breach.model.capture import activations
from breach.model.spec import BOS, MAX_ROW, Spec
from breach.model.training import Recipe, untrained


def close(found, wanted):
    assert_allclose(found, wanted, rtol=1e-4, atol=1e-4)


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def check_norm(w, name, x, norm):
    close(norm.mean, x.mean(-1))
    close(norm.spread, np.sqrt(x.var(-1) + 1e-5))
    close(norm.out, (x - norm.mean[:, None]) / norm.spread[:, None] * w[f"{name}.weight"] + w[f"{name}.bias"])


def check_attention(w, name, x, block, memory, causal):
    read = block.norm.out if memory is None else memory
    parts = zip(np.split(w[f"{name}.in_proj_weight"], 3), np.split(w[f"{name}.in_proj_bias"], 3), strict=True)
    made = [(block.queries, block.norm.out), (block.keys, read), (block.values, read)]
    for (table, bias), (out, source) in zip(parts, made, strict=True):
        close(out, source @ table.T + bias)
    q, k, v = (out.reshape(len(out), len(block.scores), -1) for out, _ in made)
    scores = np.einsum("qhd,khd->hqk", q, k) / np.sqrt(q.shape[-1])
    close(block.scores, np.where(np.triu(np.ones_like(scores), 1) * causal, -1e9, scores))
    close(block.weights, softmax(block.scores))
    close(block.mix, np.einsum("hqk,khd->qhd", block.weights, v).reshape(len(q), -1))
    close(block.out, block.mix @ w[f"{name}.out_proj.weight"].T + w[f"{name}.out_proj.bias"])
    close(block.added, x + block.out)
    return block.added


@pytest.mark.parametrize(
    ("spec", "length"),
    [(Spec(), 6), (Spec(width=15, heads=5, hidden=17), 1), (Spec(width=144, heads=1, hidden=40), MAX_ROW)],
)
def test_each_number_follows_from_those_before_it(spec, length):
    weights = untrained(Recipe(spec, sharpness=1)).weights
    model = Model(spec, weights + np.random.default_rng(0).normal(0, 0.05, weights.size).astype(np.float32))
    row = (spec.codes * 3)[:length]
    trace, w = model.run(row, prefix=row), model.tensors
    assert trace.decoder.ids == (BOS, *trace.picks[:-1])
    for side, table, stack in zip(("encoder", "decoder"), ("src", "tgt"), trace.stacks, strict=True):
        close(stack.table_rows, w[f"{table}_embed.weight"][list(stack.ids)] * np.sqrt(spec.width))
        close(stack.positions[:, 0], np.sin(np.arange(len(stack.ids))))
        close(x := stack.embedded, stack.table_rows + stack.positions)
        for index, layer in enumerate(stack.layers):
            name, think = f"transformer.{side}.layers.{index}", layer.feed_forward
            check_norm(w, f"{name}.norm1", x, layer.self_attention.norm)
            x = check_attention(w, f"{name}.self_attn", x, layer.self_attention, None, side == "decoder")
            if cross := layer.cross_attention:
                check_norm(w, f"{name}.norm2", x, cross.norm)
                x = check_attention(w, f"{name}.multihead_attn", x, cross, trace.memory, False)
            check_norm(w, f"{name}.norm{3 if cross else 2}", x, think.norm)
            close(think.wide, think.norm.out @ w[f"{name}.linear1.weight"].T + w[f"{name}.linear1.bias"])
            close(think.active, np.maximum(think.wide, 0))
            close(think.out, think.active @ w[f"{name}.linear2.weight"].T + w[f"{name}.linear2.bias"])
            close(layer.out, x + think.out)
            x = layer.out
        check_norm(w, f"transformer.{side}.norm", x, stack.norm)
    close(trace.logits, trace.decoder.norm.out @ w["generator.weight"].T + w["generator.bias"])
    close(trace.probs, softmax(trace.logits))


def test_masked_shares_are_exactly_zero(shipped):
    for layer in shipped.run("1C 55 7A BD").decoder.layers:
        assert not np.triu(layer.self_attention.weights, 1).any()


def test_a_trace_is_read_only_and_outlives_later_runs(shipped):
    trace = shipped.run("1C 55 7A")
    before = {name: array.copy() for name, array in activations(trace).items()}
    shipped.run("D6 8E 2B C4 A0")
    for name, array in activations(trace).items():
        assert not array.flags.writeable
        assert_array_equal(array, before[name])
    with pytest.raises(ValueError, match="read-only"):
        shipped.tensors["generator.bias"][0] = 1


def test_decoding_stops_at_max_steps(shipped):
    trace = shipped.run("1C 55 7A", max_steps=2)
    assert (trace.output, trace.ended) == (["7A", "55"], False)
    with pytest.raises(InputError, match="from 1 to 64, not 0"):
        shipped.run("1C", max_steps=0)


def test_threads_can_share_a_model(shipped):
    rows = [shipped.spec.codes[start : start + 2 + start % 5] for start in range(8)] * 4
    with ThreadPoolExecutor(4) as pool:
        assert [trace.output for trace in pool.map(shipped.run, rows)] == [list(row[::-1]) for row in rows]


def test_weights_that_overflow_get_a_message(shipped):
    with pytest.raises(InputError, match="overflow"):
        Model(shipped.spec, shipped.weights * np.float32(1e30)).run("1C 55")
