"""A model's burn-in: each sweep is tuned and tried, and the one with most effective draws for its work is kept.

Work is counted, never timed, so a seed still fixes the draws.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from samplers.draws import Floats
from samplers.kernel import Phase
from samplers.markov.nuts_block import NutsBlock
from samplers.markov.updates.sweeps import FITTED, NUTS, PLAIN, RESCALED, Sweeps
from samplers.tape.calling import run
from samplers.tape.history import History
from samplers.tape.machine import Code, Operation, Record, Tally, Tape
from samplers.tape.nodes import Nodes, joined

SHORTEST = 300  # the least burn-in in which sweeps can be compared
_LONGEST = 3000
_MOST_REPEATS = 8
_NEAR_ENOUGH = 1.5  # a sweep that mixes better in each iteration is preferred if it costs no more than this


class Choice(Record):
    plan: float
    repeats: float  # a cheap sweep is repeated during its trial, so that slow mixing shows
    work_before: float


@Operation
def run_if(choice: Choice, plan: int, sweep: Tape) -> None:
    for turn in range(_MOST_REPEATS if choice.plan == plan else 0):
        if turn == 0 or turn < choice.repeats:
            run(sweep)


def least_effective_draws(rows: Floats) -> float:
    """Over the columns that vary, from their ranks, with autocorrelations summed until they first turn negative."""
    columns = rows[:, np.ptp(rows, axis=0) > 0]
    if not columns.size:
        return 0.0
    ordered = np.sort(columns, axis=0)
    ranks = np.array([np.searchsorted(*pair) for pair in zip(ordered.T, columns.T, strict=True)], float)
    spectrum = np.fft.rfft(ranks - ranks.mean(axis=1, keepdims=True), 2 * len(rows))
    covariance = np.fft.irfft(np.abs(spectrum) ** 2)[:, : len(rows) // 2 * 2]
    pairs = (covariance / covariance[:, :1]).reshape(len(ranks), -1, 2).sum(axis=2)
    times = 2 * (np.minimum.accumulate(pairs, axis=1).clip(min=0)).sum(axis=1) - 1
    return len(rows) / max(float(times.max()), 0.7)


class Trials:
    """The `phases` of burn-in. Plans are scored on the `watched` unknowns."""

    def __init__(self, sweeps: Sweeps, watched: Nodes, burn_in: int) -> None:
        self._sweeps, graph, plans, nuts = sweeps, sweeps.graph, sweeps.plans, sweeps.nuts
        self.choice = int(graph.records(Choice, plan=min(plans))[0])
        self._scores = graph.variables(8).reshape(2, 4)  # effective draws of each plan: for its work, and for a sweep
        length = min(burn_in, _LONGEST) if len(plans) > 1 else burn_in
        self._history = History(graph, watched, length // 3 + 1 if len(plans) > 1 else 1)
        self.state = {
            "choice": joined([Choice.slots(self.choice), self._scores, sweeps.periods]),
            "trial": self._history.state,
        }

        self.phases: list[Phase] = []
        if PLAIN in plans:
            self._add_plain_phases(length * (0.3 if nuts else 1))
        if nuts:
            self._add_block_phases(nuts, length)
        if self.phases:
            self._add(burn_in, self._tuning())

    def _add_plain_phases(self, length: float) -> None:
        plans = self._sweeps.plans
        if len(plans) == 1 and not any(update.widths for update in plans[PLAIN]):
            return  # exact draws need no tuning
        self._add(0.15 * length, self._tuning(0.5), self._restart)
        self._add(0.3 * length, self._tuning(), partial(self._begin, PLAIN))
        if RESCALED in plans:
            self._add(0.65 * length, self._tuning(), partial(self._judge, PLAIN, RESCALED))
        if len(plans) > 1:
            self._add(length, self._tuning(), partial(self._judge, RESCALED if RESCALED in plans else PLAIN, NUTS))

    def _add_block_phases(self, nuts: NutsBlock, length: int) -> None:
        plans = self._sweeps.plans
        # Learning works the block out from its coordinates, which later updates outdate by moving a limit or a mean.
        learn = [*nuts.coordinates.enter, *nuts.learn] if len(plans[NUTS]) > 1 else nuts.learn
        learning = self._tuning(0.05, learn)
        start, end = self.phases[-1].until if self.phases else 0, int((0.7 if len(plans) > 1 else 0.8) * length)
        for until in nuts.windows(start, end):
            self._add(until, learning, partial(self._refit, (until - start) / max(end - start, 1)))
        if len(plans) > 1:
            share = 0.88 if FITTED in plans else 1
            self._add(share * length, self._tuning(0, learn), partial(self._judge, NUTS, FITTED))
        if FITTED in plans:
            self._add(length, self._tuning(), partial(self._judge, FITTED, None))

    def plan(self, values: Floats) -> int:
        plan = Choice.at(values, self.choice).plan
        return int(plan) if plan in self._sweeps.plans else min(self._sweeps.plans)

    def sweep(self, extras: Callable[[int], list[Code]] = lambda plan: []) -> list[Code]:
        codes = {plan: [code, *extras(plan)] for plan, code in self._sweeps.codes.items()}
        if len(codes) == 1:
            return codes.popitem()[1]
        return [run_if(self.choice, plan, Tape(code)) for plan, code in codes.items()]

    def _add(self, until: float, sweep: Tape, then: Callable[[Floats], None] | None = None) -> None:
        self.phases.append(Phase(int(until), sweep, then))

    def _tuning(self, least_gain: float = 0.0, learn: Sequence[Code] = ()) -> Tape:
        def extras(plan: int) -> list[Code]:
            codes = [update.widths.code(least_gain) for update in self._sweeps.plans[plan] if update.widths]
            if plan == NUTS and self._sweeps.nuts:
                codes += [self._sweeps.nuts.step_size.code(least_gain), *learn]
            return codes

        return Tape([*self.sweep(extras), self._history.code])

    def _restart(self, values: Floats) -> None:
        for update in self._sweeps.updates:
            if update.widths:
                update.widths.restart(values)

    def _begin(self, plan: int, values: Floats, on_trial: bool = True) -> None:
        choice, tally, nuts = Choice.at(values, self.choice), Tally.at(values), self._sweeps.nuts
        choice.plan, choice.repeats, choice.work_before = plan, 1, tally.work
        if on_trial and nuts and plan in (PLAIN, RESCALED):
            affordable = 20 * nuts.leapfrog_work * tally.iteration / max(tally.work, 1)  # in a transition's time
            choice.repeats = np.clip(np.floor(affordable), 1, _MOST_REPEATS)
        self._history.clear(values)
        self._sweeps.refresh(values)

    def _refit(self, progress: float, values: Floats) -> None:
        if self._sweeps.nuts and self.plan(values) == NUTS:
            self._sweeps.nuts.refit(values, progress)
            self._begin(NUTS, values)

    def _judge(self, plan: int, following: int | None, values: Floats) -> None:
        """Score the trial that has just ended, and begin the next if it is worth it, or else go on with the best."""
        if Choice.at(values, self.choice).plan == plan:
            self._score(plan, values)
        if following is not None and following in self._sweeps.plans and self._is_worth_trying(following, values):
            self._begin(following, values)
        else:
            self._keep_the_best(values)

    def _score(self, plan: int, values: Floats) -> None:
        choice, rows, independence = (
            Choice.at(values, self.choice),
            self._history.rows(values),
            self._sweeps.independence,
        )
        if not len(rows):
            return
        effective = least_effective_draws(rows)
        effective *= effective / (effective + 15)  # a chain that does not mix at all still scores a few
        if plan == FITTED and independence and independence.acceptance(values) < 0.35:
            effective = 0.0  # it would stick in the tails, which a short trial need not show
        work, sweeps = Tally.at(values).work - choice.work_before, len(rows) * choice.repeats
        values[self._scores[:, plan]] = effective / np.array([work, sweeps])

    def _keep_the_best(self, values: Floats) -> None:
        sweeps, (for_work, for_sweep) = self._sweeps, values[self._scores]
        good = [plan for plan in sweeps.plans if for_work[plan] * _NEAR_ENOUGH >= for_work.max()]
        self._begin(max(good, key=lambda plan: for_sweep[plan]), values, on_trial=False)
        work = for_sweep / np.where(for_work > 0, for_work, np.inf)
        for plan, backup in sweeps.backups.items():  # relief may add about a tenth to the work
            if work[plan] and work[backup]:
                values[sweeps.periods[plan]] = max(4, np.ceil(10 * work[backup] / work[plan]))

    def _is_worth_trying(self, plan: int, values: Floats) -> bool:
        nuts, independence = self._sweeps.nuts, self._sweeps.independence
        if plan == FITTED and nuts and independence:
            return self.plan(values) == NUTS and independence.fit_to(values, *nuts.window(values)[:2])
        if plan == NUTS and nuts and not independence:  # it needs a dozen leapfrogs or so for an effective draw
            return bool(12 * nuts.leapfrog_work * values[self._scores[0]].max() < 1)
        return plan != RESCALED or bool(values[self._scores[1, PLAIN]] < 0.2)
