import pytest

from samplers.running.run import Run
from samplers.saving import work_of


@pytest.fixture
def made():
    """(project, iterations) -> its work, with every chain stopped at that iteration, or else at the end."""

    def make(project, iterations=None):
        with Run(project.source.target(), project.settings) as run:
            for walker in run.walkers:
                walker.advance(10**9, run.planned if iterations is None else iterations)
            return work_of(project, run)

    return make
