"""The optional packages, and the message for when they are absent."""

import sys
from importlib.util import find_spec

from causal_tasks.errors import InputError

_EXTRA_OF_SCHEME = {"s3": "s3", "s3a": "s3"}


def has_neural() -> bool:
    return all(find_spec(package) for package in ("jax", "optax"))


def require_neural(user: str) -> None:
    """Call this before importing a module that imports JAX."""
    if not has_neural():
        raise InputError(f"{user} needs JAX, which is not installed. {_install('neural')}")


def missing_driver(url: str, error: ImportError) -> str:
    """What to install for a kind of URL: an extra of ours, or else what fsspec advises."""
    scheme = url.partition("://")[0].rpartition("::")[2]
    advice = _install(_EXTRA_OF_SCHEME[scheme]) if scheme in _EXTRA_OF_SCHEME else str(error)
    return f"{scheme}:// needs a driver that is not installed. {advice}"


def _install(extra: str) -> str:
    """It names this Python: with any other, pip would look for the project itself on PyPI."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f'Run: {python} -m pip install "causal-tasks[{extra}]"'
