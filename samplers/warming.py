"""Filling the cache ahead of need, so that no edit waits for the compiler."""

from collections.abc import Iterator
from dataclasses import replace

from samplers.project import examples
from samplers.running.run import Run
from samplers.tape.machine import OPERATIONS


def warm_up() -> Iterator[float]:
    """Compile everything, what the examples need first, and yield the share that is done after each piece."""
    projects = examples().values()
    pieces = len(projects) + len(OPERATIONS)
    for done, project in enumerate(projects, 1):
        with Run(project.source.target(), replace(project.settings, starts={})) as run:
            run.step()
            run.wait()
        yield done / pieces
    for done, operation in enumerate(OPERATIONS, len(projects) + 1):
        _ = operation.address
        yield done / pieces
