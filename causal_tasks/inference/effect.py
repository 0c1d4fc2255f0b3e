"""The average effect of a treatment on an outcome, from data and a graph."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from causal_tasks.data import Data, Dataset, State, load
from causal_tasks.errors import InputError, listed, unknown
from causal_tasks.graph import Graph
from causal_tasks.graph.separation import reach
from causal_tasks.inference.adjustment import CausalPaths, possible_parent_sets
from causal_tasks.inference.effect_result import Case, Effect
from causal_tasks.inference.estimate import NoEstimateError
from causal_tasks.inference.identification import Identification, identify
from causal_tasks.inference.plug_in import variables_of
from causal_tasks.inference.questions import instantaneous_graph
from causal_tasks.inference.study import Study
from causal_tasks.kernels import Floats
from causal_tasks.results.graph_source import GraphSource
from causal_tasks.scm.variable import Variable

ESTIMANDS = ("ate", "att")

_MOST_CASES = 64
_GAPS = "Whether a cell is empty does not depend on the outcome."


def effect(
    data: Data,
    graph: GraphSource,
    *,
    treatment: str,
    outcome: str,
    treated: State | None = None,
    control: State | None = None,
    estimand: str = "ate",
    outcome_state: State | None = None,
    categorical: Sequence[str] = (),
    continuous: Sequence[str] = (),
    seed: int = 0,
) -> Effect:
    """Estimate how the outcome's mean differs if the treatment is `treated` and not `control`.

    Parameters
    ----------
    graph
        A graph, a discovery, or the text, file or run folder of a graph.
    treated, control
        Of two states, the later in sorted order is treated by default. For a continuous
        treatment, leave both out to get the average effect per unit.
    estimand : {"ate", "att"}
        Average over all rows, or over the treated.
    outcome_state
        Ask for the change in the probability of this state; of two, the later by default.
    categorical, continuous
        Columns whose type is not to be inferred.

    Returns
    -------
    Effect
        Where the graph or the data allow no single number, `value` is None and `reason` says why.

    Raises
    ------
    InputError
        For an unknown variable, value or estimand.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    >>> rows = np.column_stack([x, 2 * x + noise])
    >>> round(effect(rows, "x0 -> x1", treatment="x0", outcome="x1").value, 1)
    2.0
    >>> [round(v, 1) for v in effect(rows, "x0 -- x1", treatment="x0", outcome="x1").values]
    [2.0, 0.0]
    """
    if (word := str(estimand).strip().lower()) not in ESTIMANDS:
        raise unknown("estimand", estimand, ESTIMANDS)
    if not (isinstance(treatment, str) and isinstance(outcome, str)):
        raise InputError("An effect has one treatment and one outcome. Give the name of each.")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"Cannot use {seed!r} for seed. Give a whole number, 0 or more.")
    graph = instantaneous_graph(graph)
    found = identify(graph, treatment=treatment, outcome=outcome)
    parent_sets, obstacle = _parent_sets(graph, found)
    needed = {treatment, outcome}.union(*parent_sets)
    if found.formula is not None:
        needed |= variables_of(found.formula)
    names = sorted(needed, key=graph.index)
    dataset = load(data, columns=names, categorical=categorical, continuous=continuous)
    _require_usable(dataset, names, (treatment, outcome))
    states = dict(zip(dataset.table.names, dataset.table.states, strict=True))
    cause = Variable(treatment, states[treatment])
    levels = _levels(cause, treated, control, word)
    scores, outcome_state = _scores(Variable(outcome, states[outcome]), outcome_state)
    if levels is not None:
        treated, control = (cause.states[int(at)] if cause.states else at for at in levels)
    asked = Effect(
        treatment,
        outcome,
        word,
        treated,
        control,
        outcome_state,
        formula=f"{found.query} = {found.formula}" if found.formula else None,
        assumptions=found.assumptions,
        notes=tuple(note.message for note in dataset.notes),
    )
    if obstacle:
        return replace(asked, reason=obstacle)
    study = Study(dataset.table, treatment, outcome, levels, scores, word == "att", int(seed))
    return _gather(asked, _estimators(study, graph, found, parent_sets), dataset.table.rows)


_Estimator = Callable[[], tuple[Case, tuple[str, ...]]]


def _estimators(
    study: Study, graph: Graph, found: Identification, parent_sets: list[tuple[str, ...]]
) -> dict[str | None, _Estimator]:
    """One for each case, under the condition in which it holds."""
    if found.strategy == "no-effect":
        return {None: study.unaffected}
    if found.adjustment is not None:
        return {None: partial(study.adjusted, found.adjustment)}
    if found.formula is not None:
        return {None: partial(study.by_formula, found.formula)}
    effects = CausalPaths(graph, {study.treatment}, {study.outcome}).paths.effects
    estimators: dict[str | None, _Estimator] = {}
    for parents in parent_sets:
        acts = study.outcome in reach(effects, {study.treatment}, avoiding=set(parents))
        causes = listed(parents, most=len(parents)) or "none of the variables"
        estimator = partial(study.adjusted, parents) if acts else study.unaffected
        estimators[f"{study.treatment!r} is caused by {causes}"] = estimator
    return estimators


def _gather(asked: Effect, estimators: dict[str | None, _Estimator], rows: int) -> Effect:
    cases, assumptions = [], list(asked.assumptions)
    for condition, estimator in estimators.items():
        try:
            case, more = estimator()
        except NoEstimateError as error:
            where = f"If {condition}: " if condition else ""
            return replace(asked, reason=f"{where}{error}")
        cases.append(replace(case, condition=condition))
        assumptions += more
    used = min(case.rows for case in cases)
    if used < rows:
        gaps = f"{rows - used:,} of {rows:,} rows were left out for an empty cell."
        asked = replace(asked, notes=(*asked.notes, gaps))
        assumptions.append(_GAPS)
    asked = replace(
        asked, cases=tuple(cases), rows=used, assumptions=tuple(dict.fromkeys(assumptions))
    )
    if len(cases) > 1:
        reason = f"The graph leaves directions open, and so allows {len(cases)} effects."
        return replace(asked, reason=reason)
    shared = ("value", "interval", "overlap", "placebo", "sensitivity")
    return replace(asked, **{name: getattr(cases[0], name) for name in shared})


def _parent_sets(graph: Graph, found: Identification) -> tuple[list[tuple[str, ...]], str]:
    """Where no one formula serves a class, the treatment's possible parents; or else why not."""
    if found.identifiable:
        return [], ""
    if graph.graph_class != "pdag":
        return [], f"The effect is not identifiable. {found.witness}"
    try:
        sets = possible_parent_sets(graph, found.treatment[0])
    except InputError as error:
        return [], str(error)
    if len(sets) > _MOST_CASES:
        return [], (
            f"The edges at {found.treatment[0]!r} can be directed in {len(sets):,} ways. "
            "Give some of them a direction."
        )
    return sets, ""


def _require_usable(dataset: Dataset, names: list[str], roles: tuple[str, str]) -> None:
    for name in names:
        if name not in dataset.table.names and (name in roles or name not in dataset.isolated):
            reason = dataset.why_unused(name)
            raise InputError(f"The effect needs {name!r}, which cannot be used. {reason}")


def _levels(
    cause: Variable, treated: State | None, control: State | None, estimand: str
) -> tuple[float, float] | None:
    """Treated and control as the table holds them."""
    first, second = (None if value is None else cause.encode(value) for value in (treated, control))
    if cause.states is None:
        if estimand == "att":
            raise InputError(
                f"{cause.name!r} is continuous, so no rows are 'the treated'. Ask for 'ate'."
            )
        if first is None and second is None:
            return None
    elif len(cause.states) == 2:
        first = 1 - (second or 0) if first is None else first
        second = 1 - first if second is None else second
    if first is None or second is None:
        choices = f", from {listed(map(str, cause.states))}" if cause.states else ", or neither"
        raise InputError(f"Give both a treated and a control value of {cause.name!r}{choices}.")
    if first == second:
        raise InputError(f"Treated and control are both {treated!r}. Give two different values.")
    return first, second


def _scores(outcome: Variable, state: State | None) -> tuple[Floats | None, State | None]:
    """The number that each state counts as, and the state whose probability that gives, if any."""
    states = outcome.states
    if states is None:
        if state is not None:
            raise InputError(f"{outcome.name!r} is continuous, so it has no state {state!r}.")
        return None, None
    if state is None and states != (0, 1) and not any(isinstance(each, str) for each in states):
        return np.array(states, dtype=float), None
    if state is None and len(states) > 2:
        raise InputError(
            f"{outcome.name!r} has the states {listed(map(str, states))}, which have no mean. "
            "Name one as the outcome state."
        )
    code = 1 if state is None else int(outcome.encode(state))
    return (np.arange(len(states)) == code).astype(float), states[code]
