"""What the mirror and the reader have in common: fixed weights, and a native model that holds them."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Generic, TypeVar

from breach.model.handle import BaseHandle
from breach.model.library import Library
from breach.model.trace import Floats, frozen

SomeHandle = TypeVar("SomeHandle", bound=BaseHandle)


class Weighted(ABC, Generic[SomeHandle]):
    """Immutable, cheap to make, and safe to share between threads."""

    def __init__(self, weights: Floats, native: Library | None) -> None:
        self.native = native
        self._weights = frozen(weights)
        self._handle: SomeHandle | None = None
        self._lock = threading.Lock()

    @abstractmethod
    def _new_handle(self) -> SomeHandle: ...

    @property
    def weights(self) -> Floats:
        """Every tensor, end to end."""
        return self._weights

    @contextmanager
    def handle(self) -> Iterator[SomeHandle]:
        """The native model, for this thread alone until the block ends."""
        with self._lock:
            if self._handle is None:
                handle = self._new_handle()
                handle.load(self.weights)
                self._handle = handle
            yield self._handle

    @cached_property
    def tensors(self) -> Mapping[str, Floats]:
        """The weights by their PyTorch names. Tables are [out, in]."""
        with self.handle() as handle:
            return handle.named(self.weights)
