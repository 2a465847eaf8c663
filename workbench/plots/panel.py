"""The widget that every plot panel is."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from workbench.scene import Scene
from workbench.theme import LIGHT, Theme


class Panel(QWidget):
    title = ""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.theme = LIGHT
        self.scene: Scene | None = None

    def show_scene(self, scene: Scene) -> None:
        """Call this in every frame while the panel is visible, also when nothing has changed."""
        self.scene = scene

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme

    def reset_view(self) -> None:
        """Undo the user's zooming and panning."""

    def paint_onto(self, painter: QPainter, target: QRectF, scene: Scene) -> None:
        """Paint the finished picture of `scene`, however long that takes. The panel need not be visible."""

    def shut_down(self) -> None:
        """End the panel's threads."""
