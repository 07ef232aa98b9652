"""Figures that take hundreds of rows to measure. Each is measured once for a model."""

from functools import lru_cache

from breach.errors import InputError
from breach.model import evaluation
from breach.model.evaluation import HeadScore
from breach.model.experiments import NO_EXPERIMENTS, TITLES, Experiments, HeadId
from breach.model.model import Model
from breach.scene.words import spoken_percent

UNKNOWN = "an unmeasured share"
LITTLE_HARM = 0.05


@lru_cache(maxsize=32)
def accuracy(model: Model, experiments: Experiments, length: int | None = None) -> str:
    try:
        if length is None:
            return spoken_percent(evaluation.quick_accuracy(model, experiments).share)
        scores = evaluation.accuracy_by_length(model, [length], experiments=experiments)
    except InputError:  # the model has no task, or there are no such rows
        return UNKNOWN
    return spoken_percent(scores[0].accuracy) if scores else UNKNOWN


@lru_cache(maxsize=2)
def _head_scores(model: Model) -> list[HeadScore]:
    return evaluation.head_scores(model, NO_EXPERIMENTS)


def worst_head(model: Model) -> HeadId:
    return _head_scores(model)[0].head


def worst_head_name(model: Model) -> str:
    if model.spec.task is None:
        return "unmeasured"
    block, layer, head = worst_head(model)
    return f"head {head + 1} of layer {layer + 1}’s {TITLES[block]}"


def spare_heads(model: Model) -> int | str:
    if model.spec.task is None:
        return "an unmeasured number"
    usual = evaluation.quick_accuracy(model).share
    return sum(usual - score.accuracy < LITTLE_HARM for score in _head_scores(model))
