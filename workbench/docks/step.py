"""The arithmetic of the followed chain's latest step, in type that can be read across a room."""

import re
from collections.abc import Sequence
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QWidget

from workbench.editors import boxes
from workbench.editors.fields import Choice
from workbench.editors.labels import Line, Text
from workbench.icons import swatch
from workbench.state.bench import Bench
from workbench.state.playback import SLOW_PACE
from workbench.state.updates import Row, by_update

_PIXELS = 13, 21  # the smallest and the largest type
_GLUED = (  # what a line is not broken within
    r"\([^()=]*\)",  # a point, or a function's arguments
    r"(?<=\()\w+ = |(?<=, )\w+ = ",
    r" [/~<>≤≥] ",
    r"[=×] |\b(from|to|gave|drew|and) +(?=[-(\d])",
)


def _paragraph(line: str) -> str:
    """A long line breaks between its terms, and is indented where it goes on."""
    for pattern in _GLUED:
        line = re.sub(
            pattern,
            lambda found: "\N{WORD JOINER}".join(found[0].replace("  ", " ").replace(" ", "\N{NO-BREAK SPACE}")),
            line,
        )
    return f"<p style='margin: 0 0 4px 14px; text-indent: -14px'>{escape(line)}</p>"


def _sweep(updates: Sequence[Row]) -> str:
    lines = (f"• {line}" for line in by_update(updates))
    return "\n".join(["One iteration is one sweep through these updates. The Nodes tab gives the reasons.", *lines])


class StepDock(QScrollArea):
    def __init__(self, bench: Bench) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._bench = bench
        self._listed: object = None
        self._pixels = _PIXELS[1]
        self.lines: tuple[str, ...] = ()
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.chain = Choice("Followed chain", "Whose steps are drawn. You can also click its row under Chains.")
        self.chain.setFixedWidth(self.fontMetrics().horizontalAdvance("Chain 000") + 48)
        self.count, self.arithmetic, self.hint = Line("muted"), Text(), Text(tone="muted")
        self.arithmetic.setTextFormat(Qt.TextFormat.RichText)
        self.arithmetic.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._row = QWidget()
        boxes.row(self._row, QLabel("Follow"), self.chain, self.count, gap=8).setStretch(2, 1)
        page = QWidget()
        page.setObjectName("page")
        boxes.column(page, self._row, self.arithmetic, self.hint, gap=6, margins=(10, 6, 10, 4)).addStretch()
        self.setWidget(page)
        self.setFocusProxy(self.chain)
        self.chain.activated.connect(lambda: bench.look(followed=self.chain.currentData()))
        bench.framed.connect(self._show_step)
        bench.counted.connect(self._show_chains)
        bench.runner.loaded.connect(self._fit_afresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_afresh()

    def _show_chains(self) -> None:
        bench = self._bench
        chains = {chain.number: chain for chain in bench.scene.draws.chains}
        if (listed := ([*chains], bench.theme)) != self._listed:
            self._listed = listed
            self.chain.clear()
            for number in chains:
                self.chain.addItem(swatch(bench.theme.chain_colour(number)), f"Chain {number}", number)
        self.chain.setCurrentIndex(self.chain.findData(bench.followed))
        sampling = chains[bench.followed].sampling if bench.followed in chains else None
        if not (sampling and self.lines):
            self.count.say("")
        elif bench.draws.independent and sampling.proposals:
            self.count.say(f"{sampling.iterations:,} kept of {sampling.proposals:,}")
        else:
            self.count.say(f"step {sampling.iterations:,}" + " (tuning)" * (sampling.iterations <= bench.warm_up))
        self._row.setVisible(not (bench.run and bench.run.target.model and not bench.run.plan.kernel.explain))
        self.hint.say("" if self.lines else self._why_empty())

    def _why_empty(self) -> str:
        run = self._bench.runner.run
        if run and run.target.model and not run.plan.kernel.explain and self._bench.updates.rows:
            return _sweep(self._bench.updates.rows)
        if run is None or run is not self._bench.feed or not run.plan.kernel.explain:
            return "There is no record of these chains' single steps."
        return f"Press Step (F6), or run at {SLOW_PACE}/s or less, to see what the sampler does."

    def _show_step(self) -> None:
        followed = self._bench.scene.followed
        lines = followed.step.lines if followed and followed.slow else ()
        if lines != self.lines:
            self.lines = lines
            self.arithmetic.say("".join(map(_paragraph, lines)))
            self._fit()
            self._show_chains()

    def _fit_afresh(self) -> None:
        self._pixels = _PIXELS[1]
        self._fit()

    def _fit(self) -> None:
        """The largest type that fits. From step to step it only shrinks, so that it keeps still."""
        if not self.lines:
            self._pixels = _PIXELS[1]
            return
        width, height = self.width() - 22, self.height() - self.chain.sizeHint().height() - 20
        for pixels in range(min(self._pixels, max(width // 19, _PIXELS[0])), _PIXELS[0] - 1, -1):
            if pixels != self.arithmetic.font().pixelSize():
                self.arithmetic.setStyleSheet(f"font-size: {pixels}px")
                self.arithmetic.ensurePolished()
            self._pixels = pixels
            if self.arithmetic.heightForWidth(width) <= height:
                break
