"""The flags that choose what the deck shows, shared by the commands that draw."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from breach.cli.options import Codes, Weights, flag_group, with_experiments
from breach.model.experiments import AttentionName

if TYPE_CHECKING:
    from breach.scene.show import Show
    from breach.scene.view import Style

TextSize = Literal["normal", "large", "largest"]
TextSizeFlag = Annotated[TextSize | None, Option(case_sensitive=False, help="Larger suits a small picture.")]
ThemeFlag = Annotated[
    Literal["dark", "light"] | None, Option(case_sensitive=False, help="Light suits a lit room.")
]


@dataclass(frozen=True)
class Viewing:
    codes: list[str] | None = None
    weights: Path | None = None
    theme: str | None = None
    text_size: TextSize | None = None
    layer: int | None = None
    head: int | None = None
    attention: AttentionName = "cross"
    scores: bool = False
    experiments: str = ""

    def show(self, usual: "Style") -> "Show":
        """Loads the model and runs it. What no flag sets comes from `usual`."""
        from breach.model.evaluation import parse_experiments
        from breach.model.model import load
        from breach.model.rows import parse_row
        from breach.scene.exhibit import Exhibit
        from breach.scene.show import Show
        from breach.scene.view import TEXT_SCALES, Choice, View, example_row

        model = load(self.weights)
        row = example_row(model.spec) if self.codes is None else parse_row(" ".join(self.codes), model.spec)
        scales = dict(zip(("normal", "large", "largest"), TEXT_SCALES, strict=True))
        choice = Choice(*(None if number is None else number - 1 for number in (self.layer, self.head)))
        view = (
            View(row, experiments=parse_experiments(self.experiments, model), scores=self.scores, style=usual)
            .styled(
                theme=self.theme or usual.theme, text_scale=scales.get(self.text_size or "", usual.text_scale)
            )
            .choosing(self.attention, choice, model.spec)
        )
        return Show(Exhibit.of(model, view), view)


@with_experiments
def viewing_from_flags(
    codes: Codes = None,
    weights: Weights = None,
    theme: ThemeFlag = None,
    text_size: TextSizeFlag = None,
    layer: Annotated[int | None, Option(metavar="N", help="The layer to show, from 1.")] = None,
    head: Annotated[
        int | None, Option(metavar="N", help="The head to show, from 1. By default the most telling.")
    ] = None,
    attention: Annotated[
        AttentionName, Option(case_sensitive=False, help="What --layer and --head choose in.")
    ] = "cross",
    scores: Annotated[bool, Option("--scores", help="Raw scores on bars and grids, not shares.")] = False,
    experiments: str = "",
) -> Viewing:
    return Viewing(codes or None, weights, theme, text_size, layer, head, attention, scores, experiments)


with_viewing = flag_group("viewing", viewing_from_flags)
