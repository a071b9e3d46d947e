"""How every kernel is compiled and cached."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

# No `fastmath`, which changes IoU bits. No runtime: reference counts cost more than the loops.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


def _cache_folder() -> Path | None:
    """A folder named after all kernel sources: numba misses changes to a callee in another file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("boxscore")
    folder = Path(root, hashlib.sha256(sources).hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


CACHE_FOLDER = _cache_folder()
KERNELS: list[Any] = []


_FunctionCache: Any = caching.FunctionCache


class _Cache(_FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        config: Any = numba.config
        previous, config.CACHE_DIR = config.CACHE_DIR, str(CACHE_FOLDER)
        try:
            super().__init__(function)
        finally:
            config.CACHE_DIR = previous

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, which takes longer than all the loading.
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """A loop that Python calls."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    if CACHE_FOLDER is not None:
        compiled._cache = _Cache(function)
    KERNELS.append(compiled)
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """A part of a kernel, inlined into it."""
    options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**options)(function))


def is_cached() -> bool:
    """Whether every kernel can be loaded without compiling."""
    return all(
        compiled.signatures or (CACHE_FOLDER and compiled._cache._cache_file._load_index())
        for compiled in KERNELS
    )
