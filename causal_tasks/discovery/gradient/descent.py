"""Limited-memory BFGS for functions with a barrier, which SciPy's line search cannot cross."""

from collections import deque
from collections.abc import Callable

from causal_tasks.compute import Runner
from causal_tasks.kernels import Floats

_MEMORY = 8
_MOST_HALVINGS = 40
_SUFFICIENT_SHARE = 1e-4


def descend(
    objective: Callable[[Floats], tuple[float, Floats]],
    point: Floats,
    precondition: Callable[[Floats], Floats],
    runner: Runner,
    *,
    steps: int,
    tolerance: float,
) -> Floats:
    """Go downhill from a point with a finite value, until a step promises under `tolerance`.

    `objective` gives a value and its gradient. `precondition` multiplies by a guess at the
    inverse Hessian.
    """
    value, gradient = objective(point)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
    for _ in range(steps):
        runner.check()
        step = _direction(gradient, history, precondition)
        if -(gradient @ step) < tolerance:
            break
        for _ in range(_MOST_HALVINGS):
            lower, slope = objective(point + step)
            if lower <= value + _SUFFICIENT_SHARE * (gradient @ step):
                break
            step /= 2
        else:
            break
        change = slope - gradient
        if (curvature := float(step @ change)) > 0:
            history.append((step, change, curvature))
        point, value, gradient = point + step, lower, slope
    return point


def _direction(
    gradient: Floats,
    history: deque[tuple[Floats, Floats, float]],
    precondition: Callable[[Floats], Floats],
) -> Floats:
    """Nocedal's two-loop recursion."""
    direction, shares = -gradient, []
    for step, change, curvature in reversed(history):
        shares.append(step @ direction / curvature)
        direction -= shares[-1] * change
    direction = precondition(direction)
    if history:
        _, change, curvature = history[-1]
        direction *= curvature / (change @ precondition(change))
    for step, change, curvature in history:
        direction += (shares.pop() - change @ direction / curvature) * step
    return direction
