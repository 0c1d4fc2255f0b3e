"""Which clusters a problem has, and LiNGAM solved through them."""

from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Literal

import numpy as np

from causal_tasks.abstraction.blocks import solve_blocks
from causal_tasks.abstraction.groups import order_groups
from causal_tasks.abstraction.hints import Hints, PairedRows
from causal_tasks.abstraction.neighbourhoods import local_order
from causal_tasks.abstraction.paired import learn_tau, place
from causal_tasks.compute import Runner
from causal_tasks.data import Table
from causal_tasks.discovery import Method, Problem, method_named
from causal_tasks.discovery.common.admission import without_gaps
from causal_tasks.discovery.linear.fit import LinearFit, fit_linear
from causal_tasks.discovery.lingam import flat_fit, lingam, repair, solve
from causal_tasks.discovery.orders.linear_score import LinearScore
from causal_tasks.discovery.orders.pruning import neighbourhoods, prune
from causal_tasks.graph import Constraints, Graph
from causal_tasks.notes import Note
from causal_tasks.results import Discovery

# Below this many variables the flat kernel takes a fraction of a second.
_FEWEST_THAT_PAY = 150
# Up to this many, it is a fallback that takes seconds.
_MOST_TO_SOLVE_FLAT = 600
# With more neighbours than this on average, a neighbourhood is no smaller a problem.
_MOST_NEIGHBOURS = 40
# Ordering groups takes time cubic in their number, and many groups are small ones.
_MOST_GROUPS = 64
_MOST_EDGES_EACH_TO_RECHECK = 5


@dataclass(frozen=True)
class Plan:
    """The clusters to work in.

    Attributes
    ----------
    clusters
        Numbered variables; for paired rows, causes first. With no help there are none until
        the graph is known, and each variable's neighbourhood serves.
    graph, tau
        For paired rows, the abstract graph and T.
    """

    origin: Literal["paired", "groups", "found"]
    clusters: dict[str, list[int]] = field(default_factory=dict)
    graph: Graph | None = None
    tau: dict[str, dict[str, float]] | None = None
    notes: tuple[Note, ...] = ()

    def lingam(self, problem: Problem, runner: Runner) -> Discovery:
        """The `Method` that finds LiNGAM's graph through these clusters."""
        return solve(problem, self._fit, runner)

    def _fit(self, problem: Problem, score: LinearScore, runner: Runner) -> LinearFit:
        blocks = [np.array(members) for members in self.clusters.values() if members]
        size = len(problem.table.names)
        too_many = self.origin == "groups" and len(blocks) > _MOST_GROUPS
        # A block is solved given all earlier variables, which takes rows to spare.
        if not blocks or too_many or problem.table.rows < 4 * size:
            if self.origin == "found" or size >= _FEWEST_THAT_PAY:
                return _fit_by_neighbourhoods(problem, score, runner)
            return flat_fit(problem, score, runner)
        if self.origin == "groups":
            blocks = [blocks[number] for number in order_groups(score, blocks, runner)]
        fit = solve_blocks(score, blocks, problem.constraints, problem.alpha, runner)
        # Weak non-Gaussianity can hide a wrong block from the check, but not from the likelihood.
        if len(fit.arrows) <= _MOST_EDGES_EACH_TO_RECHECK * size:
            return repair(problem, score, fit, np.ones(size, dtype=bool), runner)
        return fit


def make_plan(problem: Problem, hints: Hints, runner: Runner, *, insist: bool) -> Plan | None:
    """The clusters that the hints give; else neighbourhoods if they pay or the user insists."""
    if hints.paired is not None:
        return _paired_plan(problem, hints.paired, runner)
    if hints.groups is not None:
        return Plan("groups", {name: list(members) for name, members in hints.groups.items()})
    return Plan("found") if insist or len(problem.table.names) >= _FEWEST_THAT_PAY else None


def method_within(plan: Plan | None, name: str) -> Method:
    """Only LiNGAM gains from clusters: PC already works within neighbourhoods."""
    return plan.lingam if plan is not None and name == "lingam" else method_named(name)


def _paired_plan(problem: Problem, paired: PairedRows, runner: Runner) -> Plan:
    problem.table.require_numbers("An abstraction from paired rows", remedy="Use groups")
    table = without_gaps(problem, "The abstraction", runner)[0].table
    tau, notes = learn_tau(paired, problem.alpha)
    names = tuple(compress(paired.names, np.count_nonzero(tau, axis=0)))
    tau = tau[:, tau.any(axis=0)]
    upper = Table(names, tau.T @ table.values, (None,) * len(names))
    abstract = lingam(
        replace(problem, table=upper, constraints=Constraints.none(len(names))), runner
    )
    order = np.array([names.index(name) for name in abstract.order or ()])
    owner = place(table.moments, tau, order, problem.alpha)
    return Plan(
        "paired",
        {names[number]: np.flatnonzero(owner == number).tolist() for number in order},
        abstract.graph,
        {
            name: {
                table.names[member]: float(weights[member]) for member in np.flatnonzero(weights)
            }
            for name, weights in zip(names, tau.T, strict=True)
        },
        tuple(notes),
    )


def _fit_by_neighbourhoods(problem: Problem, score: LinearScore, runner: Runner) -> LinearFit:
    linked = neighbourhoods(score, len(problem.table.names), runner)
    if linked.sum() > _MOST_NEIGHBOURS * len(linked):
        return flat_fit(problem, score, runner)
    order = local_order(score, linked, problem.constraints, runner)
    fit = fit_linear(score, prune(score, order, runner), problem.alpha)
    everyone = np.ones(len(order), dtype=bool)
    fit = repair(problem, score, fit, everyone, runner, linked)
    if fit.dependent.any() and len(order) <= _MOST_TO_SOLVE_FLAT:
        flat = repair(problem, score, flat_fit(problem, score, runner), everyone, runner, linked)
        return min(fit, flat, key=lambda fit: fit.cost(score.penalty))
    return fit
