"""RCD (Maeda and Shimizu, 2020): linear, non-Gaussian causes where some may be hidden."""

from causal_tasks.compute import Runner
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.linear.lingam_package import Links, Separator, read_links, run_package
from causal_tasks.kernels import Floats
from causal_tasks.results import Discovery


def rcd(problem: Problem, runner: Runner) -> Discovery:
    """An arrow needs non-Gaussian variables, and a residual that is independent one way only."""
    return run_package(problem, "rcd", "non-gaussian", _fit, runner)


def _fit(cells: Floats, problem: Problem, separator: Separator) -> Links:
    from lingam import RCD  # it takes seconds to import

    alpha = problem.alpha
    model = RCD(cor_alpha=alpha, ind_alpha=alpha, shapiro_alpha=alpha).fit(cells)
    links = read_links(model.adjacency_matrix_)
    direct = {pair for pair in links.arrows | links.confounded if separator(*pair) is None}
    return Links(links.arrows & direct, set(), links.confounded & direct)
