"""How every numba kernel is compiled, and the array types that kernels take."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import register_jitable
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

F = TypeVar("F", bound=Callable[..., object])


class _LinkedOnly(JITCodeLibrary):
    """Code that is handed to its callers as it stands, and never becomes machine code alone.

    Left to itself, numba optimises and assembles each function with all that it calls, so a
    search that is six calls deep is compiled six times over.
    """

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        # The callers' copy may be linked in twice. Of the other, LLVM emits only the globals.
        copies = {"linkonce_odr": self._shared_module, "available_externally": self._final_module}
        for linkage, module in copies.items():
            for function in module.functions:
                if not function.is_declaration:
                    function.linkage = linkage


class _InnerCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _library: Any, *others: Any) -> None:
        library = _LinkedOnly(target.codegen(), "inner")  # type: ignore[no-untyped-call]
        super().__init__(typing, target, library, *others)  # type: ignore[no-untyped-call]


_EXACT = {"error_model": "numpy", "no_cfunc_wrapper": True, "fastmath": False}
_REORDERED = {"fastmath": {"reassoc", "contract", "nsz", "arcp"}}
INNER_OPTIONS: Any = _EXACT | {"pipeline_class": _InnerCompiler}


def kernel(function: F) -> F:
    """Compile on first use and cache on disk. Without the GIL, batches can share threads."""
    return _cached(function, _EXACT)


def vector_kernel(function: F) -> F:
    """A `kernel` whose sums may be reordered so that they vectorise. NaN keeps its meaning."""
    return _cached(function, _EXACT | _REORDERED)


def inner_kernel(function: F) -> F:
    """A `kernel` that only kernels call, compiled as a part of each. Python runs it uncompiled."""
    return register_jitable(**INNER_OPTIONS)(function)


def inner_vector_kernel(function: F) -> F:
    """The same for a `vector_kernel`."""
    return register_jitable(**INNER_OPTIONS | _REORDERED)(function)


def _cached(function: F, options: dict[str, Any]) -> F:
    compiled = numba.njit(nogil=True, **options)(function)
    with suppress(RuntimeError):  # neither the package's folder nor the user's can be written to
        compiled.enable_caching()
    return cast(F, compiled)
