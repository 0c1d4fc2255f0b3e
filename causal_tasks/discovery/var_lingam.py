"""VAR-LiNGAM (Hyvärinen, Zhang, Shimizu and Hoyer, 2010): causes within and across time steps."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from causal_tasks.compute import Runner, cut
from causal_tasks.data import Table
from causal_tasks.discovery.common.admission import filling_note
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.common.remarks import edge_note
from causal_tasks.discovery.linear.lagged import WALK, Lagged, usable_steps
from causal_tasks.discovery.lingam import lingam
from causal_tasks.errors import InputError, listed
from causal_tasks.graph import Constraints, Edge, Graph
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.kernels import Ints
from causal_tasks.notes import Note
from causal_tasks.results import Discovery

_MOST_LAGS_TRIED = 10
_FEWEST_STEPS = 20
_MOST_TERMS = 10_000
_MOST_CELLS = 250_000_000
# Each fitted term of a trend makes a random walk seem to forget faster.
_WALK_PER_TREND_TERM = 10
_LEAST_WALK_WEIGHT = 0.7


def var_lingam(problem: Problem, runner: Runner) -> Discovery:
    """Regress each variable on the past, run LiNGAM on what is left, and choose the past again.

    It assumes equally spaced rows, linear effects and no hidden confounders.
    Unlike the paper's, the regressions are sparse and allow for a smooth trend.
    """
    table, constraints = problem.table, problem.constraints
    table.require_numbers("VAR-LiNGAM", remedy="Analyse each category's rows apart")
    if table.newest_first:
        problem = replace(problem, table=replace(table, values=table.values[:, ::-1].copy()))
    tried = _lags_to_try(problem)
    design = Lagged.of(problem, tried, runner)
    chosen = _predictors(design, runner)
    longest = max(int(design.in_past(terms).max(initial=design.size)) for terms in chosen)
    if problem.lags is None and longest // design.size < tried:
        design = Lagged.of(problem, longest // design.size, runner)
        chosen = _predictors(design, runner)
    innovations = Table(table.names, design.innovations(chosen), (None,) * design.size)

    # An edge at any lag meets a requirement. Only one that none meets is imposed, at lag 0.
    forbidden = constraints.forbidden | {(b, a) for a, b in constraints.required}
    imposed: frozenset[Arrow] = frozenset()
    while True:
        within = Constraints(constraints.tier, imposed, forbidden)
        found = lingam(replace(problem, table=innovations, constraints=within), runner)
        found = _with_past(found, design, constraints)
        drawn = {_ends(edge, found.graph) for edge in found.graph if edge.kind == "directed"}
        if constraints.required <= drawn | imposed:
            break
        imposed |= constraints.required - drawn
    inner = (note for note in found.notes if note.kind != "missing" or note.pairs)
    notes = (*_reading_notes(problem, design, tried), *inner)
    return replace(found, method="var-lingam", rows=design.rows, notes=notes)


def _lags_to_try(problem: Problem) -> int:
    table = problem.table
    if table.whole:
        raise InputError(
            f"VAR-LiNGAM needs consecutive rows, but {table.whole.rows:,} are too many to load. "
            "Give it a shorter stretch of time, or fewer columns."
        )
    most = min(_MOST_TERMS, _MOST_CELLS // table.rows) // len(table.names) - 1
    lags = problem.lags or 1
    if lags > most:
        raise InputError(
            f"VAR-LiNGAM cannot hold {len(table.names):,} columns of {table.rows:,} rows at "
            f"{lags:,} lag(s). Give it fewer columns, rows or lags."
        )
    steps = len(usable_steps(table.values, lags))
    if steps < _FEWEST_STEPS:
        raise InputError(
            f"VAR-LiNGAM needs {_FEWEST_STEPS} stretches of {lags + 1:,} rows, and the table has "
            f"{steps}. Give it more rows or fewer lags."
        )
    while problem.lags is None and lags < min(most, _MOST_LAGS_TRIED):
        if len(usable_steps(table.values, lags + 1)) < max(_FEWEST_STEPS * lags, steps / 4):
            break
        lags += 1
    return lags


def _predictors(design: Lagged, runner: Runner) -> list[Ints]:
    """Per variable, the terms of the past and the trend that predict it."""
    seconds = np.full(design.size, 5e-5 + 1e-7 * len(design.moments.correlation))
    batches = [range(design.size)[part] for part in cut(seconds)]
    parts = runner.map(_choose, design, batches, label="Choosing lags", seconds=seconds.sum())
    return [terms for part in parts for terms in part]


def _choose(design: Lagged, effects: range) -> list[Ints]:
    return [design.choose(effect, design.past, []) for effect in effects]


def _with_past(found: Discovery, design: Lagged, constraints: Constraints) -> Discovery:
    """The instantaneous graph with its lagged edges, and all weights from one regression each."""
    graph, names, tier = found.graph, found.graph.variables, constraints.tier
    unsettled: list[list[int]] = [[] for _ in names]
    for a, b in (_ends(edge, graph) for edge in graph if edge.kind != "directed"):
        unsettled[a].append(b)
        unsettled[b].append(a)
    lagged, walks, ruled_out = [], [], set()
    weights: dict[Arrow, float] = {}
    for effect, name in enumerate(names):
        parents = [graph.index(parent) for parent in graph.parents(name)]
        terms = _causes(design, effect, parents, unsettled[effect])
        slopes = dict(zip(terms.tolist(), design.slopes(effect, terms).tolist(), strict=True))
        if not unsettled[effect]:  # or else the weights would depend on the open directions
            weights |= {(term, effect): slope for term, slope in slopes.items()}
        for term in design.in_past(terms).tolist():
            lag, cause = divmod(term, design.size)
            if term == design.size + effect and _is_walk(design, effect, slopes):
                walks.append(name)
            elif (cause, effect) in constraints.forbidden or tier[cause] > tier[effect] >= 0:
                ruled_out.add((cause, effect))
            else:
                weight = weights.get((term, effect))
                lagged.append(Edge(names[cause], name, "directed", lag, weight, None, "time"))
    present = [edge._replace(weight=weights.get(_ends(edge, graph))) for edge in graph]
    sentence = "The data show {edges} at a lag, which the knowledge forbids, so it is not drawn."
    notes = [*found.notes, *edge_note("knowledge", sentence, ruled_out, "->", names)]
    if walks:
        message = "No loop is drawn where a series only carries its level on, as a random walk does"
        notes.append(Note("reading", f"{message}: {listed(walks)}.", tuple(walks)))
    return replace(found, graph=Graph(names, [*present, *lagged]), notes=tuple(notes))


def _causes(design: Lagged, effect: int, parents: list[int], unsettled: list[int]) -> Ints:
    """The effect's terms. A lagged one must be needed whichever way its open edges point."""
    terms = design.choose(effect, design.past, parents)
    for others in [*([other] for other in unsettled), unsettled] if unsettled else []:
        terms = design.choose(effect, design.in_past(terms), [*parents, *others])
    terms = design.confirmed(effect, terms)
    return np.concatenate([np.array(parents, dtype=np.int64), terms[terms >= design.size]])


def _is_walk(design: Lagged, effect: int, slopes: dict[int, float]) -> bool:
    """Whether the effect's last value is all that it keeps of its past, and it keeps it whole."""
    own = [term for term in design.past[effect :: design.size].tolist() if term in slopes]
    weight = slopes[design.size + effect]
    limit = WALK + _WALK_PER_TREND_TERM * sum(term in slopes for term in design.trend.tolist())
    return len(own) == 1 and weight > _LEAST_WALK_WEIGHT and design.rows * (1 - weight) < limit


def _ends(edge: Edge, graph: Graph) -> Arrow:
    return graph.index(edge.source), graph.index(edge.target)


def _reading_notes(problem: Problem, design: Lagged, tried: int) -> Iterator[Note]:
    lags = f"Lags up to {tried} were tried"
    if design.lags < tried:
        lags += f", and none beyond {design.lags} was needed"
    first = "newest first, as their dates say" if problem.table.newest_first else "oldest first"
    yield Note("choice", f"The rows were read as equal steps in time, {first}. {lags}.")
    if design.drawn is not None:
        yield filling_note("VAR-LiNGAM", design.rows, int((~design.drawn.any(axis=0)).sum()))
    elif problem.table.has_missing:
        yield Note(
            "missing",
            f"VAR-LiNGAM used the {design.rows:,} of {problem.table.rows:,} rows that are complete "
            f"and follow {design.lags} complete row(s).",
        )
