"""A model's burn-in: each sweep is tuned and tried, and the one with most effective draws for its work is kept.

Work is counted, never timed, so a seed still fixes the draws.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from samplers.draws import Floats
from samplers.kernel import Phase
from samplers.markov.flights import Flights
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
    def __init__(self, sweeps: Sweeps, watched: Nodes, burn_in: int) -> None:
        self._sweeps, graph, plans, flights = sweeps, sweeps.graph, sweeps.plans, sweeps.flights
        self.choice = int(graph.records(Choice, plan=min(plans))[0])
        self._scores = graph.variables(8).reshape(2, 4)  # effective draws of each plan: for its work, and for a sweep
        length = min(burn_in, _LONGEST) if len(plans) > 1 else burn_in
        self._history = History(graph, watched, length // 3 + 1 if len(plans) > 1 else 1)
        self.state = {
            "choice": joined([self.choice + np.arange(Choice.size()), self._scores, sweeps.periods]),
            "trial": self._history.state,
        }

        self.phases: list[Phase] = []
        if PLAIN in plans:
            self._add_plain_phases(length * (0.3 if flights else 1))
        if flights:
            self._add_block_phases(flights, length)
        if self.phases:
            self._add(burn_in, self._tuning())

    def _add_plain_phases(self, length: float) -> None:
        plans = self._sweeps.plans
        if len(plans) == 1 and not any(update.scales for update in plans[PLAIN]):
            return  # exact draws need no tuning
        self._add(0.15 * length, self._tuning(0.5), self._restart)
        self._add(0.3 * length, self._tuning(), partial(self._begin, PLAIN))
        if RESCALED in plans:
            self._add(0.65 * length, self._tuning(), partial(self._judge, PLAIN, RESCALED))
        if len(plans) > 1:
            self._add(length, self._tuning(), partial(self._judge, RESCALED if RESCALED in plans else PLAIN, NUTS))

    def _add_block_phases(self, flights: Flights, length: int) -> None:
        plans = self._sweeps.plans
        # Learning works the block out from its coordinates, which later updates outdate by moving a limit or a mean.
        learn = [*flights.coordinates.enter, *flights.learn] if len(plans[NUTS]) > 1 else flights.learn
        learning = self._tuning(0.05, learn)
        start, end = self.phases[-1].until if self.phases else 0, int((0.7 if len(plans) > 1 else 0.8) * length)
        for until in flights.windows(start, end):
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

    def _tuning(self, least_gain: float = 0.0, learn: list[Code] | None = None) -> Tape:
        def extras(plan: int) -> list[Code]:
            scales = [update.scales for update in self._sweeps.plans[plan] if update.scales]
            flights = self._sweeps.flights if plan == NUTS else None
            nuts = [flights.steps.code(least_gain), *(learn or [])] if flights else []
            return [*(each.code(least_gain) for each in scales), *nuts]

        return Tape([*self.sweep(extras), self._history.code])

    def _restart(self, values: Floats) -> None:
        for update in self._sweeps.updates:
            if update.scales:
                update.scales.restart(values)

    def _begin(self, plan: int, values: Floats, on_trial: bool = True) -> None:
        choice, tally, flights = Choice.at(values, self.choice), Tally.at(values), self._sweeps.flights
        choice.plan, choice.repeats, choice.work_before = plan, 1, tally.work
        if on_trial and flights and plan in (PLAIN, RESCALED):
            choice.repeats = np.clip(
                np.floor(20 * flights.leap_work * tally.iteration / max(tally.work, 1)), 1, _MOST_REPEATS
            )
        self._history.clear(values)
        self._sweeps.refresh(values)

    def _refit(self, progress: float, values: Floats) -> None:
        if self._sweeps.flights and self.plan(values) == NUTS:
            self._sweeps.flights.refit(values, progress)
            self._begin(NUTS, values)

    def _judge(self, plan: int, following: int | None, values: Floats) -> None:
        """Score the trial that has just ended, and begin the next if it is worth it, or else go on with the best."""
        sweeps, choice, rows = self._sweeps, Choice.at(values, self.choice), self._history.rows(values)
        if choice.plan == plan and len(rows):
            effective = least_effective_draws(rows)
            effective *= effective / (effective + 15)  # a chain that does not mix at all still scores a few
            if plan == FITTED and sweeps.independence and sweeps.independence.acceptance(values) < 0.35:
                effective = 0.0  # it would stick in the tails, which a short trial need not show
            values[self._scores[:, plan]] = effective / np.array(
                [Tally.at(values).work - choice.work_before, len(rows) * choice.repeats]
            )
        for_work, for_sweep = values[self._scores]
        if following in sweeps.plans and following is not None and self._is_worth_trying(following, values):
            self._begin(following, values)
        else:
            good = [each for each in sweeps.plans if for_work[each] * _NEAR_ENOUGH >= for_work.max()]
            self._begin(max(good, key=lambda each: for_sweep[each]), values, on_trial=False)
            work = for_sweep / np.where(for_work > 0, for_work, np.inf)
            for each, backup in sweeps.backups.items():  # relief may add about a tenth to the work
                if work[each] and work[backup]:
                    values[sweeps.periods[each]] = max(4, np.ceil(10 * work[backup] / work[each]))

    def _is_worth_trying(self, plan: int, values: Floats) -> bool:
        flights, independence = self._sweeps.flights, self._sweeps.independence
        if plan == FITTED and flights and independence:
            return self.plan(values) == NUTS and independence.fit_to(values, *flights.window(values)[:2])
        if plan == NUTS and flights and not independence:  # it needs a dozen leaps or so for an effective draw
            return bool(12 * flights.leap_work * values[self._scores[0]].max() < 1)
        return plan != RESCALED or bool(values[self._scores[1, PLAIN]] < 0.2)
