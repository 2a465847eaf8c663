"""The verdict: each finding as a card that points at its place in the plots, with buttons that fix it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QPushButton, QScrollArea, QSizePolicy, QWidget

from samplers.diagnostics import Finding, Fix, Verdict
from workbench.editors import boxes
from workbench.editors.labels import Text, Tone, tooltip
from workbench.state import fixes
from workbench.state.bench import Bench
from workbench.state.scouting import NONE_FOUND

_SCOUTS = "Scouts, which are spare chains from distant starts, search for mass that the chains never reached."
_LOOKS: dict[str, tuple[str, Tone]] = {
    "problems": ("▲", "warning"),
    "no-problems-found": ("●", "good"),
    "too-early": ("○", "muted"),
}


class FixButtons(QWidget):
    """In a row if they fit, or else in a column. They are relabelled and not remade, so that no click is lost."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self._fixes: list[Fix] = []
        self.buttons: list[QPushButton] = []
        self._box = boxes.row(self, gap=4, margins=(0, 3, 0, 0))
        self._box.addStretch()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_fixes(self, offered: Sequence[Fix]) -> None:
        self._fixes = [fix for fix in offered if fixes.can_apply(self._bench, fix)]
        for position in range(len(self.buttons), len(self._fixes)):
            self.buttons.append(button := QPushButton(autoDefault=True))  # so that Enter presses it
            button.clicked.connect(lambda *, position=position: fixes.apply(self._bench, self._fixes[position]))
            self._box.insertWidget(position, button, 0, Qt.AlignmentFlag.AlignLeft)
        for position, button in enumerate(self.buttons):
            button.setVisible(position < len(self._fixes))
        for button, fix in zip(self.buttons, self._fixes, strict=False):
            button.setText(fixes.label(self._bench, fix).replace("&", "&&"))
        self.setVisible(bool(self._fixes))
        self._flow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._flow()

    def _flow(self) -> None:
        fits = sum(button.sizeHint().width() + 4 for button in self.buttons[: len(self._fixes)]) <= self.width()
        self._box.setDirection(QBoxLayout.Direction.LeftToRight if fits else QBoxLayout.Direction.TopToBottom)


class Card(QFrame):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.finding: Finding | None = None
        self.title, self.message, self.advice = Text(tone="heading"), Text(), Text(tone="muted")
        self.fixes = FixButtons(bench)
        self.setObjectName("card")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("Click to see where in the plots, and again to see everything")
        boxes.column(self, self.title, self.message, self.fixes, self.advice, gap=3, margins=(9, 6, 8, 8))

    def show_finding(self, finding: Finding | None) -> None:
        self.finding = finding
        self.setVisible(finding is not None)
        if finding:
            self.title.say(finding.title)
            self.message.say(finding.message)
            self.advice.say(finding.advice)
            self.fixes.show_fixes(finding.fixes)
            self.setAccessibleName(f"{finding.title}. {finding.message}")
        if self.property("lit") != (lit := finding == self._bench.view.finding):
            self.setProperty("lit", lit)
            self.style().polish(self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._toggle()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._toggle()
        else:
            super().keyPressEvent(event)

    def _toggle(self) -> None:
        self._bench.highlight(None if self.finding == self._bench.view.finding else self.finding)


class VerdictDock(QScrollArea):
    def __init__(self, bench: Bench) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._bench = bench
        self.setAccessibleName("Verdict")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumSize(220, 90)
        self.headline, self.detail, self.fixes = Text(), Text(tone="muted"), FixButtons(bench)
        self.headline.setObjectName("headline")
        self.cards: list[Card] = []
        self.scout, self.scouted = QPushButton(autoDefault=True), Text(tone="muted")
        self.scout.setToolTip(tooltip(_SCOUTS))
        self.scout.clicked.connect(bench.scout)
        bench.counted.connect(self._show_scout)
        page = QWidget()
        page.setObjectName("page")
        self._column = boxes.column(page, self.headline, self.detail, self.fixes, gap=6, margins=(10, 8, 10, 8))
        self._column.addWidget(self.scout, 0, Qt.AlignmentFlag.AlignLeft)
        self._column.addWidget(self.scouted)
        self._column.addStretch()
        self.setWidget(page)
        for signal in (bench.summarized, bench.view_changed, bench.runner.changed):
            signal.connect(self._show)
        self._show()

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Its own focus cannot be seen, so the shortcut goes on to the first card or button."""
        parts = (*self.cards, *self.fixes.buttons, self.scout)
        if event.reason() == Qt.FocusReason.ShortcutFocusReason:
            for first in [part for part in parts if part.isVisible() and part.isEnabled()][:1]:
                first.setFocus(Qt.FocusReason.TabFocusReason)

    def _show_scout(self) -> None:
        """A clean verdict says for itself that the scouts found nothing."""
        bench, verdict = self._bench, self._bench.statistics.verdict
        self.scout.setVisible(bench.can_scout or bench.scouting.busy)
        self.scout.setEnabled(bench.can_scout)
        self.scout.setText("Looking…" if bench.scouting.busy else "Look for missed modes")
        clean = verdict is None or verdict.status == "no-problems-found"
        self.scouted.say(NONE_FOUND if bench.draws.missed == () and not clean else "")

    def _why_none(self) -> str:
        bench, runner = self._bench, self._bench.runner
        if bench.scene.draws.chains:
            return "Reading the draws…"
        if runner.builder.preparation and not bench.draws.chains:
            return "Setting up…"
        mistaken = runner.error and runner.target_failed and not runner.project.source.model.isspace()
        return "The chains start once the mistake is mended" if mistaken else "No chains to judge"

    def _show(self) -> None:
        bench = self._bench
        verdict = bench.statistics.verdict or Verdict("too-early", self._why_none())
        symbol, tone = _LOOKS[verdict.status]
        if bench.runner.stale:
            self.headline.say(f"{symbol} Last good run: {verdict.headline}", "muted")
        else:
            self.headline.say(f"{symbol} {verdict.headline}", tone)
        self.detail.say(verdict.detail)
        self.fixes.show_fixes(verdict.fixes)
        while len(self.cards) < len(verdict.findings):
            self.cards.append(Card(bench))
            self._column.insertWidget(len(self.cards), self.cards[-1])
        for position, card in enumerate(self.cards):
            card.show_finding(verdict.findings[position] if position < len(verdict.findings) else None)
