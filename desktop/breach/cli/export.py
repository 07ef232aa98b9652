"""`breach export`: pictures and clips, with no display needed."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from breach.cli.viewing import Viewing, with_viewing
from breach.errors import InputError
from breach.render.application import start_qt

if TYPE_CHECKING:
    from breach.export.job import Job


@with_viewing
def export(
    output: Annotated[
        str,
        Option(
            "--output", "-o", metavar="FILE", help=".png, .mp4, .webm, .gif, or FOLDER/ for numbered PNGs."
        ),
    ],
    viewing: Viewing,
    size: Annotated[str, Option(metavar="WxH", help="In pixels.")] = "1920x1080",
    fps: Annotated[int, Option(metavar="N", help="Frames a second.")] = 30,
    at: Annotated[
        str | None, Option(metavar="BEAT|SECONDS", help="The moment of a PNG.", show_default="the end")
    ] = None,
    duration: Annotated[float | None, Option(metavar="SECONDS", help="Fit the clip to this length.")] = None,
    first: Annotated[
        str | None, Option("--from", metavar="BEAT", help="The first beat, by name or number.")
    ] = None,
    last: Annotated[
        str | None, Option("--to", metavar="BEAT", help="The last beat, by name or number.")
    ] = None,
    per_step: Annotated[bool, Option("--per-step", help="One numbered file for each beat.")] = False,
    captions: Annotated[
        Literal["burned", "none", "vtt"],
        Option(case_sensitive=False, help="vtt writes them beside the clip."),
    ] = "burned",
    transparent: Annotated[bool, Option("--transparent", help="A PNG with no background.")] = False,
    bare: Annotated[bool, Option("--bare", help="No buffers, buttons or caption.")] = False,
    reduced_motion: Annotated[bool, Option("--reduced-motion", help="Cut instead of gliding.")] = False,
) -> None:
    """Save the deck as a picture or a clip.

    Examples:

    breach export 1C 55 7A BD -o x.png --size 3840x2160

    breach export -o lecture.mp4 --theme light --duration 20
    """
    from breach.export.job import Format, Job, format_of, parse_size
    from breach.scene.selection import from_to, moment_at
    from breach.scene.timeline import whole_run
    from breach.scene.view import Style

    kind, pixels = format_of(output), parse_size(size)
    show = viewing.show(Style(captions=captions == "burned", bare=bare, reduced_motion=reduced_motion))
    timeline = from_to(whole_run(show), first, last)
    if duration is not None:
        timeline = timeline.fitted(duration)
    seconds = None
    if at is not None:
        if kind is not Format.PNG or per_step:
            raise InputError("--at picks the moment of one PNG. For part of a clip, use --from and --to.")
        timeline, seconds = moment_at(timeline, at, show)
    run(
        Job(
            Path(output),
            kind,
            timeline,
            show.view.style,
            pixels,
            fps,
            seconds,
            transparent,
            captions == "vtt",
            per_step,
        )
    )


def run(job: "Job") -> None:
    """Exports with a progress bar, and prints what was written."""
    start_qt(window=False)
    from rich.console import Console
    from rich.progress import Progress

    from breach.export.exporter import export
    from breach.render.offscreen import Surface

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Exporting")
        paths = export(job, Surface(), lambda done, total: bar.update(task, completed=done, total=total))
    print(*paths, sep="\n")
