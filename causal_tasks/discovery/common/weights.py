"""Edge weights in the data's own units."""

from collections.abc import Collection

import numpy as np

from causal_tasks.data import Table
from causal_tasks.discovery.linear.regression import regress
from causal_tasks.graph import Pattern
from causal_tasks.graph.knowledge import Arrow


def slopes(table: Table, effect: int, causes: Collection[int]) -> dict[Arrow, float]:
    """The least-squares coefficients of one variable on its causes, over their complete rows.

    A cause of three or more states is adjusted for, but has no coefficient of its own.
    """
    labels = [cause for cause in causes if len(table.states[cause] or ()) > 2]
    arrows = [(cause, effect) for cause in sorted({*causes} - {*labels})]
    if not arrows:
        return {}
    columns = np.array([*(cause for cause, _ in arrows), effect])
    if labels:
        table = _with_indicators(table, columns.tolist(), labels)
        columns = np.arange(len(table.names))
    if table.has_missing:
        table = table.take_columns(columns.tolist()).complete_rows()
        columns = np.arange(len(columns))
    if table.rows <= len(columns):
        return {}
    moments = table.fullest_moments
    coefficients, _ = regress(moments.correlation, columns[-1], columns[:-1])
    deviations = moments.deviation[columns].tolist()
    return {
        arrow: coefficient * deviations[-1] / deviation
        for arrow, coefficient, deviation in zip(
            arrows, coefficients.tolist(), deviations, strict=False
        )
        if deviation
    }


def _with_indicators(table: Table, columns: list[int], labels: list[int]) -> Table:
    """The complete rows of `columns`, with the states of `labels` as 0 and 1 before the last."""
    values = table.take_columns([*columns, *labels]).complete_rows().values
    *causes, effect = values[: len(columns)]
    marks = [codes == state for codes in values[len(columns) :] for state in np.unique(codes)[1:]]
    numbers = np.array([*causes, *marks, effect], dtype=float)
    return Table(("",) * len(numbers), numbers, (None,) * len(numbers))


def pattern_weights(pattern: Pattern, table: Table) -> dict[Arrow, float]:
    """Weights for the arrows into each continuous variable whose causes are all known.

    Where an edge of the variable is open, they would depend on its direction.
    """
    weights: dict[Arrow, float] = {}
    for effect, causes in enumerate(pattern.parents):
        is_settled = len(causes) + len(pattern.children[effect]) == len(pattern.adjacent[effect])
        if causes and is_settled and table.states[effect] is None:
            weights |= slopes(table, effect, causes)
    return weights
