"""What a beat is made from: the exhibit, and the view of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from breach.model.experiments import ATTENTIONS, AttentionName, HeadId
from breach.model.model import Model
from breach.model.spec import Spec
from breach.model.trace import Trace
from breach.scene.exhibit import Age, Exhibit
from breach.scene.heads import telling_head
from breach.scene.view import View
from breach.scene.words import noun, token_names

if TYPE_CHECKING:
    from breach.scene.reader.subject import Read


@dataclass(frozen=True, eq=False)
class Show:
    exhibit: Exhibit
    view: View

    @property
    def trace(self) -> Trace:
        return self.exhibit.trace

    @property
    def spec(self) -> Spec:
        return self.trace.spec

    @property
    def noun(self) -> str:
        return noun(self.spec)

    @cached_property
    def codes(self) -> list[str]:
        """What each encoder slot holds."""
        return token_names(self.spec, self.trace.encoder.ids)

    @cached_property
    def holds(self) -> list[str]:
        """What each decoder slot holds: the pick before its own."""
        return token_names(self.spec, self.trace.decoder.ids)

    @cached_property
    def writes(self) -> list[str]:
        return token_names(self.spec, self.trace.picks)

    @cached_property
    def read(self) -> "Read":
        """The second subject: the reader, on the view's snippet. Its first use may fetch and train."""
        from breach.scene.reader.subject import Read, usual_exhibit

        return Read(self.exhibit.reader or usual_exhibit(), self.view)

    def head(self, block: AttentionName) -> HeadId:
        return self._heads[block]

    @cached_property
    def _heads(self) -> dict[AttentionName, HeadId]:
        return {block: telling_head(self.trace, block, self.view.choice(block)) for block in ATTENTIONS}

    def on(self, row: tuple[str, ...]) -> "Show":
        """The same view of another row."""
        view = self.view.with_row(row)
        return Show(self.exhibit.rerun(view), view)

    def by(self, model: Model) -> "Show":
        """The same view of another model with the same tokens and shape."""
        return (
            self
            if model is self.exhibit.model
            else Show(replace(self.exhibit, model=model).rerun(self.view), self.view)
        )

    def aged(self, age: Age) -> "Show":
        younger = self.by(self.exhibit.model_at(age))
        return self if younger is self else replace(younger, exhibit=replace(younger.exhibit, age=age))
