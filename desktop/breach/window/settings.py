"""What survives a restart. A value that cannot be read is the usual one; it never stops a launch."""

import json
import logging
from collections.abc import Collection
from dataclasses import replace
from typing import Any, TypeVar

from platformdirs import user_config_path

from breach.errors import BreachError
from breach.files import replacing
from breach.scene.theme import THEMES
from breach.scene.view import TEXT_SCALES, Style

VERSION = 1
Value = TypeVar("Value")


class Settings:
    """Keys that this version does not know are kept as they are."""

    def __init__(self) -> None:
        self.path = user_config_path("breach", appauthor=False) / "settings.json"
        try:
            stored = json.loads(self.path.read_bytes())
        except (OSError, ValueError, RecursionError):
            stored = None
        self._values: dict[str, Any] = stored if isinstance(stored, dict) else {}

    def get(self, key: str, usual: Value, among: Collection[Value] | None = None) -> Value:
        value: Value = self._values.get(key, usual)
        return value if type(value) is type(usual) and (among is None or value in among) else usual

    def set(self, **values: object) -> None:
        if all(self._values.get(key) == value for key, value in values.items()):
            return
        self._values = {"breach-settings": VERSION} | self._values | values
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self.path) as draft:
                draft.write_text(json.dumps(self._values, indent=2), encoding="utf-8")
        except (OSError, BreachError) as error:
            logging.getLogger(__name__).warning("The settings were not saved: %s", error)

    def style(self) -> Style:
        usual = Style()
        return replace(
            usual,
            theme=self.get("theme", usual.theme, THEMES),
            text_scale=self.get("text_scale", usual.text_scale, TEXT_SCALES),
            reduced_motion=self.get("reduced_motion", usual.reduced_motion),
        )

    def keep_style(self, style: Style) -> None:
        self.set(theme=style.theme, text_scale=style.text_scale, reduced_motion=style.reduced_motion)
