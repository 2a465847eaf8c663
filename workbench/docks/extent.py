"""How much is run: draws, chains and seed, and the way out when that won't fit in memory."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QToolButton, QWidget

from samplers.running.run import TooLarge
from samplers.running.settings import MAX_CHAINS, new_seed
from workbench.docks.forms import Form
from workbench.editors import boxes
from workbench.editors.fields import Count
from workbench.editors.labels import Text
from workbench.state.bench import Bench


class ExtentForm(QWidget):
    refused = Signal()  # there is something here that the user must see

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._runner, self._edits = runner, edits = bench.runner, bench.edits
        self.draws = Count("Draws", "Iterations of each chain after burn-in. Raising it extends the run.", 1)
        self.draws.setSingleStep(1000)
        self.chains = Count("Chains", "How many chains there are. New ones get spread-out starts.", 0, MAX_CHAINS)
        self.seed = Count("Seed", "The same seed gives the same draws, at any pace.", 0, 2**53, grouped=False)
        self.stored = Count("Store every", "Only one iteration in so many is stored. A change restarts the run.", 1)
        self.reseed = QToolButton()
        self.reseed.setText("New")
        self.reseed.setToolTip("Restart with a new seed")
        self.problem, self.remedy = Text(tone="problem"), QPushButton()
        seeds = QWidget()
        boxes.row(seeds, self.seed, self.reseed).setStretch(0, 1)
        self._form = form = Form(self)
        form.add("Draws", self.draws)
        form.addRow(self.problem)
        form.addRow(self.remedy)
        form.add("Store 1 in", self.stored)
        form.add("Chains", self.chains)
        form.add("Seed", seeds, "The same seed gives the same draws, at any pace.")
        self.setFocusProxy(self.draws)
        self.draws.entered.connect(edits.set_draws)
        self.chains.entered.connect(edits.set_chain_count)
        self.seed.entered.connect(lambda seed: runner.restart(seed=seed))
        self.stored.entered.connect(lambda thin: runner.restart(thin=thin))
        self.reseed.clicked.connect(lambda: runner.restart(seed=new_seed()))
        self.remedy.clicked.connect(self._store_fewer)
        runner.changed.connect(self._show)

    @property
    def _too_large(self) -> TooLarge | None:
        errors = self._runner.error, self._edits.length_refusal
        return next((each for each in errors if isinstance(each, TooLarge)), None)

    def _store_fewer(self) -> None:
        if too_large := self._too_large:
            draws = self._edits.refused_draws if self._edits.length_refusal else self._runner.project.settings.draws
            self._runner.restart(thin=too_large.thin, draws=draws)

    def _show(self) -> None:
        settings, too_large = self._runner.project.settings, self._too_large
        self.draws.show_count(settings.draws)
        self.chains.show_count(len(settings.chains))
        self.seed.show_count(settings.seed)
        self.stored.show_count(settings.thin)
        self._form.setRowVisible(self.stored, settings.thin > 1 or self.stored.hasFocus())
        if too_large and self.remedy.isHidden():
            self.refused.emit()
        self.problem.say(str(too_large or self._edits.length_refusal or ""))
        self.remedy.setVisible(too_large is not None)
        if too_large:
            self.remedy.setText(f"Restart, storing 1 draw in {too_large.thin:,}")
