"""The instrumental distribution g, from which rejection and importance sampling propose."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from samplers.chains.pilots import explore, walk
from samplers.chains.walker import stream
from samplers.drawing import Drawing
from samplers.draws import Floats
from samplers.errors import InputError
from samplers.kernel import Kernel, Option, needs_density
from samplers.language.parsing import parse_statements
from samplers.language.syntax import Definition
from samplers.steps import Canvas, Plane
from samplers.tape.graph import Graph
from samplers.tape.machine import Tape
from samplers.targets.density import Evaluator, Watcher
from samplers.targets.formulas import FormulaScope, flat, label
from samplers.targets.laws import Law
from samplers.targets.target import Target

_MOST_VARIABLES = 20
_NEGLIGIBLE = 14.0  # how far below its top the log density may be where g is zero

OPTION = Option(
    "instrumental",
    "Instrumental g",
    "The distribution that proposes: a ~ statement for each variable. It must cover the target, tails and all.",
    unset="fitted to the target",
    statements="x ~ normal(0, 2)",
)


def objection(target: Target) -> str | None:
    too_many = f"With {len(target.names):,} variables, almost no proposal would land near the mass."
    return needs_density(target) or (too_many if len(target.names) > _MOST_VARIABLES else None)


class Instrumental:
    """`drawing` puts a proposal in the target's unknowns, and `log_ratio` is then log π - log g."""

    def __init__(self, graph: Graph, target: Target, text: str | None) -> None:
        self._graph, self._target, self.canvas = graph, target, Canvas(target)
        self.chosen = {} if text and text.strip() else {"instrumental": self._fitted()}
        laws = self._laws(self.chosen.get("instrumental") or text or "")
        slots = {name: target.unknowns[[target.places[name]]] for name in laws}
        self.drawing = Drawing(graph, target, [(name, int(slots[name][0]), law) for name, law in laws.items()])
        self.watcher = Watcher(graph, target)
        self.log_g = int(graph.add([law.log_density(slots[name]) for name, law in laws.items()])[0])
        self.log_ratio = int(graph.add([self.watcher.node, self.log_g], [1, -1]))
        self.log_density = Evaluator(graph, self.log_g, target.unknowns)

    def _laws(self, text: str) -> dict[str, Law]:
        target, laws = self._target, {}
        scope = FormulaScope(self._graph, target.fixed)
        for statement in flat(parse_statements(text, "instrumental")):
            if isinstance(statement, Definition):
                scope.define(statement)
                continue
            name = label(statement.left)
            if name in laws:
                raise InputError(f"{name} is drawn twice.", statement.left.place)
            if name not in target.places:
                raise InputError(f"g must draw {', '.join(target.names)}, not {name}.", statement.left.place)
            laws[name] = scope.law(statement.distribution, statement.bounds)
            target.require_matching(name, laws[name], statement.distribution.place)
            scope.names[name] = int(target.unknowns[target.places[name]])
        for name in (name for name in target.names if name not in laws):
            raise InputError(f"The instrumental needs a statement for every variable, such as {name} ~ normal(0, 2).")
        return laws

    @cached_property
    def _explored(self) -> Floats:
        survey = self.canvas.survey if self.canvas.flat else None
        return survey.quantiles(np.linspace(1e-5, 1 - 1e-5, 2000))[:, None] if survey else explore(self._target)

    def _fitted(self) -> str:
        """Heavy tails, so that it is likely to bound the target."""
        statements = []
        for name, whole, points in zip(self._target.names, self._target.whole, self._explored.T, strict=True):
            low, high = np.quantile(points, [0.1, 0.9]).tolist()
            scale = (high - low) / 2.5 or 1.0
            law = f"cauchy({round((low + high) / 2, 1 - math.floor(math.log10(scale))) + 0.0}, {scale:.2g})"
            statements.append(f"{name} ~ {f'dgeom0({1 / (2 + 1.5 * abs(points).mean()):.2g})' if whole else law}")
        return "; ".join(statements)

    @cached_property
    def probes(self) -> tuple[Floats, Floats]:
        """Points from g and from the target; and the same, pushed out from their middle up to a thousandfold."""
        target, generator = self._target, stream(0, 0)
        kernel, count = Kernel(self._graph, Tape(self.drawing.code)), 500 if target.python else 5000
        near = np.vstack([walk(target, kernel, np.zeros(len(target.names)), 0, count, generator), self._explored])
        centre, factors = np.median(near, axis=0), 10 ** (3 * generator.random((len(near), 1)) ** 2)
        far = centre + (near - centre) * factors * np.where(generator.random(near.shape) < 0.2, -1, 1)
        return near, np.where(target.whole, np.rint(far), far)

    @cached_property
    def uncovered(self) -> dict[str, float] | None:
        """The highest point found at which the target has mass that g can never propose."""
        points = np.vstack(self.probes)
        logs = np.nan_to_num(self.canvas.log_density(points), nan=-np.inf, posinf=-np.inf, neginf=-np.inf)
        usual = np.median(self.canvas.log_density(self._explored))
        logs[np.isfinite(self.log_density(points))] = -np.inf
        return self._target.named(points[logs.argmax()]) if logs.max() > usual - _NEGLIGIBLE else None

    def plane(self, name: str, log_factor: float = 0.0) -> Plane | None:
        """The target's, with a multiple of g drawn too."""
        if not (plane := self.canvas.plane):
            return None
        curve = self.canvas.curve(self.log_density, log_factor)
        if plane.x_range and plane.y_range:
            top = 1.1 * float(np.quantile(curve(np.linspace(*plane.x_range, 400)), 0.995))
            plane = replace(plane, y_range=(0, max(plane.y_range[1], top)))
        return replace(plane, curves={**plane.curves, name: curve})
