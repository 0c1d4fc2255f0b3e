"""A table with gaps made whole, so that any method can propose a graph from it.

The cells are drawn from a model of the table, which is then learnt again, a few times over
(structural EM, Friedman 1998, with draws in place of expectations). The table remembers which
cells were drawn, and `confirmation` keeps only what the others bear out.
"""

from contextvars import copy_context
from dataclasses import replace

import numpy as np

from causal_tasks.compute import OutOfTime, Runner
from causal_tasks.data import Table
from causal_tasks.discovery import Problem, method_named
from causal_tasks.discovery.checks.bends import MOST_CURVED, bends
from causal_tasks.discovery.gaps.linear_draws import linear_draws
from causal_tasks.discovery.linear.fit import fit_linear
from causal_tasks.discovery.noise.negentropy import looks_non_gaussian, negentropies
from causal_tasks.discovery.orders.linear_score import linear_score
from causal_tasks.discovery.orders.pruning import OrderedDag, member_dag
from causal_tasks.graph import Constraints
from causal_tasks.independence import independence_test
from causal_tasks.independence.base import padded
from causal_tasks.independence.linear import LinearTest
from causal_tasks.notes import is_cut_short
from causal_tasks.scm.imputation import drawn_alone, imputations

_ROUNDS = 3
_LENIENCE = 10
# Beyond this, LiNGAM is too slow to run once a round, and the order search stands in for it.
_MOST_FOR_LINGAM = 200


def fill(problem: Problem, runner: Runner) -> Table:
    """The draws depend on the seed, but on neither the order of the rows nor that of the columns.

    Knowledge plays no part, since a link that the user rules out still predicts.
    """
    given = problem.table
    columns = sorted(range(len(given.names)), key=given.names.__getitem__)
    rows = np.lexsort(given.values[columns])
    table = given.take_rows(rows).take_columns(columns)
    rng = np.random.default_rng([problem.seed, len(rows)])
    one_hot = tuple(tuple(map(columns.index, group)) for group in problem.one_hot)
    free = Problem(table, Constraints.none(len(columns)), problem.alpha, "auto", 0, one_hot)

    table = _first_draws(table, problem.alpha, rng, runner)
    method = "lingam" if _has_plain_shapes(table, problem.alpha) else "order"
    for _ in range(_ROUNDS):
        draft = replace(free, table=table)
        dag = _proposal(method, draft, runner)
        if table.categorical:
            dag = _widened(table, dag, problem.alpha, runner)
        elif method != "cam":
            is_gaussian = method == "order" and _is_gaussian(table, dag, problem.alpha)
            # Lines first: with noise that is not Gaussian, a reversed arrow looks bent.
            if method == "order" and not is_gaussian and len(columns) <= _MOST_FOR_LINGAM:
                method, dag = "lingam", _proposal("lingam", draft, runner)
            is_oriented = is_gaussian or method == "lingam"
            if is_oriented and len(columns) <= MOST_CURVED and bends(table, dag, problem.alpha):
                method, dag = "cam", _proposal("cam", draft, runner)
            elif is_gaussian:
                break
        curved = method == "cam" or bool(table.categorical)
        forms = ["auto" if curved and not states else "linear" for states in table.states]
        table = next(imputations(table, dag.parents, forms, rng, runner))
    return table.take_rows(np.argsort(rows)).take_columns(np.argsort(columns).tolist())


def _first_draws(table: Table, alpha: float, rng: np.random.Generator, runner: Runner) -> Table:
    first = drawn_alone(table, rng)
    if numbers := [column for column, states in enumerate(table.states) if states is None]:
        first.values[numbers] = linear_draws(table.values[numbers], alpha, rng, runner)
    return first


def _proposal(method: str, problem: Problem, runner: Runner) -> OrderedDag:
    # In a context of its own, so that any overtime that the method takes ends with it.
    found = copy_context().run(method_named(method), problem, runner)
    if is_cut_short(found.notes):
        raise OutOfTime
    return member_dag(found)


def _widened(table: Table, dag: OrderedDag, alpha: float, runner: Runner) -> OrderedDag:
    """With the earlier variable that the observed cells most want as each one's further parent.

    Categories drawn without an edge hide it from the next search, which would never regain it.
    """
    order, parents, observed = dag.order.tolist(), list(dag.parents), table.observed()
    test = LinearTest(observed) if table.continuous else independence_test("auto", observed)
    for place in runner.steps(len(order), "Modelling the missing cells"):
        effect, given = order[place], parents[order[place]].tolist()
        if others := sorted(set(order[:place]) - set(given)):
            p_values = test.p_values(padded([[other, effect, *given] for other in others]))
            if p_values.min() * len(others) < _LENIENCE * alpha:
                parents[effect] = np.append(parents[effect], others[p_values.argmin()])
    return OrderedDag(dag.order, parents)


def _has_plain_shapes(table: Table, alpha: float) -> bool:
    """Whether the columns themselves call for LiNGAM, which spares a search to find that out."""
    if table.categorical or len(table.names) > _MOST_FOR_LINGAM:
        return False
    return bool(looks_non_gaussian(negentropies(table.standardised()), table.rows, alpha).any())


def _is_gaussian(table: Table, dag: OrderedDag, alpha: float) -> bool:
    score = linear_score(table.moments.correlation, table.rows, 0.0, table.standardised())
    return bool(fit_linear(score, dag, alpha).gaussian.all())
