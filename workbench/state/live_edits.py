"""Changes that a run takes without beginning again: its length, and which chains it has."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count, islice

from samplers.errors import InputError
from samplers.running.run import Run
from samplers.running.settings import read_start
from samplers.targets.target import Start
from workbench.state.runner import Runner


class LiveEdits:
    """Each is also noted in the runner's project, so that a restart keeps it."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.length_refusal: InputError | None = None  # why the run was not made longer
        self.refused_draws = 0  # the length that was asked for then
        self.start_refusal: InputError | None = None  # why the last chain that was asked for did not start
        runner.loaded.connect(self._forget_refusals)
        runner.restarting.connect(self._forget_refusals)

    def set_draws(self, draws: int) -> None:
        """Move the end of the run, unless the chains have passed it."""
        runner, run = self._runner, self._runner.run
        if not run or runner.busy or runner.error or any(each.iteration > run.burn_in + draws for each in run.walkers):
            runner.restart(draws=draws)
        else:
            self._extend(run, run.burn_in + draws - run.planned)

    def run_more(self, iterations: int | None = None) -> None:
        """By default, as many again."""
        playback = self._runner.playback
        if run := self._runner.own_run:
            self._extend(run, iterations or max(run.planned - run.burn_in, 100))
            playback.play(playback.playing or self.length_refusal is None)

    def step(self) -> None:
        """One move of each chain, past the end of the run if need be."""
        playback = self._runner.playback
        if (run := self._runner.own_run) and run.finished and any(not walker.error for walker in run.walkers):
            playback.play(False)
            self._extend(run, 1)
        playback.step()

    def start_chain(self, start: Start, number: int | None = None) -> None:
        """Add a chain, or begin chain `number` again. The others go on."""
        self._change_chains(lambda run: run.start_chain(start, number), [number])

    def move_start(self, number: int, values: Start) -> None:
        """Variables that `values` leaves out start where they did."""
        self._change_chains(
            lambda run: run.start_chain({**run.settings.starts.get(number, {}), **values}, number), [number]
        )

    def type_start(self, text: str, number: int | None = None) -> None:
        """As `move_start`, or without a number as `start_chain`, from text such as `x=1, y=2`."""
        try:
            self.move_start(number, read_start(text)) if number else self.start_chain(read_start(text))
        except InputError as error:
            self.start_refusal = error.with_traceback(None)
            self._runner.changed.emit()

    def remove_chain(self, number: int) -> None:
        self._change_chains(lambda run: run.remove_chain(number), [number])

    def set_chain_count(self, wanted: int) -> None:
        runner = self._runner
        if (run := runner.own_run) and not runner.error:
            self._change_chains(partial(_recount, wanted), run.settings.chains[wanted:])
        else:
            have = runner.project.settings.chains
            runner.restart(chains=(*have, *islice(count(max(have, default=0) + 1), wanted))[:wanted])

    def _forget_refusals(self) -> None:
        self.length_refusal = self.start_refusal = None

    def _extend(self, run: Run, iterations: int) -> None:
        runner, draws = self._runner, run.planned + iterations - run.burn_in
        self.length_refusal, self.refused_draws = _refusal(partial(run.extend, iterations)), draws
        if not self.length_refusal:
            runner.note(draws=draws)
            if runner.builder.preparation:  # the run that is being built is too short
                runner.builder.want()
        runner.changed.emit()

    def _change_chains(self, change: Callable[[Run], object], ended: Sequence[int | None]) -> None:
        """`ended` has the numbers of the chains whose draws it costs."""
        runner = self._runner
        if not (run := runner.own_run):
            return
        job = partial(_refusal, partial(change, run))
        submit = partial(runner.builder.jobs.submit, job, partial(self._chains_changed, run))
        if runner.unsaved.costly(ended):
            runner.waiting.append(submit)
            runner.changed.emit()
        else:
            submit()

    def _chains_changed(self, run: Run, refusal: InputError | None) -> None:
        runner, settings = self._runner, run.settings
        if not runner.own_run:
            return
        self.start_refusal = refusal
        runner.note(chains=settings.chains, **{} if run.method.independent else {"starts": settings.starts})
        if runner.builder.preparation or run is not runner.run:  # an edit overtook it
            runner.builder.want()
        runner.changed.emit()


def _refusal(change: Callable[[], object]) -> InputError | None:
    """Without its traceback, which would keep the run in memory."""
    try:
        change()
    except InputError as error:
        return error.with_traceback(None)
    return None


def _recount(wanted: int, run: Run) -> None:
    for number in run.settings.chains[wanted:]:
        run.remove_chain(number)
    for _ in range(wanted - len(run.walkers)):
        run.start_chain()
