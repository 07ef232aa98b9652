"""Which head, and which slot, has the most to show. Found from the run's own numbers."""

import numpy as np

from breach.model.experiments import AttentionName, HeadId, depth
from breach.model.trace import Attention, Floats, Trace
from breach.scene.view import Choice

# A slot with a clear favourite and a visible runner-up shows best what a share is.
TELLING_SHARE = 0.68


def attention_of(trace: Trace, block: AttentionName, layer: int) -> Attention:
    if block == "encoder":
        return trace.encoder.layers[layer].self_attention
    found = trace.decoder.layers[layer]
    return found.cross_attention if block == "cross" and found.cross_attention else found.self_attention


def attention_path(block: AttentionName, layer: int) -> str:
    side = "encoder" if block == "encoder" else "decoder"
    return f"{side}.layers.{layer}.{'cross' if block == 'cross' else 'self'}_attention"


def shares_of(trace: Trace, head: HeadId) -> Floats:
    """[slot that asks, slot that is read]"""
    shares: Floats = attention_of(trace, head.attention, head.layer).weights[head.head]
    return shares


def telling_head(trace: Trace, block: AttentionName, choice: Choice) -> HeadId:
    """The user's layer and head where chosen, and otherwise the most telling."""
    every = range(depth(trace.spec, block))
    layers = [choice.layer] if choice.layer is not None else every[-1:] if block == "cross" else every
    heads = [choice.head] if choice.head is not None else range(trace.spec.heads)
    return max(
        (HeadId(block, layer, head) for layer in layers for head in heads), key=lambda h: _interest(trace, h)
    )


def telling_slot(trace: Trace, head: HeadId, slots: range | None = None) -> int:
    shares = shares_of(trace, head)
    # A slot that mostly reads itself draws one upright beam, which says little.
    dullness = np.abs(shares.max(axis=1) - TELLING_SHARE) + 0.3 * (
        shares.argmax(axis=1) == np.arange(len(shares))
    )
    return min(slots or range(len(shares)), key=lambda slot: dullness[slot])


def _interest(trace: Trace, head: HeadId) -> float:
    if head in trace.experiments.heads_off:
        return -np.inf
    shares = shares_of(trace, head)
    sharpness = float(shares.max(axis=1).mean())
    if head.attention != "cross":
        favourites = shares.argmax(axis=1)
        variety, outgoing = len(set(favourites)) / len(shares), (favourites != np.arange(len(shares))).mean()
        return float(
            0.4 * variety + 0.25 * outgoing + 2 * min(sharpness, TELLING_SHARE) - 2 * max(sharpness - 0.9, 0)
        )
    holds_the_pick = np.equal.outer(trace.picks, trace.encoder.ids)
    return float((shares * holds_the_pick).sum(axis=1).mean()) + 0.01 * sharpness
