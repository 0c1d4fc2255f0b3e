"""DirectLiNGAM and VAR-LiNGAM with the parameters and attributes of the package `lingam`."""

from itertools import combinations
from typing import Any, Self
from warnings import warn

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from causal_tasks.data import load
from causal_tasks.errors import InputError, listed
from causal_tasks.estimators.base import Estimator, RandomState, Rows, as_frame, seed_of
from causal_tasks.estimators.general import Known
from causal_tasks.estimators.matrices import (
    Prior,
    causal_order,
    reach,
    total_effects,
    weight_matrix,
)
from causal_tasks.graph import Graph
from causal_tasks.kernels import Floats
from causal_tasks.pipeline.run import discover

_FEW_VALUES, _ROWS_COUNTED = 30, 2000
_MOST_TESTED_ROWS = 2000  # HSIC's time and memory grow as the square
_MOST_RESAMPLED_CELLS = 250_000_000


class DirectLiNGAM(Estimator):
    """In place of `lingam.DirectLiNGAM`.

    Parameters
    ----------
    prior_knowledge
        `[i, j]` is 1 if a directed path leads from column j to column i, 0 if none does, and -1
        if that is not known, as `lingam.utils.make_prior_knowledge` makes it.
    apply_prior_knowledge_softly, measure
        Only `False`, and `pwling` or `pwling_fast`, which are the same here.
    alpha
        The error rate of each test. Lower draws fewer edges.

    Attributes
    ----------
    adjacency_matrix_
        `[i, j]` is the direct effect of column j on column i. A link that the data cannot orient
        is NaN in both of its cells, with a warning. A column that was set aside has zeros.
    causal_order_
        The columns' numbers, causes first. It is one of the orders that the arrows allow.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> cause = rng.uniform(size=1000)
    >>> model = DirectLiNGAM().fit(np.column_stack([3 * cause + rng.uniform(size=1000), cause]))
    >>> model.causal_order_, model.adjacency_matrix_.round().tolist()
    ([1, 0], [[0.0, 3.0], [0.0, 0.0]])
    """

    def __init__(
        self,
        random_state: RandomState = None,
        prior_knowledge: ArrayLike | None = None,
        apply_prior_knowledge_softly: bool = False,
        measure: str = "pwling",
        *,
        alpha: float = 0.01,
    ) -> None:
        self.random_state = random_state
        self.prior_knowledge = prior_knowledge
        self.apply_prior_knowledge_softly = apply_prior_knowledge_softly
        self.measure = measure
        self.alpha = alpha

    def fit(self, X: Rows, y: None = None) -> Self:
        super().fit(X)
        names = self.feature_names_in_.tolist()
        prior = Prior(self.prior_knowledge, names)
        self.adjacency_matrix_ = weight_matrix(self.graph_, names)
        self.causal_order_ = causal_order(self.result_, names, prior)
        _warn_of_gaps(self.graph_, names)
        if broken := [f"{a} to {b}" for a, b in prior.broken_by(self.adjacency_matrix_)]:
            warn(
                f"The data show a path from {listed(broken)}, which prior_knowledge rules out. "
                "Rule out one of the edges along it too.",
                stacklevel=2,
            )
        return self

    def estimate_total_effect(self, X: Rows, from_index: int, to_index: int) -> float:
        """The change in one column for a unit of change in another, by all paths.

        It is a regression that adjusts for the parents of the cause. It is 0 where no path can
        lead to the outcome, and NaN where the graph leaves the adjustment open.
        """
        values = self._values(X)
        for index in (from_index, to_index):
            if not isinstance(index, int | np.integer) or not 0 <= index < len(values):
                raise InputError(f"There is no column {index!r}. Give 0 to {len(values) - 1}.")
        if from_index == to_index:
            raise InputError("from_index and to_index are the same column. Give two.")
        ends = self.feature_names_in_[[from_index, to_index]]
        if aside := [name for name in ends if name not in self.graph_.variables]:
            raise InputError(f"{listed(aside)} was set aside, so it has no effects. See notes_.")
        weights = self.adjacency_matrix_
        if not reach(weights != 0)[to_index, from_index]:
            return 0.0
        if np.isnan(weights[from_index]).any():
            warn(
                f"The effect depends on the direction of a link at {ends[0]!r}, so it is NaN. "
                "causal_tasks.effect gives it under each direction.",
                stacklevel=2,
            )
            return np.nan
        used = _complete(values[[to_index, from_index, *np.flatnonzero(weights[from_index])]])
        used = used - used.mean(axis=1, keepdims=True)
        scale = used[1:].std(axis=1)
        return float(np.linalg.lstsq(used[1:].T / scale, used[0])[0][0] / scale[0])

    def get_error_independence_p_values(self, X: Rows) -> Floats:
        """For each pair of columns, the p-value of `lingam`'s HSIC test of their residuals.

        It uses up to 2,000 rows. It is NaN for a column that has no residual: one that was set
        aside, is constant, or has a link with no direction.
        """
        from lingam.hsic import hsic_test_gamma

        values, weights = self._values(X), self.adjacency_matrix_
        is_absent = np.all(np.isnan(values), axis=1)
        values = _complete(np.where(is_absent[:, None], 0, values))
        if values.shape[1] > _MOST_TESTED_ROWS:
            rng = np.random.default_rng(seed_of(self.random_state))
            values = rng.choice(values, _MOST_TESTED_ROWS, replace=False, axis=1)
        errors = values - np.nan_to_num(weights) @ values
        p_values = np.full(weights.shape, np.nan)
        for i, j in combinations(np.flatnonzero(~is_absent & ~np.isnan(weights).any(axis=1)), 2):
            p_value = hsic_test_gamma(errors[i, :, None], errors[j, :, None])[1]
            p_values[i, j] = p_values[j, i] = p_value
        np.fill_diagonal(p_values, 0)
        return p_values

    def bootstrap(self, X: Rows, n_sampling: int) -> Any:
        """Fit X, then `n_sampling` resamples of it, and return them as a `lingam.BootstrapResult`.

        A link that a resample cannot orient is NaN in it, and counts for neither direction.
        The estimator keeps the fit of the whole of X.
        """
        from lingam import BootstrapResult

        if not isinstance(n_sampling, int | np.integer) or n_sampling < 1:
            raise InputError(f"n_sampling is {n_sampling!r}. Give a whole number, 1 or more.")
        frame = as_frame(X)
        if n_sampling * (2 * frame.shape[1] ** 2 + len(frame)) > _MOST_RESAMPLED_CELLS:
            raise InputError(
                "So many resamples of this table would not fit in memory. Draw fewer, or call "
                "discover with 'bootstrap', which keeps only counts."
            )
        names = self.fit(frame).feature_names_in_.tolist()
        # Among repeated rows, a column of ids would no longer be known for one.
        settings = self._settings(frame)
        settings["columns"] = self.graph_.variables
        rng = np.random.default_rng(settings["seed"])
        drawn = [rng.integers(len(frame), size=len(frame)) for _ in range(n_sampling)]
        weights = np.array(
            [weight_matrix(discover(frame.iloc[rows], **settings).graph, names) for rows in drawn]
        )
        return BootstrapResult(weights, np.array(list(map(total_effects, weights))), drawn)

    def _settings(self, frame: pd.DataFrame) -> dict[str, Any]:
        if self.measure not in ("pwling", "pwling_fast"):
            raise InputError(f"The measure {self.measure!r} is not offered. Use 'pwling'.")
        if self.apply_prior_knowledge_softly:
            raise InputError("Prior knowledge is strict here. Drop apply_prior_knowledge_softly.")
        return {
            "method": "lingam",
            "alpha": self.alpha,
            "seed": seed_of(self.random_state),
            "knowledge": {"forbidden": Prior(self.prior_knowledge, list(frame)).forbidden()},  # type: ignore[arg-type]
            "continuous": _amounts(frame),
        }

    def _values(self, X: Rows) -> Floats:
        """X as the fit read it, by column. One that is not analysed is all NaN."""
        check_is_fitted(self)
        frame, names = as_frame(X), self.feature_names_in_.tolist()
        if frame.shape[1] != len(names):
            raise InputError(f"X has {frame.shape[1]} columns, and the fit had {len(names)}.")
        if set(frame) != set(names):  # an array stands for the DataFrame that was fitted
            frame = frame.set_axis(names, axis="columns")
        table = load(frame, columns=self.graph_.variables, continuous=_amounts(frame)).table
        return pd.DataFrame(table.values, index=list(table.names)).reindex(names).to_numpy()


class VARLiNGAM(Estimator):
    """VAR-LiNGAM on rows in the order of time. `lags` is the longest lag to try.

    Attributes
    ----------
    adjacency_matrices_
        `[lag, i, j]` is the direct effect of column j on column i that many rows later, for lags
        from 0 to `lags`, or to the longest that was found. NaN is as in `DirectLiNGAM`.
    causal_order_
        The columns' numbers, causes within one time step first.
    """

    def __init__(
        self,
        lags: int | None = None,
        *,
        alpha: float = 0.01,
        knowledge: Known = None,
        bootstrap: int = 0,
        random_state: RandomState = None,
    ) -> None:
        self.lags = lags
        self.alpha = alpha
        self.knowledge = knowledge
        self.bootstrap = bootstrap
        self.random_state = random_state

    def fit(self, X: Rows, y: None = None) -> Self:
        super().fit(X)
        names = self.feature_names_in_.tolist()
        longest = max([self.lags or 1, *(edge.lag for edge in self.graph_)])
        self.adjacency_matrices_ = np.array(
            [weight_matrix(self.graph_, names, lag) for lag in range(longest + 1)]
        )
        self.causal_order_ = causal_order(self.result_, names)
        _warn_of_gaps(self.graph_, names)
        return self

    def _settings(self, frame: pd.DataFrame) -> dict[str, Any]:
        return super()._settings(frame) | {"method": "var-lingam", "continuous": _amounts(frame)}


def _amounts(frame: pd.DataFrame) -> list[str]:
    """Numeric columns that `discover` might take for codes, which to `lingam` are amounts."""
    first = frame.head(_ROWS_COUNTED).select_dtypes("number").nunique()
    counts = frame[first.index[first <= _FEW_VALUES]].nunique()
    return counts.index[counts.between(2, _FEW_VALUES)].tolist()


def _complete(values: Floats) -> Floats:
    complete = values[:, ~np.isnan(values).any(axis=0)]
    if complete.shape[1] <= len(values):
        raise InputError(f"Only {complete.shape[1]} rows of X are complete, which is too few.")
    return complete


def _warn_of_gaps(graph: Graph, names: list[str]) -> None:
    """Code written for `lingam` reads only the matrix, and never the notes."""
    if unsettled := [str(edge) for edge in graph if edge.kind != "directed"]:
        warn(
            f"The data do not settle the direction of {listed(unsettled, most=3)}. The adjacency "
            "matrix has NaN both ways there, and the causal order is a guess. See notes_.",
            stacklevel=3,
        )
    if aside := sorted(set(names) - set(graph.variables)):
        warn(f"{listed(aside)}: set aside, with zeros in the matrix. See notes_.", stacklevel=3)
