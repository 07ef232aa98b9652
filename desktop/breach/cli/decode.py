"""`breach decode`: print the model's answer."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from breach.cli.options import Codes, Json, Weights, with_experiments
from breach.errors import InputError
from breach.files import replacing
from breach.model.rows import format_row
from breach.model.spec import DEFAULT_STEPS

if TYPE_CHECKING:
    from breach.model.trace import Trace


@with_experiments
def decode(
    codes: Codes = None,
    weights: Weights = None,
    as_json: Json = False,
    max_steps: Annotated[int, Option(metavar="N", help="Stop after this many tokens.")] = DEFAULT_STEPS,
    save: Annotated[Path | None, Option(metavar="FILE.npz", help="Also write every activation.")] = None,
    experiments: str = "",
) -> None:
    """Print the model's answer to a row. Example: breach decode 1C 55 7A"""
    from breach.model.evaluation import parse_experiments
    from breach.model.model import load

    model = load(weights)
    trace = model.run(
        " ".join(codes or ()), max_steps=max_steps, experiments=parse_experiments(experiments, model)
    )
    if save:
        save_activations(trace, save)
    print(json.dumps(report(trace)) if as_json else format_row(trace.output, trace.spec))
    for note in notes(trace):
        print(note, file=sys.stderr)


def notes(trace: "Trace") -> Iterator[str]:
    spec, length = trace.spec, len(trace.input)
    for phrase in trace.experiments.describe(spec):
        yield f"Experiment: {phrase}."
    if spec.lengths and not spec.trained_on(length):
        yield "This model never saw a row of {}: it trained on {} to {}.".format(length, *spec.lengths)
    if not trace.ended:
        yield f"It had not picked EOS after {len(trace.picks)} steps."
    if trace.answer and trace.wrong_steps:
        yield f"The right answer is {format_row([spec.tokens[token] for token in trace.answer[:-1]], spec)}."
    for step in sorted({each.step for each in trace.experiments.forced | trace.experiments.beams}):
        if step >= len(trace.picks):
            yield f"The answer ended before output slot {step}, so that experiment changed nothing."


def report(trace: "Trace") -> dict[str, object]:
    layers = trace.decoder.layers
    crosses = [layer.cross_attention for layer in layers if layer.cross_attention]
    return {
        "input": trace.input,
        "output": trace.output,
        "ended": trace.ended,
        "encoder_attention": [layer.self_attention.weights.tolist() for layer in trace.encoder.layers],
        "steps": [
            {
                "token": trace.spec.tokens[pick],
                "logits": trace.logits[step].tolist(),
                "probs": trace.probs[step].tolist(),
                "self_attention": [
                    each.self_attention.weights[:, step, : step + 1].tolist() for each in layers
                ],
                "cross_attention": [cross.weights[:, step].tolist() for cross in crosses],
            }
            for step, pick in enumerate(trace.picks)
        ],
    }


def save_activations(trace: "Trace", path: Path) -> None:
    import numpy as np

    from breach.model.capture import activations

    if path.suffix.lower() != ".npz":
        raise InputError(f"Cannot save activations as {path}: the name must end in .npz.")
    words = {"tokens": trace.spec.tokens, "input": trace.input, "output": trace.output}
    arrays: dict[str, Any] = {
        **activations(trace),
        **{name: np.array(each, str) for name, each in words.items()},
    }
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, picks=trace.picks, experiments=str(trace.experiments), **arrays)
