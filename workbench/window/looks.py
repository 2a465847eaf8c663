"""The style sheet, and the choice of theme."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from samplers.resources import RESOURCES
from workbench.theme import DARK, LIGHT, THEMES, Theme, blend

SYSTEM = "system"


def theme_called(name: str) -> Theme:
    """Any other name follows the desktop."""
    return THEMES.get(name) or (DARK if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT)


def style_sheet(theme: Theme) -> str:
    selected, hovered = blend(theme.base, theme.accent, 0.14), blend(theme.window, theme.text, 0.08)
    rule = blend(theme.window, theme.border, 0.7)
    tick = (RESOURCES / "icons" / f"tick-{theme.name}.svg").as_posix()
    return f"""
    QMainWindow::separator {{ background: {theme.window}; width: 5px; height: 5px; }}
    QMainWindow::separator:hover {{ background: {theme.border}; }}
    QMenu {{ border: 1px solid {theme.border}; }}
    QMenuBar {{ background: {theme.window}; }}
    QToolBar {{ background: {theme.window}; border: none; border-bottom: 1px solid {rule}; padding: 3px 6px; }}
    QToolBar::separator {{ background: {rule}; width: 1px; margin: 5px 8px; }}
    QToolBar QLabel {{ padding: 0 5px; }}
    QToolBar#fault {{ background: {blend(theme.window, theme.error, 0.15)}; }}
    QToolBar[notice="true"] {{ background: {blend(theme.base, theme.warning, 0.16)}; spacing: 6px; }}
    QStatusBar {{ border-top: 1px solid {rule}; }}
    QStatusBar::item {{ border: none; }}
    QToolTip {{ color: {theme.text}; background: {theme.base}; border: 1px solid {theme.border}; padding: 4px; }}

    QLabel[tone="muted"] {{ color: {theme.muted}; }}
    QLabel[tone="good"] {{ color: {theme.good}; }}
    QLabel[tone="warning"] {{ color: {theme.warning}; }}
    QLabel[tone="error"] {{ color: {theme.error}; }}
    QLabel[tone="heading"], QLabel#headline {{ font-weight: bold; }}
    QLabel[tone="problem"] {{
        color: {theme.error}; background: {blend(theme.base, theme.error, 0.08)}; border-radius: 3px; padding: 4px 2px;
    }}

    QToolButton#section, QToolButton#subsection {{ border: 1px solid transparent; padding: 2px 0; margin-left: -6px; }}
    QToolButton#section {{ font-weight: bold; }}
    QToolButton#subsection {{ color: {theme.accent}; padding: 0; }}
    QToolButton#link {{ color: {theme.accent}; }}
    QToolButton#section:focus, QToolButton#subsection:focus {{ background: {hovered}; border-radius: 3px; }}

    QMainWindow > QTabBar {{ qproperty-drawBase: 0; }}
    QMainWindow > QTabBar::tab {{
        color: {theme.muted}; border: none; border-bottom: 2px solid transparent; padding: 4px 5px 3px 5px;
    }}
    QMainWindow > QTabBar::tab:selected {{ color: {theme.text}; border-color: {theme.accent}; }}
    QMainWindow > QTabBar::tab:hover, QMainWindow > QTabBar::tab:focus {{ background: {hovered}; }}

    QCheckBox::indicator:unchecked, QTableView::indicator:unchecked {{
        width: 12px; height: 12px; border: 1px solid {blend(theme.base, theme.muted, 0.7)}; background: {theme.base};
    }}
    QCheckBox::indicator:checked, QTableView::indicator:checked {{
        width: 12px; height: 12px; border: 1px solid {theme.accent}; background: {theme.accent}; image: url("{tick}");
    }}
    QCheckBox::indicator:unchecked:focus, QCheckBox::indicator:checked:focus {{ border-color: {theme.text}; }}

    QTableView {{ selection-background-color: {selected}; }}
    QListWidget::item {{ padding: 2px 4px; }}
    QListWidget::item:selected {{ color: {theme.text}; background: {selected}; }}
    QTableCornerButton::section {{ background: {theme.base}; border: none; }}
    QHeaderView {{ background: {theme.base}; }}
    QHeaderView::section {{
        color: {theme.muted}; background: {theme.base}; border: none; border-bottom: 1px solid {rule}; padding: 3px 2px;
    }}

    QWidget#page {{ background: {theme.base}; }}
    QFrame#card {{ border: 1px solid {rule}; border-radius: 4px; }}
    QFrame#card:hover, QFrame#card:focus {{ border-color: {theme.accent}; }}
    QFrame#card[lit="true"] {{ background: {selected}; border-color: {theme.accent}; }}

    QScrollBar {{ background: transparent; border: none; }}
    QScrollBar:vertical {{ width: 9px; }}
    QScrollBar:horizontal {{ height: 9px; }}
    QScrollBar::handle {{ background: {theme.border}; border-radius: 3px; margin: 1px; }}
    QScrollBar::handle:vertical {{ min-height: 24px; }}
    QScrollBar::handle:horizontal {{ min-width: 24px; }}
    QScrollBar::handle:hover {{ background: {theme.muted}; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    """
