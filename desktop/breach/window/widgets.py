"""Small widgets that several panels use."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QLayout, QMessageBox, QToolButton, QWidget

Widget = TypeVar("Widget", bound=QWidget)


def named(widget: Widget, name: str) -> Widget:
    """Gives a control its name, for screen readers and as its tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    return widget


def choices(name: str, *texts: str) -> QComboBox:
    box = named(QComboBox(), name)
    box.addItems(texts)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return box


def button(text: str, tip: str, action: Callable[[], object], checkable: bool = False) -> QToolButton:
    """A click leaves the focus where it was, so that the keys go on working."""
    made = named(QToolButton(), tip)
    made.setText(text.replace("&", "&&"))
    made.setCheckable(checkable)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: action())
    return made


def action_button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setAccessibleName(action.iconText())
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def plain_label(text: str = "", role: str = "", wraps: bool = False) -> QLabel:
    """Never reads its text as HTML. `role` is "muted", "problem" or "heading"."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    label.setProperty("role", role)
    return label


def side_by_side(*parts: QWidget | QLayout | int | None, spacing: int = 6) -> QHBoxLayout:
    """A number is a gap, and None takes up the slack."""
    layout = QHBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        elif part is None:
            layout.addStretch()
        else:
            layout.addSpacing(part)
    return layout


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def tell(parent: QWidget, title: str, message: str) -> None:
    """A message that waits to be read, while the window goes on."""
    box = QMessageBox(QMessageBox.Icon.Information, title, message, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
