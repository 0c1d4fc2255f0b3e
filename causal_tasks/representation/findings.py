"""What a code supports: the graph between its factors, and doubts about them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from causal_tasks.errors import listed
from causal_tasks.graph import Edge, Graph
from causal_tasks.kernels import Bools, Floats, Singles
from causal_tasks.notes import Note
from causal_tasks.representation.dynamics import Dependence, Dynamics
from causal_tasks.representation.steps import Steps

# No encoder is exact, so with many steps a trace of every edge is significant.
_LEAST_SHARE = 0.005
_LEAST_ANSWER, _MOST_CROSSTALK = 1.1, 1.25
_MOST_CURVED_LEAK, _MOST_LEAK = 0.01, 0.08


class Findings:
    def __init__(self, code: Singles, steps: Steps, names: list[str], alpha: float) -> None:
        self._dynamics, self._names, self._alpha = Dynamics(code, steps), names, alpha
        self._code, self._steps = code, steps
        self.ratios, self._p_values = self._dynamics.responses()

    @property
    def answering(self) -> Bools:
        """Whether each factor answers to its own target, on held-out steps."""
        return self._answers(_LEAST_ANSWER, self._alpha).diagonal()

    @property
    def strength(self) -> float:
        """How plainly the typical factor answers to its own target."""
        return float(np.median(np.abs(np.log(self.ratios.diagonal())) * self.answering))

    @property
    def needs_curves(self) -> bool:
        """Whether a factor holds curves of the others, which no straight map can take out."""
        return bool(self._total(self._dynamics.leaks(curves_only=True)).max() > _MOST_CURVED_LEAK)

    def graph(self) -> Graph:
        """An edge must explain more of its effect than the leak into that effect could."""
        causes = self._dynamics.causes()
        is_edge = self._significant(causes) > np.maximum(self._total(self._leaks), _LEAST_SHARE)
        is_edge &= np.outer(self.answering, self.answering)
        edges = [
            Edge(
                self._names[cause],
                self._names[effect],
                lag=1,
                weight=self._dynamics.slope(cause, effect, np.flatnonzero(is_edge[:, effect])),
                basis="time",
            )
            for cause, effect in np.argwhere(is_edge)
        ]
        return Graph(self._names, edges)

    def doubts(self) -> Iterator[Note]:
        if silent := self._named(~self.answering):
            yield Note(
                "assumption",
                f"On held-out steps, nothing answers to {listed(silent)}. The intervention may do "
                "nothing that the observations show, or there are too few steps. Do not use such "
                "a column: it is given no edges, and its factor may confound the other edges.",
                silent,
            )
        crosstalk = self._answers(_MOST_CROSSTALK, self._alpha / self.ratios.size)
        np.fill_diagonal(crosstalk, False)
        # An effect within one step can be folded into a factor, except where that one is set.
        when_set = Dynamics(self._code, replace(self._steps, flags=~self._steps.flags)).leaks()
        # Where an intervention leaves no variance, any trace would be a large share of it.
        weight = np.minimum(1, when_set.surprises / self._leaks.surprises)
        leaks = np.maximum(self._total(self._leaks), weight * self._total(when_set))
        if mixed := self._named(self.answering & (crosstalk.any(axis=0) | (leaks > _MOST_LEAK))):
            yield Note(
                "assumption",
                f"Other factors show in {listed(mixed)} within the same step, so do not trust "
                "its edges. A factor may act faster than the rows are recorded, or need "
                "more dimensions, or the mixing was not fully undone, which more steps would help.",
                mixed,
            )

    @cached_property
    def _leaks(self) -> Dependence:
        return self._dynamics.leaks()

    def _answers(self, least_ratio: float, alpha: float) -> Bools:
        is_clear: Bools = np.abs(np.log(self.ratios)) > np.log(least_ratio)
        return is_clear & (self._p_values < alpha)

    def _significant(self, dependence: Dependence) -> Floats:
        return dependence.shares * (dependence.p_values < self._alpha / dependence.shares.size)

    def _total(self, dependence: Dependence) -> Floats:
        total: Floats = self._significant(dependence).sum(axis=0)
        return total

    def _named(self, chosen: Bools) -> tuple[str, ...]:
        return tuple(self._names[at] for at in np.flatnonzero(chosen))
