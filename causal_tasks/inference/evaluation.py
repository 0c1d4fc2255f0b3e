"""A graph put to the test: do the data show the independences that it implies?"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from causal_tasks.data import Data, Dataset, check, load
from causal_tasks.data.table import rows_by_test
from causal_tasks.errors import InputError, listed
from causal_tasks.graph import Graph
from causal_tasks.independence import IndependenceTest, independence_test
from causal_tasks.inference.implications import Implication, implications
from causal_tasks.inference.questions import instantaneous_graph
from causal_tasks.kernels import Floats
from causal_tasks.results.graph_source import GraphSource

_SHOWN = 10


class Violation(NamedTuple):
    """An independence that the data reject. `p_value` is adjusted for the number of tests."""

    first: str
    second: str
    given: tuple[str, ...]
    p_value: float

    def __str__(self) -> str:
        given = f" given {listed(self.given)}" if self.given else ""
        p_value = f"= {self.p_value:.2g}" if self.p_value > 1e-16 else "< 1e-16"
        return f"{self.first!r} and {self.second!r} are dependent{given} (adjusted p {p_value})"


@dataclass(frozen=True, repr=False)
class Evaluation:
    """What the data say of a graph.

    Attributes
    ----------
    tested
        The number of implied independences that were tested.
    untested
        The number of unlinked pairs without a test: no separating set was found, a column is
        constant, or the rows are too few for the set.
    violations
        The strongest first.
    """

    tested: int
    untested: int
    violations: tuple[Violation, ...]
    alpha: float
    test: str
    rows: int
    caveats: tuple[str, ...]

    @property
    def consistent(self) -> bool | None:
        """Whether the graph passed. None if there was nothing to test."""
        return not self.violations if self.tested else None

    @property
    def verdict(self) -> str:
        if not self.tested:
            return "The graph implies no independence that these data can test."
        implied = f"{self.tested:,} independence{'s' * (self.tested > 1)}"
        if self.violations:
            return (
                f"The data contradict the graph: they reject {len(self.violations):,} of the "
                f"{implied} it implies. An edge or a hidden common cause is "
                "missing, or an arrow points the wrong way."
            )
        return (
            f"The data are consistent with the graph: they reject none of the {implied} "
            "it implies. That does not prove it: graphs with extra edges, and some "
            "with reversed arrows, pass too."
        )

    def to_dict(self) -> dict[str, Any]:
        """The evaluation as plain data, ready for JSON."""
        return {
            "consistent": self.consistent,
            "verdict": self.verdict,
            **vars(self),
            "violations": [{**v._asdict(), "given": list(v.given)} for v in self.violations],
            "caveats": list(self.caveats),
        }

    def __repr__(self) -> str:
        lines = [self.verdict, *(f"- {violation}" for violation in self.violations[:_SHOWN])]
        if len(self.violations) > _SHOWN:
            lines.append(f"- and {len(self.violations) - _SHOWN:,} more")
        if self.tested:
            lines.append(
                f"Checked by {self.test} on {self.rows:,} rows. Holm's correction holds the chance "
                f"of any false alarm to {self.alpha:g}."
            )
        if self.untested:
            lines.append(f"{self.untested:,} unlinked pair(s) could not be tested.")
        return "\n".join([*lines, *self.caveats])


def evaluate(data: Data, graph: GraphSource, *, alpha: float = 0.05) -> Evaluation:
    """Test one implied independence for each pair of variables that the graph separates.

    Parameters
    ----------
    data
        A DataFrame, a 2-D array, a path or a URL. Columns that the graph lacks are ignored.
    alpha
        The chance of rejecting a right graph, over all the tests together.

    Raises
    ------
    InputError
        If a variable of the graph is no usable column, or the graph has lagged edges.

    Examples
    --------
    >>> cause, noise = np.random.default_rng(0).normal(size=(2, 500))
    >>> evaluate(np.column_stack([cause, cause + noise]), "x0; x1").consistent
    False
    """
    if not (isinstance(alpha, int | float) and 0 < alpha < 1):
        raise InputError(f"alpha is {alpha!r}. Give a number between 0 and 1, such as 0.05.")
    graph = instantaneous_graph(graph)
    dataset = _columns_of(data, graph)
    table = dataset.table
    numbers = {name: number for number, name in enumerate(table.names)}
    one_hot = [[numbers[name] for name in group] for group in dataset.exclusive]
    test = independence_test("auto", table, one_hot)

    asked = []
    for variable, others, given in implications(graph):
        others, given = ([name for name in side if name in numbers] for side in (others, given))
        if variable in numbers and len(given) <= test.largest_given:
            asked += [Implication(variable, others, given)] if others else []
    adjusted = _holm(np.concatenate([np.empty(0), *(_ask(test, numbers, one) for one in asked)]))
    questions = ((one, other) for one in asked for other in one.others)
    violations = [
        Violation(one.variable, other, tuple(one.given), p_value)
        for (one, other), p_value in zip(questions, adjusted.tolist(), strict=True)
        if p_value <= alpha
    ]
    size = len(graph.variables)
    unlinked = size * (size - 1) // 2 - len({frozenset(edge[:2]) for edge in graph})
    caveats = [note.message for note in dataset.notes]
    if table.has_missing and asked:
        caveats.append(rows_by_test(table))
    if table.continuous and asked:
        caveats.append(
            "The test assumes linear relations: curved ones can hide or fake a violation."
        )
    return Evaluation(
        tested=len(adjusted),
        untested=unlinked - len(adjusted),
        violations=tuple(sorted(violations, key=lambda violation: violation.p_value)),
        alpha=alpha,
        test=test.title,
        rows=table.rows,
        caveats=tuple(caveats),
    )


def _columns_of(data: Data, graph: Graph) -> Dataset:
    dataset = load(data, columns=graph.variables)
    usable = {*dataset.table.names, *dataset.isolated}
    for name in graph.variables:
        if name not in usable:
            reason = dataset.why_unused(name)
            raise InputError(f"The graph's variable {name!r} cannot be tested. {reason}")
    return check(dataset, keep=dataset.table.names)


def _ask(test: IndependenceTest, numbers: dict[str, int], implied: Implication) -> Floats:
    question = [numbers[implied.variable], -1, *(numbers[name] for name in implied.given)]
    questions = np.tile(question, (len(implied.others), 1))
    questions[:, 1] = [numbers[name] for name in implied.others]
    return test.p_values(questions)


def _holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)
