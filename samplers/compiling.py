"""numba, with a cache that cannot serve stale code.

numba dates a cached function by its own file alone, and so misses a change in a function that it calls. Here the date
is a digest of the file and of every file of ours that it imports. The cache is only ever a saving: if it is damaged
or cannot be written, the function is compiled again.
"""

import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

before_compiling: list[Callable[[], object]] = []  # each is called, on any thread, whenever the cache lacks a function

_CHECKSUM_BYTES = 32
_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from ((?:samplers|workbench)[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def compiled(function: Function) -> Function:
    """Compile on first use and cache. The result releases the GIL, divides as NumPy does and checks no bounds."""
    return cast(Function, cached(numba.njit(nogil=True, error_model="numpy")(function), function))


def cached(compiler: Any, function: Callable[..., Any]) -> Any:
    """Give the cache to a numba dispatcher that has not compiled `function` yet."""
    compiler._cache = _Cache(function)
    return compiler


def kernel_folder() -> Path:
    return Path(os.environ.get("MCMC_WORKBENCH_CACHE") or user_cache_path("mcmc-workbench", appauthor=False), "kernels")


@cache
def _imports(file: Path) -> list[Path]:
    found = _IMPORT.findall(file.read_text(encoding="utf-8"))
    modules = {package for package, _ in found}
    modules |= {f"{package}.{name}" for package, names in found for name in re.findall(r"\w+", names)}
    return [path for name in modules if (path := _ROOT / f"{name.replace('.', '/')}.py").is_file()]


@cache
def _digest(file: Path) -> str:
    reached = [file]
    for path in reached:
        reached += [imported for imported in _imports(path) if imported not in reached]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(reached))).hexdigest()


class _Cache(NullCache):
    """One file for each signature, under a checksum, which also exposes a file that is still being written.

    numba's own are numbered in an index, so two processes that write at once can swap them; and it runs a damaged one.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        assert not function.__closure__, "the cache cannot tell one closure from another"
        self._name, self._source = function.__qualname__, Path(function.__code__.co_filename)
        self._date = f"{numba.__version__} {_digest(self._source)}".encode()

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # numba would set up its whole compiler here, which takes a third of a second
        with suppress(Exception):  # there is no file, or it pickles a class that has since moved
            stored = self._file(signature, context).read_bytes()
            if stored == self._sealed(content := stored[_CHECKSUM_BYTES:]):  # else damaged, or made from other code
                return CompileResult._rebuild(context, *pickle.loads(content))
        for listener in before_compiling:
            listener()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        assert not result.library.has_dynamic_globals, "it holds an address, which no other process could use"
        file = self._file(signature, result.target_context)
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(self._sealed(dumps(result._reduce())))

    def _file(self, signature: Any, context: Any) -> Path:
        """Other copies of the program, other Pythons and other processors may share the folder."""
        key = repr((self._source, signature, sys.version, context.codegen().magic_tuple()))
        return kernel_folder() / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.nbc"

    def _sealed(self, content: bytes) -> bytes:
        return hashlib.sha256(self._date + content).digest() + content
