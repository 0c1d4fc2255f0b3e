"""Additive noise models: each variable is a smooth function of all its causes, plus noise."""

from causal_tasks.compute import Runner
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.curves.additive_noise import solve
from causal_tasks.results import Discovery


def anm(problem: Problem, runner: Runner) -> Discovery:
    """It assumes no cycles and no hidden confounders. Up to three causes may interact."""
    return solve(problem, runner, "anm", interactions=True)
