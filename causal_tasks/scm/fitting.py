"""From data and a graph to a structural causal model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import prod

import numpy as np

from causal_tasks.data import ColumnNames, Data, load, read_frame
from causal_tasks.errors import InputError, listed, unknown
from causal_tasks.graph import Graph
from causal_tasks.kernels import Floats
from causal_tasks.notes import Note
from causal_tasks.results.graph_source import GraphSource, read_graph
from causal_tasks.scm.mechanisms import MOST_CELLS, Mechanism
from causal_tasks.scm.model import SCM
from causal_tasks.scm.regression import fit_additive, fit_logistic, fit_table
from causal_tasks.scm.variable import Variable

FORMS = ("auto", "linear", "nonlinear", "categorical")
_MOST_LOGISTIC_STATES = 50


def fit(
    data: Data,
    graph: GraphSource,
    *,
    mechanisms: str | Mapping[str, str] = "auto",
    categorical: Sequence[str] = (),
    continuous: Sequence[str] = (),
) -> SCM:
    """Fit each variable's mechanism on the rows where it and its parents are present.

    Parameters
    ----------
    graph
        A DAG, as a graph, a discovery, text, a file or a run's folder.
    mechanisms
        `auto`, `linear`, `nonlinear` or `categorical`, for all variables or by name. For a
        categorical variable, `linear` and `nonlinear` describe the log odds.
    categorical, continuous
        Columns whose type is not to be inferred.

    Raises
    ------
    InputError
        If an edge is not a plain arrow, or a variable has no column or too few rows.
    """
    dag = _require_dag(read_graph(graph))
    forms = dict.fromkeys(dag.variables, mechanisms) if isinstance(mechanisms, str) else mechanisms
    for name, form in forms.items():
        dag.index(name)
        if form not in FORMS:
            raise unknown("mechanism", form, FORMS)
    tabled = [name for name, form in forms.items() if form == "categorical"]
    variables, values, notes = _columns(data, dag, [*categorical, *tabled], continuous)
    fitted = {}
    for name in dag.variables:
        family = (name, *dag.parents(name))
        complete = ~np.any([np.isnan(values[member]) for member in family], axis=0)
        rows = int(complete.sum())
        if rows <= len(family):
            raise InputError(
                f"Only {rows} rows have values for {listed(family)}, too few to fit {name!r}. "
                "Add rows or remove edges."
            )
        if rows < len(complete):
            text = f"{name!r} was fitted on {rows:,} of {len(complete):,} rows; the rest have gaps."
            notes.append(Note("missing", text, (name,)))
        fitted[name] = _fit_one(
            variables[name],
            tuple(variables[parent] for parent in family[1:]),
            {member: values[member][complete] for member in family},
            forms.get(name, "auto"),
        )
    return SCM(fitted, notes=notes)


def _require_dag(graph: Graph) -> Graph:
    for fault, remedy in (
        (lambda edge: edge.lag, "has no time lags. Make each lagged value a column"),
        (lambda edge: edge.kind == "bidirected", "has no hidden confounders. Orient or remove"),
        (lambda edge: edge.kind != "directed", "needs the direction of every edge. Orient"),
    ):
        if edges := [str(edge) for edge in filter(fault, graph)]:
            raise InputError(f"A structural model {remedy}: {listed(edges, most=20)}.")
    return graph


def _columns(
    data: Data, dag: Graph, categorical: Sequence[str], continuous: Sequence[str]
) -> tuple[dict[str, Variable], dict[str, Floats], list[Note]]:
    dataset = load(data, columns=dag.variables, categorical=categorical, continuous=continuous)
    table, names = dataset.table, ColumnNames(dag.variables)
    variables, values = {}, {}
    for column, states, cells in zip(table.names, table.states, table.values, strict=True):
        name = names.match(column) or column
        variables[name], values[name] = Variable(name, states), cells
    marked = {name for note in dataset.notes if note.kind == "missing" for name in note.variables}
    absent = [name for name in dag.variables if name not in variables]
    if marked or absent:
        frame = read_frame(data)[0]
        for name in marked & variables.keys():
            blanks = frame[name][np.isnan(values[name])].dropna().unique().tolist()
            variables[name] = replace(variables[name], blanks=tuple(blanks))
        for name in absent:
            column_cells = frame[ColumnNames(list(frame.columns)).find(name)[0]]
            if column_cells.nunique() != 1:
                raise InputError(
                    f"Cannot model {name!r}. {dataset.why_unused(name)} Remove it from the graph, "
                    "or name it as continuous or categorical."
                )
            variables[name] = Variable(name, tuple(column_cells.dropna()[:1].tolist()))
            values[name] = np.zeros(table.rows)
    return variables, values, list(dataset.notes)


def _fit_one(
    variable: Variable, parents: tuple[Variable, ...], values: dict[str, Floats], form: str
) -> Mechanism:
    if variable.states is None:
        return fit_additive(variable, parents, values, form=form)
    cells = prod(len(member.states or ()) for member in (variable, *parents))
    if 0 < cells <= MOST_CELLS and (form in ("auto", "categorical") or not parents):
        return fit_table(variable, parents, values)
    if len(variable.states) == 1:
        return fit_table(variable, (), values)
    if len(variable.states) > _MOST_LOGISTIC_STATES:
        raise InputError(
            f"{variable.name!r} has {len(variable.states):,} states, and with these parents at "
            f"most {_MOST_LOGISTIC_STATES} can be fitted. Merge some."
        )
    return fit_logistic(variable, parents, values, form=form)
