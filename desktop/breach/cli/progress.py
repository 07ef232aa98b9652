"""Progress bars on stderr, where that is a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bars(logged: bool = True) -> Iterator[Callable[[str, float], None]]:
    """Yields report(name, share). Each name gets a bar on a terminal and, if `logged`, a line in a log."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TaskID

    console = Console(stderr=True)
    bars = Progress(console=console, redirect_stdout=False, transient=not logged)
    tasks: dict[str, TaskID] = {}

    def report(name: str, share: float) -> None:
        if name not in tasks:
            tasks[name] = bars.add_task(escape(name), total=1)
            if console.is_terminal:
                bars.start()
            elif logged:
                console.out(f"{name}...", highlight=False)
        bars.update(tasks[name], completed=share)

    try:
        yield report
    finally:
        if bars.live.is_started:
            bars.stop()


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """One bar that leaves no trace. Yields a function to tell how much is done, and of how much."""
    with progress_bars(logged=False) as report:
        report(title, 0)
        yield lambda done, total: report(title, done / max(total, 1))
