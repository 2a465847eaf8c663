"""How long jobs on files report, and are cancelled."""

from collections.abc import Callable

Progress = Callable[[float], object]  # given the fraction done; whatever it raises cancels the job and is passed on
