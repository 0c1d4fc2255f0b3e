"""What RCD and CAM-UV share: the way into the `lingam` package, and from its answer to a graph."""

import io
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from threading import Lock

import numpy as np

from causal_tasks.compute import OutOfTime, Runner
from causal_tasks.data import Table
from causal_tasks.discovery.common.admission import without_gaps
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.common.remarks import (
    edge_note,
    forbidden_note,
    pattern_notes,
    unsupported_note,
)
from causal_tasks.discovery.common.weights import pattern_weights
from causal_tasks.discovery.gaps.confirmation import Witness
from causal_tasks.discovery.pc import pc
from causal_tasks.errors import InputError
from causal_tasks.graph import Basis, Constraints, Graph, Pattern
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.kernels import Floats
from causal_tasks.notes import Note, is_cut_short
from causal_tasks.results import Discovery

MOST_VARIABLES = 30
# Each of the package's many kernel tests takes time and memory by the square of the rows.
MOST_ROWS = 1000
_FEWEST_ROWS = 30
# Warning filters and standard output belong to the whole process, so threads take turns.
_QUIET = Lock()

Separator = Callable[[int, int], list[int] | None]


@dataclass(frozen=True)
class Links:
    """Arrows that the data support, links that fit both ways, and possibly confounded pairs."""

    arrows: set[Arrow]
    undirected: set[Arrow]
    confounded: set[Arrow]


def run_package(
    problem: Problem,
    method: str,
    basis: Basis,
    fit: Callable[[Floats, Problem, Separator], Links],
    runner: Runner,
) -> Discovery:
    """Run `fit` on standardised cells of shape (rows, variables), with no print or warning.

    It is also given PC's separating sets, since the package calls a pair confounded whenever it
    is dependent and has no arrow, even if a measured variable explains that.
    """
    title, names = method.upper(), problem.table.names
    problem.table.require_numbers(title, remedy="Use the method 'fci'")
    if len(names) > MOST_VARIABLES:
        raise InputError(
            f"{title} takes at most {MOST_VARIABLES} columns, and the table has {len(names):,}. "
            "Choose some with the option 'columns', or use the method 'fci'."
        )
    problem, notes = without_gaps(problem, title, runner)
    sample = _sample(problem.table, problem.seed)
    if sample.rows < _FEWEST_ROWS:
        raise InputError(
            f"{title} needs {_FEWEST_ROWS} different rows, and the table has {sample.rows}. "
            "Give it more, or use the method 'pc'."
        )
    # The package's answer depends on the order of the columns, so it gets them by name.
    order = sorted(range(len(names)), key=names.__getitem__)
    table = sample.take_columns(order)
    arranged = problem.among(order)
    free = Problem(table.observed(), Constraints.none(len(names)), problem.alpha)
    tested = pc(free, runner)
    if is_cut_short(tested.notes):
        raise OutOfTime
    separating = tested.separating_sets

    def separator(first: int, second: int) -> list[int] | None:
        given = separating.between(table.names[first], table.names[second]) if separating else None
        return None if given is None else [table.names.index(name) for name in given]

    with _QUIET, warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
        runner.check()
        with runner.watching():
            links = fit(table.standardised().T, replace(arranged, table=table), separator)
    if table.drawn is not None:
        links = _confirmed(Witness(arranged, curved=basis == "nonlinear"), links, basis)
    graph, remarks = _conclude(arranged, links, basis)
    if sample.rows == MOST_ROWS < problem.table.rows:
        notes.append(Note("choice", f"{title} is slow on many rows, so it read a random sample."))
    return Discovery(Graph(names, graph, "pdag"), method, sample.rows, notes=(*notes, *remarks))


def read_links(effect_by_cause: Floats) -> Links:
    """The package's matrix, in which NaN marks a confounded pair."""
    arrows = np.argwhere(np.nan_to_num(effect_by_cause).T).tolist()
    confounded = np.argwhere(np.triu(np.isnan(effect_by_cause))).tolist()
    return Links({(a, b) for a, b in arrows}, set(), {(a, b) for a, b in confounded})


def _confirmed(witness: Witness, links: Links, basis: Basis) -> Links:
    """Without the arrows and directions that rest on drawn cells."""
    variables = range(len(witness.problem.table.names))
    parents = [witness.parents(v, (a for a, b in links.arrows if b == v)) for v in variables]
    linked = {(a, b) for a, b in links.arrows if a in parents[b]}
    arrows = {arrow for arrow in linked if witness.directs(arrow, basis, parents)}
    undirected, confounded = (
        {(a, b) for a, b in pairs if witness.parents(b, [a]) or witness.parents(a, [b])}
        for pairs in (links.undirected, links.confounded)
    )
    return Links(arrows, undirected | (linked - arrows), confounded)


def _sample(table: Table, seed: int) -> Table:
    """Rows that depend on neither the order of the rows nor that of the columns."""
    size = np.square(table.standardised()).sum(axis=0).round(9)
    # A kernel test takes the repeats of a resample for dependence. Coarse data keep theirs.
    rows = np.unique(table.values, axis=1, return_index=True)[1]
    if 2 * len(rows) < table.rows:
        rows = np.arange(table.rows)
    rows = rows[np.argsort(size[rows], kind="stable")]
    return table.take_rows(np.random.default_rng(seed).permutation(rows)[:MOST_ROWS])


def _conclude(problem: Problem, links: Links, basis: Basis) -> tuple[Graph, list[Note]]:
    constraints, names = problem.constraints, problem.table.names
    seen = links.arrows | links.undirected | links.confounded
    unsupported = [(a, b) for a, b in constraints.required if not {(a, b), (b, a)} & seen]
    ruled_out = {
        (a, b)
        for a, b in seen
        if not constraints.allows(a, b) and ((a, b) in links.arrows or not constraints.allows(b, a))
    }
    pattern = Pattern(len(names), (seen - ruled_out) | constraints.required)
    pattern.orient(constraints.required, "knowledge")
    # Knowing which comes first does not rule out a common cause, so such a pair gets no arrow.
    confounded = {(a, b) for a, b in links.confounded if b in pattern.undirected[a]}
    pattern.orient(confounded | {(b, a) for a, b in confounded}, basis)
    pattern.honour(constraints)
    pattern.orient(links.arrows, basis)
    weights = pattern_weights(pattern, problem.table) if basis == "non-gaussian" else {}
    graph = Graph(names, pattern.edges(names, weights), "pdag")
    pattern.conflicts -= confounded
    hidden = (
        "No direction fits {edges}. They may share a hidden cause, or the data may be too close "
        "to linear and Gaussian to tell."
    )
    return graph, [
        *unsupported_note(unsupported, names),
        *forbidden_note(ruled_out, names),
        *edge_note("conflict", hidden, confounded, "o-o", names),
        *pattern_notes(pattern, names),
    ]
