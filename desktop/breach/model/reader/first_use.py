"""The reader that is trained on first use, and kept for the next."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from breach.errors import InputError
from breach.model.reader.cache import cache_folder, fingerprint
from breach.model.reader.model import Reader, load
from breach.model.reader.tokenizer import Tokenizer, open_tokenizer
from breach.model.reader.training import ReaderRecipe, ReaderTrainer

Progress = Callable[[float], None]  # is told the share that is done; it may raise, to cancel
READERS_KEPT = 4  # each takes 29 MB


def train(recipe: ReaderRecipe, tokenizer: Tokenizer, progress: Progress) -> Reader:
    """The weights of the last step: choosing a checkpoint by the exam would be cheating."""
    progress(0)
    trainer = ReaderTrainer(replace(recipe, checks=0), tokenizer)
    while not trainer.done:
        trainer.advance(3)
        progress(trainer.step / recipe.total_steps)
    return trainer.model


def cached_path(recipe: ReaderRecipe, tokenizer: Tokenizer) -> Path:
    settings = recipe.spec, recipe.seed, recipe.total_steps, recipe.batch, recipe.rate
    return (
        cache_folder()
        / f"reader-{fingerprint(recipe.examples.digest, tokenizer.digest, settings)}.safetensors"
    )


def ready_reader(
    recipe: ReaderRecipe | None = None,
    tokenizer: Tokenizer | None = None,
    progress: Progress = lambda _: None,
) -> Reader:
    """`progress` is called only if there is training to do."""
    recipe, tokenizer = recipe or ReaderRecipe(), tokenizer or open_tokenizer()
    path = cached_path(recipe, tokenizer)
    with suppress(InputError):  # not there yet, or damaged
        return load(path, tokenizer)
    reader = train(recipe, tokenizer, progress)
    reader.save(path)
    with suppress(OSError):  # another run may be tidying too
        kept = sorted(
            path.parent.glob("reader-" + "[0-9a-f]" * 16 + ".safetensors"),
            key=lambda each: each.stat().st_mtime,
        )
        for old in kept[:-READERS_KEPT]:
            old.unlink()
    return reader
