"""CAM-UV (Maeda and Shimizu, 2021): additive, curved causes where some may be hidden."""

from itertools import permutations

from causal_tasks.compute import Runner
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.linear.lingam_package import Links, Separator, read_links, run_package
from causal_tasks.kernels import Floats
from causal_tasks.results import Discovery


def cam_uv(problem: Problem, runner: Runner) -> Discovery:
    """The package draws the better of two directions even where both fit, as on linear Gaussian
    data. Here an arrow stays only if the reverse leaves a dependent residual."""
    return run_package(problem, "cam-uv", "nonlinear", _fit, runner)


def _fit(cells: Floats, problem: Problem, separator: Separator) -> Links:
    from lingam import CAMUV  # it takes seconds to import
    from lingam.hsic import hsic_test_gamma
    from pygam import LinearGAM

    def residual(variable: int, given: set[int]) -> Floats:
        column, others = cells[:, variable], cells[:, sorted(given)]
        return column - LinearGAM().fit(others, column).predict(others) if given else column

    def dependent(first: Floats, second: Floats) -> bool:
        return bool(hsic_test_gamma(first, second)[1] < problem.alpha)

    def is_one_way(cause: int, effect: int) -> bool:
        others = {a for a, b in links.arrows if b in (cause, effect)} - {cause, effect}
        return dependent(residual(cause, {effect, *others}), residual(effect, others))

    def is_direct(first: int, second: int) -> bool:
        given = set(separator(first, second) or ())
        return not given or dependent(residual(first, given), residual(second, given))

    pairs = permutations(range(cells.shape[1]), 2)
    barred = [pair for pair in pairs if not problem.constraints.allows(*pair)]
    model = CAMUV(alpha=problem.alpha, prior_knowledge=barred)
    model.fit(cells)
    links = read_links(model.adjacency_matrix_)
    direct = {pair for pair in links.arrows | links.confounded if is_direct(*pair)}
    arrows = {arrow for arrow in links.arrows & direct if is_one_way(*arrow)}
    return Links(arrows, (links.arrows & direct) - arrows, links.confounded & direct)
