"""The optional packages, and the message for when they are absent."""

from importlib.util import find_spec

from causal_tasks.errors import InputError

INSTALL_NEURAL = 'python -m pip install "causal-tasks[neural]"'


def has_neural() -> bool:
    return all(find_spec(package) for package in ("jax", "optax"))


def require_neural(user: str) -> None:
    """Call this before importing a module that imports JAX."""
    if not has_neural():
        raise InputError(f"{user} needs JAX, which is not installed. Run: {INSTALL_NEURAL}")
