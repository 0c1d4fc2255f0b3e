"""One module per method, all with the signature `Method`. The subpackages are their machinery."""

from importlib import import_module
from typing import cast

from causal_tasks.discovery.common.problem import Method, Problem

__all__ = ["Method", "Problem", "method_named"]


def method_named(name: str) -> Method:
    """The method `a-b` is the function `a_b` in the module `a_b`, loaded on first use."""
    identifier = name.replace("-", "_")
    return cast(Method, getattr(import_module(f"{__name__}.{identifier}"), identifier))
