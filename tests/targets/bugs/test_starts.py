"""Without inits, a chain must start where it can find its way from."""

import numpy as np
import pytest

from samplers import sample
from tests.benchmarks.textbook import ecology, general, medicine, psychology


def starts(make, stem, chains=6):
    case = make(np.random.default_rng(1))
    draws = sample(model=case.model, data=case.data, chains=chains, burn_in=0, draws=1, seed=1)
    found = [chain.sampling.start for chain in draws.chains]
    return np.array([[value for name, value in start.items() if name.partition("[")[0] == stem] for start in found])


@pytest.mark.parametrize(
    ("make", "stem", "low", "high"),
    [
        (ecology.n_mixture, "N", 0, 200),
        (ecology.open_n_mixture, "R", 0, 100),
        (ecology.state_space_counts, "lambda", 0, 10),
        (medicine.weibull_survival, "r", 0, 10),
        (psychology.ordered_probit, "thresh", 1.5, 4.5),
        (general.ones_trick, "s", 0, 100),
    ],
)
def test_starts_are_valid_and_moderate(make, stem, low, high):
    values = starts(make, stem)
    assert low <= values.min() < values.max() <= high
