"""`continuous` and `equal-variance` beside dagma: `python -m benchmarks.continuous`.

dagma's linear model needs only NumPy, SciPy and tqdm. To spare torch, install it with
`pip install --no-deps dagma==1.1.1` and `pip install tqdm`.
"""

import contextlib
import io

import numpy as np
import pandas as pd

import causal_tasks as ct
from benchmarks import peers
from benchmarks.discovery import Rows
from benchmarks.harness import graph_of, main, standardised, timed
from causal_tasks.compute import Runner
from causal_tasks.data import Table
from causal_tasks.discovery import Problem
from causal_tasks.discovery.common.conclusion import conclude
from causal_tasks.discovery.continuous import fit_dag
from causal_tasks.graph import Constraints, equivalence_class
from causal_tasks.scm.simulate import linear_data, random_dag


def continuous(seed: int) -> Rows:
    """Standardised columns, scored between equivalence classes."""
    data, dag = _workload(seed)
    data, truth = standardised(data), equivalence_class(dag)
    row, ours, theirs = _race("continuous", data)
    with contextlib.suppress(ct.InputError):  # with a cycle, it is scored as it stands
        theirs = equivalence_class(ct.Graph(theirs.variables, theirs))
    yield row | {
        "our SHD": ct.compare(ours, truth).shd,
        "without polish": ct.compare(_unpolished(data), truth).shd,
        "dagma's SHD": ct.compare(theirs, truth).shd,
    }


def equal_variance(seed: int) -> Rows:
    """Raw columns, scored against the DAG itself."""
    data, dag = _workload(seed)
    row, ours, theirs = _race("equal-variance", data)
    yield row | {"our SHD": ct.compare(ours, dag).shd, "dagma's SHD": ct.compare(theirs, dag).shd}


def dagma(data: pd.DataFrame) -> peers.Answer:
    from dagma.linear import DagmaLinear

    with contextlib.redirect_stderr(io.StringIO()):
        # It centres its input in place.
        found = DagmaLinear("l2").fit(data.to_numpy(copy=True), lambda1=0.02, w_threshold=0.3)
    return lambda: graph_of(found, data.columns)


def _workload(seed: int) -> tuple[pd.DataFrame, ct.Graph]:
    dag = random_dag(100, 2, seed=seed)
    return linear_data(dag, 1000, noise="gaussian", seed=seed), dag


def _race(method: str, data: pd.DataFrame) -> tuple[dict, ct.Graph, ct.Graph]:
    contender = peers.ours(method=method)
    contender(data)
    (ours, our_time), (theirs, their_time) = timed(contender, data), timed(dagma, data)
    row = {"ours, s": our_time, "dagma, s": their_time, "ratio": their_time / our_time}
    return row, ours(), theirs()


def _unpolished(data: pd.DataFrame) -> ct.Graph:
    size = data.shape[1]
    table = Table(tuple(data), np.ascontiguousarray(data.to_numpy().T), (None,) * size)
    problem = Problem(table, Constraints.none(size))
    return conclude(problem, "continuous", fit_dag(problem, Runner(), polish=False).parents).graph


if __name__ == "__main__":
    main({"continuous": continuous, "equal-variance": equal_variance})
