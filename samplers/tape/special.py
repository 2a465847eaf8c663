"""SciPy's special functions, callable from operations. They are linked by name, so their callers can be cached."""

from functools import cache
from typing import Any

from llvmlite import binding
from numba import types
from numba.extending import get_cython_function_address

_SYMBOLS: dict[str, str] = {}


def _special(name: str, arguments: int) -> Any:
    _SYMBOLS[f"workbench_{name}"] = name
    return types.ExternalFunction(f"workbench_{name}", types.float64(*[types.float64] * arguments))


@cache
def link() -> None:
    """Call before loading any operation."""
    from scipy.special import cython_special

    exported = cython_special.__pyx_capi__
    for symbol, name in _SYMBOLS.items():
        # A function of several types is exported once for each, under a numbered name.
        real = next(key for key in exported if key.endswith(name) and _is_real(key, name, repr(exported[key])))
        binding.add_symbol(symbol, get_cython_function_address("scipy.special.cython_special", real))


def _is_real(key: str, name: str, signature: str) -> bool:
    prefix = key.removesuffix(name).removeprefix("__pyx_fuse_")
    return not prefix.strip("0123456789_") and '"double (double' in signature and "long" not in signature


betainc = _special("betainc", 3)
digamma = _special("psi", 1)
gammainc = _special("gammainc", 2)
gammaincc = _special("gammaincc", 2)
log_ndtr = _special("log_ndtr", 1)
ndtri = _special("ndtri", 1)
stdtr = _special("stdtr", 2)
