"""Estimators whose parameters are the keywords of `discover`, with `random_state` for `seed`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from causal_tasks.errors import InputError, listed
from causal_tasks.estimators.base import Estimator, RandomState

Known = Mapping[str, Any] | str | None


class CausalDiscovery(Estimator):
    """Any method of `discover`. `options` holds those of its keywords that are not named here.

    >>> from causal_tasks.graph import Graph
    >>> from causal_tasks.scm.simulate import linear_data
    >>> CausalDiscovery().fit(linear_data(Graph.parse("rain -> wet"), rows=1000)).graph_
    <Graph (dag, 2 variables, 1 edges): rain -> wet>
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        alpha: float = 0.01,
        knowledge: Known = None,
        bootstrap: int = 0,
        random_state: RandomState = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.method = method
        self.alpha = alpha
        self.knowledge = knowledge
        self.bootstrap = bootstrap
        self.random_state = random_state
        self.options = options

    def _settings(self, frame: pd.DataFrame) -> dict[str, Any]:
        settings = super()._settings(frame)
        options = dict(settings.pop("options") or {})
        if twice := sorted(options.keys() & settings):
            raise InputError(f"Give {listed(twice)} through the parameters, not among 'options'.")
        return settings | options


class _ByTests(Estimator):
    _method: str

    def __init__(
        self,
        *,
        alpha: float = 0.01,
        test: str = "auto",
        knowledge: Known = None,
        bootstrap: int = 0,
        random_state: RandomState = None,
    ) -> None:
        self.alpha = alpha
        self.test = test
        self.knowledge = knowledge
        self.bootstrap = bootstrap
        self.random_state = random_state

    def _settings(self, frame: pd.DataFrame) -> dict[str, Any]:
        return super()._settings(frame) | {"method": self._method}


class PC(_ByTests):
    """The PC algorithm, whose `graph_` is an equivalence class."""

    _method = "pc"


class FCI(_ByTests):
    """FCI, which allows hidden confounders. Its `graph_` is a partial ancestral graph."""

    _method = "fci"
