from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose
from safetensors import safe_open
from safetensors.numpy import save_file

import breach
from breach.errors import InputError
from breach.model.reader.examples import batches, shipped_examples
from breach.model.reader.first_use import READERS_KEPT, cached_path, ready_reader
from breach.model.reader.handle import Optimiser, ReaderHandle
from breach.model.reader.model import load
from breach.model.reader.token_map import token_map
from breach.model.reader.tokenizer import Tokenizer, open_tokenizer
from breach.model.reader.training import ReaderRecipe, ReaderTrainer, untrained
from breach.model.training import Diverged
from reader.kit import GLUED, HERE, SMALL, tiny_tokenizer

RECIPE = ReaderRecipe(spec=SMALL, steps=360, rate=1e-2, checks=4)
SHORT = replace(RECIPE, steps=12)


@pytest.fixture(scope="module")
def trained(tokenizer):
    trainer = ReaderTrainer(RECIPE, tokenizer)
    trainer.advance(10**6)
    return trainer


def test_it_learns_its_examples(trained):
    history = trained.history
    assert trained.done
    assert history.check_steps == [0, 90, 180, 270, 360]
    assert history.learned[0] < 0.7 < 0.9 < history.learned[-1]
    assert history.rate.max() == pytest.approx(RECIPE.rate)


def test_each_checkpoint_scores_what_its_check_says_in_any_order(trained):
    exam = shipped_examples().exam
    for kept in (trained.history.checkpoints[place] for place in (4, 0, 2)):
        probs = kept.model().judge_all([example.code for example in exam])
        assert np.mean(probs.argmax(1) == [example.answer for example in exam]) == kept.check.accuracy


def test_training_only_the_examples_rows_equals_training_the_whole_table(tokenizer):
    trainer, start, learn = ReaderTrainer(SHORT, tokenizer), untrained(SHORT, tokenizer), SHORT.examples.learn
    for steps in (1, 7, 99):
        trainer.advance(steps)
    whole = ReaderHandle(start.spec)
    whole.load(start.weights)
    optimiser = Optimiser(whole, SHORT.rate * SMALL.width**0.5, 1, 12, 6)
    for places in islice(batches(learn, SHORT.batch, SHORT.seed), 12):
        optimiser.step(
            [tokenizer.ids(learn[i].code, SMALL.slots) for i in places], [learn[i].answer for i in places]
        )
    assert_allclose(trainer.model.weights, whole.weights(), atol=1e-6)
    assert_allclose(trainer.model.table_rows(range(300)), trainer.model.tensors["tokens.weight"])


def test_the_exam_has_no_say_in_the_weights(tokenizer):
    without = replace(SHORT, examples=replace(SHORT.examples, all=SHORT.examples.learn))
    assert (ready_reader(without, tokenizer).weights == ready_reader(SHORT, tokenizer).weights).all()


def test_a_run_that_diverges_says_so_and_keeps_its_last_good_model(tokenizer):
    trainer = ReaderTrainer(replace(RECIPE, rate=10, steps=10), tokenizer)
    with pytest.raises(Diverged, match="lower rate"):
        trainer.advance(10)
    assert trainer.done
    assert np.isfinite(trainer.model.run(GLUED).probs).all()


def test_the_token_map_sorts_itself_by_label(trained):
    first, last = trained.history.checkpoints[0].model(), trained.model
    found = token_map(first, last, RECIPE.examples)
    assert_allclose(found.axes.T @ found.axes, np.eye(2), atol=1e-5)
    before, after = (np.corrcoef(found.points(each)[:, 0], found.leaning)[0, 1] for each in (first, last))
    assert after > max(before, 0) + 0.1


def test_first_use_trains_once_and_again_only_if_the_cache_is_damaged(tokenizer):
    def shares_reported():
        shares = []
        assert ready_reader(SHORT, tokenizer, shares.append).spec.width == SMALL.width
        return shares

    assert shares_reported()[-1] == 1
    assert shares_reported() == []
    cached_path(SHORT, tokenizer).write_bytes(b"half a file")
    assert shares_reported()[-1] == 1


def test_the_cache_keeps_only_a_few_readers(tokenizer, cache):
    for seed in range(READERS_KEPT + 2):
        ready_reader(replace(SHORT, seed=seed, steps=1), tokenizer)
    assert len(list(cache.iterdir())) == READERS_KEPT


def test_a_saved_reader_opens_the_same_and_only_with_its_own_tokenizer(trained, tokenizer, tmp_path):
    path = tmp_path / "reader.safetensors"
    trained.model.save(path)
    assert (load(path, tokenizer).run(GLUED).logits == trained.model.run(GLUED).logits).all()
    (tmp_path / "tokenizer.json").write_text(tiny_tokenizer().to_str().replace("<pad>", "<nil>"))
    for other in (open_tokenizer(tmp_path), Tokenizer(tiny_tokenizer(310)._tokenizer)):
        with pytest.raises(InputError, match="another tokenizer"):
            load(path, other)


def test_neither_kind_of_model_opens_the_others_file(tokenizer):
    with pytest.raises(InputError, match='"kind" is "classifier"'):
        breach.load(HERE / "small.safetensors")
    with pytest.raises(InputError, match='"kind" is "seq2seq"'):
        load(HERE.parent / "reference" / "untrained.safetensors", tokenizer)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"activation": "relu"}, "activation"),
        ({"labels": '["vulnerable", "safe"]'}, "labels"),
        ({"heads": "3"}, "3 heads"),
        ({"breach": "2"}, "newer"),
    ],
)
def test_a_file_that_would_load_wrongly_is_refused(small, tokenizer, tmp_path, change, cause):
    with safe_open(HERE / "small.safetensors", "np") as file:
        save_file(dict(small.tensors), tmp_path / "odd.safetensors", file.metadata() | change)
    with pytest.raises(InputError, match=cause):
        load(tmp_path / "odd.safetensors", tokenizer)
