"""The colours of the whole application, as `#rrggbb` text that any thread may hold."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Theme:
    name: str
    window: str  # behind docks and toolbars
    base: str  # behind plots, tables and editors
    raised: str  # buttons
    text: str
    muted: str  # text of second rank, such as tick labels
    border: str
    grid: str
    accent: str
    good: str
    warning: str
    error: str
    chains: tuple[str, ...]

    def chain_colour(self, number: int) -> str:
        """The colour of chain `number`, counted from 1. It has the same hue in both themes."""
        return self.chains[(number - 1) % len(self.chains)]

    def palette(self) -> QPalette:
        role = QPalette.ColorRole
        palette = QPalette(QColor(self.raised), QColor(self.window))
        inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
        for colour, roles in (
            (self.text, inks),
            (self.base, (role.Base, role.ToolTipBase, role.HighlightedText)),
            (self.window, (role.AlternateBase,)),
            (self.muted, (role.PlaceholderText,)),
            (self.border, (role.Mid,)),
            (self.accent, (role.Highlight, role.Accent, role.Link, role.LinkVisited)),
        ):
            for each in roles:
                palette.setColor(each, QColor(colour))
        for each in inks:
            palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(blend(self.window, self.text, 0.4)))
        return palette

    def apply(self, application: QApplication) -> None:
        application.setStyle("Fusion")
        application.setPalette(self.palette())


def blend(under: str, over: str, share: float) -> str:
    """The colour that `over` gives when it is painted on `under` with opacity `share`."""
    pairs = zip(bytes.fromhex(under[1:]), bytes.fromhex(over[1:]), strict=True)
    return "#" + bytes(round(low + share * (high - low)) for low, high in pairs).hex()


# But for the violet and the olive, the chain colours are Okabe and Ito's, which suit colour blindness.
LIGHT = Theme(
    name="light",
    window="#f3f4f6",
    base="#ffffff",
    raised="#fafbfc",
    text="#1f2630",
    muted="#626c7a",
    border="#c9ced6",
    grid="#eef0f3",
    accent="#2563c9",
    good="#1a7f4b",
    warning="#9a6200",
    error="#c62f3b",
    chains=("#0072b2", "#e09400", "#009e73", "#cc6ba4", "#5b3fa8", "#d55e00", "#45a9e3", "#7d7a2a"),
)
DARK = Theme(
    name="dark",
    window="#22262d",
    base="#171a1f",
    raised="#30353e",
    text="#e3e6eb",
    muted="#99a2af",
    border="#434a55",
    grid="#23272e",
    accent="#6ea8fe",
    good="#56c98a",
    warning="#eab54e",
    error="#ff7b81",
    chains=("#3d9be0", "#f0ad24", "#1fbf92", "#e08bbb", "#a48cf0", "#f0742a", "#9bd8fa", "#c9c65a"),
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}
