"""A widget that shows a Frame."""

from collections.abc import Callable

from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QWidget

from breach.render.fonts import measure
from breach.render.renderer import Renderer
from breach.scene.frame import Frame, Viewport


class FrameView(QOpenGLWidget):
    def __init__(self, source: Callable[[Viewport], Frame], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._source = source
        self._renderer: Renderer | None = None
        self.shown: Frame | None = None

    def initializeGL(self) -> None:
        """Runs again whenever Qt makes a new context, as it may for full screen."""
        self._renderer = Renderer()

    def paintGL(self) -> None:
        ratio = self.devicePixelRatioF()
        width, height = round(self.width() * ratio), round(self.height() * ratio)
        if self._renderer and width and height:
            self.shown = self._source(Viewport(width, height, measure))
            self._renderer.draw(self.shown)
