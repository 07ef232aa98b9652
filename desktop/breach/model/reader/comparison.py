"""The experiment: several models learn the same examples, and sit the same exam."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from breach.files import replacing
from breach.model.reader import baselines, pretrained
from breach.model.reader.cache import cache_folder, fingerprint
from breach.model.reader.examples import Examples
from breach.model.reader.first_use import Progress, train
from breach.model.reader.results import Arm, Comparison, Key, Run
from breach.model.reader.spec import ReaderSpec
from breach.model.reader.tokenizer import Tokenizer
from breach.model.reader.training import ReaderRecipe

Verdicts = tuple[list[int], int]  # one for each example, and the model's number of parameters
Learner = Callable[[int, Progress], Verdicts]  # takes a seed


def from_scratch(examples: Examples, tokenizer: Tokenizer, seed: int, progress: Progress) -> Verdicts:
    reader = train(ReaderRecipe(examples, seed=seed), tokenizer, progress)
    return reader.judge_all([example.code for example in examples.all]).argmax(
        1
    ).tolist(), reader.weights.size


def saved_run(model: str, keeps_weights: bool, examples: Examples, seed: int) -> Path:
    files = sorted((each.name, each.stat().st_mtime) for each in Path(model).glob("*") if each.is_file())
    name = fingerprint(model, files, keeps_weights, examples.digest, seed, pretrained.RECIPE)
    return cache_folder() / f"run-{name}.json"


def fine_tuned(
    model: str, keeps_weights: bool, examples: Examples, again: bool, seed: int, progress: Progress
) -> Verdicts:
    """A run takes minutes, so each is saved as it ends, and an interrupted comparison resumes."""
    path = saved_run(model, keeps_weights, examples, seed)
    if not again:
        with suppress(OSError, ValueError):
            verdicts, parameters = json.loads(path.read_bytes())
            return verdicts, parameters
    progress(0)
    result = pretrained.fine_tune(model, keeps_weights, examples, seed, progress)
    with replacing(path) as draft:
        draft.write_text(json.dumps(result), encoding="utf-8")
    return result


def run_comparison(
    examples: Examples,
    tokenizer: Tokenizer,
    model: str | None,
    seeds: Sequence[int],
    *,
    command: str,
    again: bool = False,
    progress: Callable[[str, float], None] = lambda _name, _share: None,
) -> Comparison:
    def marked(seed: int | None, verdicts: list[int]) -> Run:
        pairs = zip(verdicts, examples.all, strict=True)
        return Run(seed, "".join(str(int(verdict == example.answer)) for verdict, example in pairs))

    def fixed(key: Key, name: str, result: Verdicts) -> Arm:
        return Arm(key, name, result[1], (marked(None, result[0]),))

    def seeded(key: Key, name: str, learner: Learner) -> Arm:
        results = {seed: learner(seed, partial(progress, f"{name}, seed {seed}")) for seed in seeds}
        return Arm(key, name, results[seeds[0]][1], tuple(marked(seed, results[seed][0]) for seed in seeds))

    large = []
    if model:  # first, so that a wrong name is found at once
        short = Path(model).name or model
        large = [
            seeded("pretrained", f"{short}, pretrained", partial(fine_tuned, model, True, examples, again)),
            seeded("random", f"{short}, random weights", partial(fine_tuned, model, False, examples, again)),
        ]
    arms = (
        fixed("chance", "chance", baselines.chance(examples)),
        fixed("bag", "bag of tokens", baselines.bag_of_tokens(examples, tokenizer, ReaderSpec().slots)),
        seeded("ours", "ours, from scratch", partial(from_scratch, examples, tokenizer)),
        *reversed(large),
    )
    parts, pairs, topics = zip(*((each.part, each.pair, each.topic) for each in examples.all), strict=True)
    return Comparison(command, model, examples.digest, parts, pairs, topics, arms)
