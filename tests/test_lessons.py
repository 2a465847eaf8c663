from dataclasses import replace

import numpy as np
import pytest

from samplers.lessons import exact_answers, with_true_lesson
from samplers.overrides import override
from samplers.project import example


def test_exact_answers_follow_a_constant():
    original = example("normal-2d")
    answer = exact_answers(original, override(original, values={"rho": 0.5}))["x"]
    assert answer.autocorrelation(np.array([0, 1, 2])) == pytest.approx([1, 0.25, 0.0625])


def test_a_project_for_saving_keeps_only_the_answers_that_still_hold():
    original = example("normal-2d")
    retyped = replace(original, source=replace(original.source, density="exp(-(x - 3)^2 - y^2)"))
    assert with_true_lesson(original, original) == original
    assert with_true_lesson(original, retyped).lesson.exact == {}
    assert with_true_lesson(original, override(original, sampler="slice")).lesson.exact["x"] == {"mean": "0", "sd": "1"}
