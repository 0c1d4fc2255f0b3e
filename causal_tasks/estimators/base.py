"""What all the estimators share."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state

from causal_tasks.data.sources import open_source
from causal_tasks.errors import InputError
from causal_tasks.pipeline.run import discover

Rows = pd.DataFrame | ArrayLike
RandomState = int | np.random.RandomState | None


class Estimator(BaseEstimator):  # type: ignore[misc]
    """Calls `discover` with its parameters as the settings."""

    def fit(self, X: Rows, y: None = None) -> Self:
        """Find the graph of a DataFrame or a 2-D array, whose columns are named x0, x1 and so on.

        It sets `graph_`, `notes_`, `result_` (the whole `Discovery`), `feature_names_in_` and
        `n_features_in_`. `y` is ignored.
        """
        frame = as_frame(X)
        self.result_ = discover(frame, **self._settings(frame))
        self.graph_, self.notes_ = self.result_.graph, self.result_.notes
        self.feature_names_in_ = np.array(frame.columns, dtype=object)
        self.n_features_in_ = frame.shape[1]
        return self

    def _settings(self, frame: pd.DataFrame) -> dict[str, Any]:
        settings: dict[str, Any] = self.get_params(deep=False)
        return {"seed": seed_of(settings.pop("random_state")), **settings}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def as_frame(rows: Rows) -> pd.DataFrame:
    """The rows under the names that `discover` gives their columns."""
    if isinstance(rows, pd.DataFrame):
        return open_source(rows).frame
    try:
        array = np.asarray(rows)
    except ValueError:
        raise InputError("The rows of X differ in length.") from None
    if not array.ndim:
        raise InputError("X must be a DataFrame or a 2-D array. For a file, call discover.")
    return open_source(array).frame


def seed_of(state: RandomState) -> int:
    """None is the seed 0, so that a fit can always be repeated."""
    if state is None or isinstance(state, int | np.integer):
        return int(state or 0)
    return int(check_random_state(state).randint(2**31 - 1))
