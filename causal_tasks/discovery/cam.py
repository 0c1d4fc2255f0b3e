"""Causal additive models: each variable is a sum of smooth curves of its causes, plus noise."""

from causal_tasks.compute import Runner
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.curves.additive_noise import solve
from causal_tasks.results import Discovery


def cam(problem: Problem, runner: Runner) -> Discovery:
    """It assumes no cycles, no hidden confounders, and causes that do not interact.

    Unlike Bühlmann, Peters and Ernest (2014), it lets a curve be straight, credits noise for
    being non-Gaussian, and directs only the edges that fit clearly worse the other way.
    """
    return solve(problem, runner, "cam", interactions=False)
