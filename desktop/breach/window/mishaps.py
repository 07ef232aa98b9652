"""An error that nobody foresaw is logged and told calmly, and the deck goes on."""

import logging
import sys
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from types import TracebackType

from platformdirs import user_log_path

from breach.errors import BreachError

LOG_BYTES = 1_000_000


def catch_mishaps(tell: Callable[[str], None]) -> None:
    log, path = logging.getLogger("breach"), user_log_path("breach", appauthor=False) / "breach.log"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(path, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8", delay=True)
    except OSError:
        where = "the terminal"
    else:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(handler)
        where = str(path)

    def report(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        if isinstance(error, BreachError):
            tell(str(error))
        else:
            log.error("Unexpected error", exc_info=(kind, error, traceback))
            tell(f"That did not work, but nothing is lost and the deck goes on. The details are in {where}.")

    sys.excepthook = report
