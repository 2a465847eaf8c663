"""Thousands of random clicks and keys, in search of a crash, a hang, a stale panel or a leaked thread.

pytest tests/benchmarks/stress.py [-k 3]
"""

import pytest

from tests.monkey import Monkey


@pytest.mark.parametrize("seed", range(10))
def test_random_actions(app, seed):
    app.open(("normal-2d", "regression", "two-modes", "rejection")[seed % 4], pace=200)
    Monkey(app, seed).run(500)
