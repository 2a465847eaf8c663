"""A lesson's exact answers, for as long as they hold. They are only ever shown beside the estimates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError
from samplers.kernel import read_number
from samplers.language.parsing import parse_formula
from samplers.methods import METHODS
from samplers.project import Project
from samplers.tape.graph import Graph
from samplers.targets.density import Evaluator
from samplers.targets.formulas import FormulaScope
from samplers.targets.source import Source
from samplers.targets.target import Constant


@dataclass(frozen=True, eq=False)
class Exact:
    mean: float | None = None
    sd: float | None = None
    by_lag: Evaluator | None = None

    def autocorrelation(self, lags: Floats) -> Floats | None:
        """For lags counted in iterations."""
        return self.by_lag(np.asarray(lags, float)[:, None]) if self.by_lag else None


def exact_answers(original: Project, current: Project) -> dict[str, Exact]:
    """By variable. They hold while only constants and options have changed; an autocorrelation is one sampler's."""
    try:
        constants = current.source.constants()
        source, typed = (_retyped(project.source, constants) for project in (original, current))
        same_sampler = current.settings.sampler == original.settings.sampler
        if source != typed or (source.model and not same_sampler):
            return {}
        numbers = _options(current) | {constant.name: constant.value for constant in constants}
        return {name: _exact(formulas, numbers, same_sampler) for name, formulas in original.lesson.exact.items()}
    except InputError:
        return {}


def with_true_lesson(original: Project, current: Project) -> Project:
    """For saving: without the exact answers that no longer hold, which would be believed when it is opened again."""
    exact = {
        name: {
            key: text for key, text in original.lesson.exact[name].items() if answer.by_lag or key != "autocorrelation"
        }
        for name, answer in exact_answers(original, current).items()
    }
    return replace(current, lesson=replace(current.lesson, exact=exact))


def _retyped(source: Source, constants: Sequence[Constant]) -> Source:
    """Two sources that differ only in these constants, or in how they spell them, come out equal."""
    for constant in constants:
        source = source.with_constant(source.constants(), constant.name, constant.value)
    return source


def _options(project: Project) -> dict[str, float]:
    method = METHODS.get(project.settings.sampler)
    numeric = (option for option in (method.options if method else ()) if option.least is not None)
    values = {option.name: project.settings.options.get(option.name, option.default) for option in numeric}
    return {name: read_number(value, name) for name, value in values.items() if value is not None}


def _exact(formulas: Mapping[str, str], numbers: Mapping[str, float], same_sampler: bool) -> Exact:
    graph = Graph()
    lag = graph.variables(1)

    def evaluator(text: str) -> Evaluator:
        scope = FormulaScope(
            graph, {"lag": int(lag[0])} | {name: int(graph.constants(x)) for name, x in numbers.items()}
        )
        formula = parse_formula(text, "exact answer")
        for definition in formula.definitions:
            scope.define(definition)
        return Evaluator(graph, int(scope.nodes(formula.value)[0]), lag)

    mean, sd = (float(evaluator(formulas[key])(np.zeros(1))) if key in formulas else np.nan for key in ("mean", "sd"))
    by_lag = evaluator(formulas["autocorrelation"]) if same_sampler and "autocorrelation" in formulas else None
    return Exact(mean if np.isfinite(mean) else None, sd if np.isfinite(sd) else None, by_lag)
