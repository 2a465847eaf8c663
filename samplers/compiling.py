"""numba, with a cache that cannot serve stale code.

numba dates a cached function by its own file alone, and so misses a change in a function that it calls. Here the date
is a digest of the file and of every file of ours that it imports. The cache is only ever a saving: if it is damaged
or cannot be written, the function is compiled again.
"""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from ((?:samplers|workbench)[\w.]*) import (\w*)", re.MULTILINE)


def compiled(function: Function) -> Function:
    """Compile on first use and cache. The result releases the GIL, divides as NumPy does and checks no bounds."""
    return cast(Function, cached(numba.njit(nogil=True, error_model="numpy")(function), function))


def cached(compiler: Any, function: Callable[..., Any]) -> Any:
    """Give the cache to a numba dispatcher that has not compiled `function` yet."""
    compiler._cache = _Cache(function)
    return compiler


def cache_folder() -> Path:
    return Path(os.environ.get("MCMC_WORKBENCH_CACHE") or user_cache_path("mcmc-workbench", appauthor=False))


@cache
def _imports(file: Path) -> list[Path]:
    found = _IMPORT.findall(file.read_text(encoding="utf-8"))
    modules = {name for package, first in found for name in (package, f"{package}.{first}")}
    return [path for name in modules if (path := _ROOT / f"{name.replace('.', '/')}.py").is_file()]


@cache
def _digest(file: Path) -> str:
    reached = [file]
    for path in reached:
        reached += [imported for imported in _imports(path) if imported not in reached]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(reached))).hexdigest()


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._py_file = file

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(cache_folder() / "kernels" / self.get_suitable_cache_subpath(self._py_file))

    def get_source_stamp(self) -> str:
        return _digest(Path(self._py_file))

    def get_disambiguator(self) -> str:
        return "0"


class _Files(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):
    _impl_class = _Files

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            rtsys.initialize(context)  # numba would set up its whole compiler here, which takes a third of a second
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)
