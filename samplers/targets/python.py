"""Targets from a Python log density. The function is one more instruction, so every sampler serves it."""

import ctypes
import itertools
import math
import os
import runpy
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from llvmlite import binding
from numba import types

from samplers.draws import Floats
from samplers.errors import InputError, suggestion
from samplers.tape.graph import Graph
from samplers.tape.machine import Operation, Tally, Vector
from samplers.tape.nodes import PASSIVE
from samplers.targets.target import Target, describe

LogDensity = Callable[[Floats], float]

_RAISED = -1.2345e308  # an exception cannot cross compiled code, so this number stands for one


class _Caller:
    def __init__(self, function: LogDensity, names: Sequence[str]) -> None:
        self.function, self.names = function, names
        self.array = ctypes.c_double * len(names)


_callers: weakref.WeakValueDictionary[int, _Caller] = weakref.WeakValueDictionary()
_keys = itertools.count()
_thread = threading.local()


def last_failure() -> str:
    """What the function raised, on this thread, when it last halted a chain."""
    return str(_thread.failure)


@ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double, ctypes.c_size_t)
def _call_back(key: float, address: int) -> float:
    caller = _callers[int(key)]
    point = caller.array.from_address(address)
    try:
        result = caller.function(np.array(point))
        return result if isinstance(result, float) else float(np.asarray(result).item())
    except BaseException as error:
        where = describe(dict(zip(caller.names, point, strict=True)))
        _thread.failure = f"The Python function failed at {where}: {_summary(error)}"
        return _RAISED


binding.add_symbol("workbench_python", ctypes.cast(_call_back, ctypes.c_void_p).value)
_call_python = types.ExternalFunction("workbench_python", types.float64(types.float64, types.uintp))


@Operation
def call_python(key: float, x: Vector, tally: Tally) -> float:
    if not tally.halted:
        result: float = _call_python(key, x.ctypes.data)
        if result != _RAISED:
            return result
        tally.halted = -1
    return -math.inf


def python_target(function: LogDensity, names: Sequence[str]) -> Target:
    if not names:
        raise InputError('A Python function needs a start that names its variables in order, such as "x=0,y=0".')
    key, caller = next(_keys), _Caller(function, names)
    _callers[key] = caller
    graph = Graph()
    position = graph.block(np.zeros(len(names)))
    graph.define(np.array([position], np.int32), PASSIVE, len(names), graph.elements(position))
    root = graph.apply(call_python, graph.constants(key), position)
    return Target(graph, tuple(names), position, np.zeros(len(names), bool), int(root), {}, python=caller)


def load_function(reference: str) -> LogDensity:
    """Run the file that `FILE:FUNCTION` names, as a script would be run, and return the function."""
    file, _, name = reference.rpartition(":")
    if not file or not name.isidentifier():
        raise InputError(f"'{reference}' should be a file and a function, such as model.py:log_density.")
    if not os.path.isfile(file):  # noqa: PTH113 (pathlib's raises where a folder cannot be entered)
        raise InputError(f"There is no file called {file} that can be read.")
    if (folder := str(Path(file).resolve().parent)) not in sys.path:
        sys.path.append(folder)  # for the modules beside it
    try:
        defined = runpy.run_path(file)
    except (Exception, SystemExit) as error:
        raise InputError(f"{file} could not be run: {_summary(error)}") from None
    functions = {key: value for key, value in defined.items() if callable(value)}
    if name not in functions:
        raise InputError(f"{file} has no function called {name}.{suggestion(name, functions)}")
    function: LogDensity = functions[name]
    return function


def _summary(error: BaseException) -> str:
    """The exception, and the line of the user's own file on which it arose."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)[1:] if "runpy" not in frame.filename]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{where}"
