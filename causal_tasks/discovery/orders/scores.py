"""One face for the two kinds of score, so that the search is written once.

Inside a kernel, numba picks the kind when it compiles the search.
"""

from collections.abc import Callable
from typing import Any

from numba.extending import overload

from causal_tasks.discovery.orders import family_score, linear_score
from causal_tasks.kernels import INNER_OPTIONS, Ints

Score = linear_score.LinearScore | family_score.FamilyScore
_MODULES: dict[type, Any] = {
    linear_score.LinearScore: linear_score,
    family_score.FamilyScore: family_score,
}


def best_parents(score: Score, variable: int, candidates: Ints, start: Ints) -> tuple[Ints, float]:
    """The parents among `candidates`, searching from `start`, and their cost."""
    found: tuple[Ints, float] = _MODULES[type(score)].best_parents(
        score, variable, candidates, start
    )
    return found


def helps(score: Score, variable: int, more: Ints) -> bool:
    """Whether the last of these parents pays for itself beside the others."""
    return bool(_MODULES[type(score)].helps(score, variable, more))


def _compiled_best_parents(
    score: Any, variable: Any, candidates: Any, start: Any
) -> Callable[..., Any]:
    chosen = _MODULES[score.instance_class].best_parents

    def call(score: Any, variable: Any, candidates: Any, start: Any) -> Any:
        return chosen(score, variable, candidates, start)

    return call


def _compiled_helps(score: Any, variable: Any, more: Any) -> Callable[..., Any]:
    chosen = _MODULES[score.instance_class].helps

    def call(score: Any, variable: Any, more: Any) -> Any:
        return chosen(score, variable, more)

    return call


overload(best_parents, jit_options=INNER_OPTIONS)(_compiled_best_parents)
overload(helps, jit_options=INNER_OPTIONS)(_compiled_helps)
