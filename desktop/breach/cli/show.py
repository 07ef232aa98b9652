"""`breach` and `breach show`: the window."""

from breach.cli.viewing import Viewing, with_viewing
from breach.render.application import start_qt


@with_viewing
def show(viewing: Viewing) -> None:
    """Open the window on a row. Example: breach show 1C 55 7A --theme light"""
    open_on(viewing)


def open_on(viewing: Viewing) -> None:
    from breach.window.settings import Settings

    shown = viewing.show(Settings().style())
    application = start_qt(window=True)
    from breach.window.launch import open_window, run_until_closed

    window = open_window(application, shown)
    window.session.player.play()
    run_until_closed(application)
