"""numba, with a cache that cannot serve stale code.

numba dates a cached function by its own file alone, and so misses a change in a function that it calls. Here the date
is a digest of the file and of every file of ours that it imports. The cache is only ever a saving: if it is damaged
or cannot be written, the function is compiled again.
"""

import hashlib
import os
import pickle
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

before_compiling: list[Callable[[], object]] = []  # each is called, on any thread, whenever the cache lacks a function

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from ((?:samplers|workbench)[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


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
    modules = {package for package, _ in found}
    modules |= {f"{package}.{name}" for package, names in found for name in re.findall(r"\w+", names)}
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


class _Results(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _Entries(caching.IndexDataCacheFile):
    """One file for each signature, under a checksum.

    numba's own are numbered in an index, so two processes that write at once can swap them; and it runs a damaged one.
    """

    def save(self, key: object, data: object) -> None:
        content = self._dump((key, data))
        with self._open_for_write(self._path(key)) as file:
            file.write(self._checksum(content) + content)

    def load(self, key: object) -> object:
        stored = self._path(key).read_bytes()
        checksum, content = stored[:32], stored[32:]
        if checksum != self._checksum(content):  # damaged, or made from other code
            return None
        own_key, data = pickle.loads(content)
        return data if own_key == key else None

    def _path(self, key: object) -> Path:
        return Path(self._index_path).with_suffix(f".{hashlib.sha256(repr(key).encode()).hexdigest()[:12]}.nbc")

    def _checksum(self, content: bytes) -> bytes:
        return hashlib.sha256(f"{self._version} {self._source_stamp}".encode() + content).digest()


class _Cache(caching.FunctionCache):
    _impl_class = _Results

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Entries(self.cache_path, self._impl.filename_base, self._impl.locator.get_source_stamp())

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # numba would set up its whole compiler here, which takes a third of a second
        with suppress(Exception):  # there is no file, or it pickles a class that has since moved
            if (result := self._load_overload(signature, context)) is not None:
                return result
        for listener in before_compiling:
            listener()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)
