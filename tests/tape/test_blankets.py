import numpy as np
import pytest

from samplers.errors import InputError
from samplers.tape import blankets
from samplers.tape.graph import Graph


def test_the_limit_counts_the_terms_of_long_sums(monkeypatch):
    graph = Graph()
    x = graph.variables(30)
    sums = graph.total(x, np.random.default_rng(0).random((30, 30)))
    around = blankets.Blankets(graph, int(graph.totals([30], sums)[0]))
    assert len(around.members(x)[1]) == 30 * 31
    monkeypatch.setattr(blankets, "MAX_BLANKETS", 1000)
    with pytest.raises(InputError, match="Too many"):
        around.members(x)
