"""Keeping up with what one chain's sampler has just done."""

import time
from functools import partial

from samplers.draws import Chain
from samplers.running.run import Run
from workbench.background import Background
from workbench.scene import Followed

_PERIOD = 0.04  # the fewest seconds from one step to the next, when they fly by


def _fetch(run: Run, chain: Chain, shown: tuple[str, ...], slow: bool) -> Followed | None:
    step = run.last_step(chain.number, shown)
    return Followed(chain.number, shown, step, slow, chain.lineage) if step else None


class Steps:
    """Explaining a step may take milliseconds, so it is done off the GUI thread, and only if it will be seen."""

    def __init__(self) -> None:
        self.latest: Followed | None = None
        self._worker: Background[Followed | None] = Background("steps")
        self._asked: object = None
        self._due = 0.0

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def poll(self, run: Run | None, number: int, shown: tuple[str, ...], slow: bool) -> None:
        """The pictures of independent draws hold many proposals, and so are worth having at any pace."""
        chain = next((each.chain for each in run.walkers if each.number == number), None) if run else None
        if not (run and chain is not None and (slow or run.method.independent)):
            self._worker.cancel()
            self.latest = self._asked = None
            return
        if self._worker.busy:
            found = self._worker.take()
            self.latest = self.latest if self._worker.busy else found
        wanted, now = (chain, shown, slow), time.monotonic()  # every block of sweeps publishes a new chain
        if wanted != self._asked and not self._worker.busy and (slow or now >= self._due or not run.running):
            self._asked, self._due = wanted, now + _PERIOD
            self._worker.submit(partial(_fetch, run, chain, shown, slow))

    def close(self) -> None:
        self._worker.close()
