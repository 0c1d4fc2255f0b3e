"""Values for missing cells, from a DAG with curves, categories and noise of any shape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from math import prod

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.data import Table
from causal_tasks.kernels import Floats, Ints
from causal_tasks.scm.mechanisms import MOST_CELLS, Additive, Logistic, Mechanism
from causal_tasks.scm.noise import Empirical, Normal, choose
from causal_tasks.scm.regression import fit_additive, fit_logistic, fit_table, refit
from causal_tasks.scm.variable import Variable

_SWEEPS = 6
# While the drawn cells are still poor, the mechanisms are fitted without them.
_SWEEPS_ON_OBSERVED = 2
_CANDIDATES = 16
_MOST_FITTING_ROWS = 10_000
_CELLS_AT_ONCE = 4096
_ROWS_PER_MEMBER = 20
_BINS = 200
_IMPOSSIBLE = -1e6


@dataclass(frozen=True)
class _Binned(Empirical):
    """With a rougher density, which is a hundred times quicker to tabulate."""

    def log_density(self, values: Floats) -> Floats:
        grid, logs, width = self._density
        inside = values.clip(grid[0], grid[-1])
        places = (inside - grid[0]) * ((_BINS - 1) / (grid[-1] - grid[0]))  # the grid is even
        below = places.astype(np.int64)
        low, high = logs.take(below, mode="clip"), logs.take(below + 1, mode="clip")
        return np.asarray(low + (places - below) * (high - low) - 3 / width * abs(values - inside))

    @cached_property
    def _density(self) -> tuple[Floats, Floats, float]:
        points = np.fromiter(self.values, float)  # in rising order
        low, high = np.interp([0.1, 0.9], np.linspace(0, 1, len(points)), points)
        width = 0.05 * float(high - low or points.std() or 1e-12)
        edges = np.linspace(points[0] - width, points[-1] + width, _BINS + 1)
        counts = np.diff(points.searchsorted(edges))
        grid = (edges[1:] + edges[:-1]) / 2
        bell = np.exp(-0.5 * ((grid - grid[_BINS // 2]) / width) ** 2)
        return grid, np.log(np.convolve(counts, bell, "full")[_BINS // 2 :][:_BINS] + 0.1), width


def drawn_alone(table: Table, rng: np.random.Generator) -> Table:
    """A start: each missing cell takes a value from its own column."""
    values, gaps = table.values.copy(), np.isnan(table.values)
    for column, missing in zip(values, gaps, strict=True):
        column[missing] = 0.0 if missing.all() else rng.choice(column[~missing], missing.sum())
    return Table(table.names, values, table.states, drawn=gaps)


def imputations(
    table: Table,
    parents: Sequence[Ints],
    forms: Sequence[str],
    rng: np.random.Generator,
    runner: Runner,
) -> Iterator[Table]:
    """Ever new versions of a table, with its drawn cells drawn again given the rest of their row.

    Each takes a few sweeps over the columns. The mechanisms, of the `forms` that `fit` knows, are
    refitted before each sweep. Fitting them to all rows undoes the bias of gaps that depend on
    other columns.
    """
    assert table.drawn is not None
    values, drawn = table.values.copy(), table.drawn
    cells = dict(zip(table.names, values, strict=True))
    variables = list(map(Variable, table.names, table.states))
    families = [[variable, *sorted(causes.tolist())] for variable, causes in enumerate(parents)]
    mechanisms: dict[int, Mechanism] = {}
    for sweep in count():
        for family in families:
            rows = np.flatnonzero(~drawn[family].any(axis=0))
            if sweep >= _SWEEPS_ON_OBSERVED or len(rows) < _ROWS_PER_MEMBER * len(family):
                rows = np.arange(table.rows)
            rows = rows[:: -(-len(rows) // _MOST_FITTING_ROWS)]
            members = [variables[member] for member in family]
            sample = {member.name: cells[member.name][rows] for member in members}
            mechanisms[family[0]] = _fit(
                members, sample, forms[family[0]], mechanisms.get(family[0])
            )
        for variable in range(len(families)):
            runner.check()
            children = [mechanisms[family[0]] for family in families if variable in family[1:]]
            gaps = np.flatnonzero(drawn[variable])
            for start in range(0, len(gaps), _CELLS_AT_ONCE):
                _redraw(mechanisms[variable], children, cells, gaps[start:][:_CELLS_AT_ONCE], rng)
        if (sweep + 1) % _SWEEPS == 0:
            yield replace(table, values=values.copy())


def _fit(
    family: list[Variable], sample: dict[str, Floats], form: str, earlier: Mechanism | None
) -> Mechanism:
    variable, parents = family[0], tuple(family[1:])
    fitted: Mechanism
    if isinstance(earlier, Additive | Logistic):
        fitted = refit(earlier, sample)
    elif variable.states is None:
        fitted = fit_additive(variable, parents, sample, form=form)
    elif 0 < prod(len(member.states or ()) for member in family) <= MOST_CELLS:
        fitted = fit_table(variable, parents, sample)
    else:
        fitted = fit_logistic(variable, parents, sample, form=form)
    if isinstance(fitted, Additive) and not isinstance(fitted.noise, Normal):
        return replace(fitted, noise=_Binned(fitted.noise.values))
    return fitted


def _redraw(
    own: Mechanism,
    children: list[Mechanism],
    cells: dict[str, Floats],
    rows: Ints,
    rng: np.random.Generator,
) -> None:
    """Draw candidates from the cell's causes, and pick one by how well it explains its effects.

    Keeping the present value among them makes this an exact step of a Markov chain.
    """
    name, width = own.variable.name, _CANDIDATES if children else 1
    members = {m.name for each in (own, *children) for m in (each.variable, *each.parents)}
    local = {member: cells[member][rows].repeat(width) for member in members}
    local[name] = own.apply(local, own.draw(len(rows) * width, rng))
    candidates = local[name].reshape(len(rows), width)
    if children:
        candidates[:, 0] = cells[name][rows]
    fit = np.zeros(len(rows) * width)
    for child in children:
        fit += np.maximum(child.log_likelihood(local, local[child.variable.name]), _IMPOSSIBLE)
    logs = fit.reshape(len(rows), width)
    picks = choose(np.exp(logs - logs.max(axis=1, keepdims=True)), rng)
    cells[name][rows] = candidates[np.arange(len(rows)), picks]
