"""The stages that do the statistics: finding clusters, finding the graph, and resampling it."""

from dataclasses import replace
from functools import partial
from itertools import permutations

from causal_tasks.abstraction.hints import Hints
from causal_tasks.abstraction.overview import with_abstraction
from causal_tasks.abstraction.plan import Plan, make_plan, method_within
from causal_tasks.compute import Runner
from causal_tasks.data import Dataset
from causal_tasks.data.table import rows_by_test
from causal_tasks.discovery import Method, Problem, method_named
from causal_tasks.discovery.checks.bootstrap import bootstrap, with_confidence
from causal_tasks.graph import Graph, Knowledge
from causal_tasks.notes import Note, is_cut_short
from causal_tasks.pipeline.choice import auto, checked, independent_rows, is_mixed
from causal_tasks.pipeline.settings import Settings
from causal_tasks.results import Discovery

__all__ = ["Plan", "add_evidence", "analyse", "find_clusters", "for_reading"]

_MOST_READ_AT_ONCE = 60
_FEWEST_RESAMPLES = 10


def find_clusters(
    dataset: Dataset, settings: Settings, knowledge: Knowledge, hints: Hints, runner: Runner
) -> Plan | None:
    """The clusters to work in, or None for one flat problem."""
    if settings.abstraction == "none":
        return None
    problem = _problem(dataset, settings, knowledge)
    return make_plan(problem, hints, runner, insist=settings.abstraction == "cluster")


def analyse(
    dataset: Dataset, settings: Settings, knowledge: Knowledge, plan: Plan | None, runner: Runner
) -> Discovery:
    """Run the method, and put back the constant columns as isolated variables."""
    problem = _problem(dataset, settings, knowledge)
    if settings.method == "auto":
        found = auto(problem, partial(method_within, plan), runner)
    else:
        found = method_within(plan, settings.method)(problem, runner)
    if found.method in ("pc", "fci") and dataset.table.has_missing:
        found = replace(found, notes=(*found.notes, Note("missing", rows_by_test(dataset.table))))
    if dataset.isolated:
        shown = {*found.graph.variables, *dataset.isolated}
        variables = [name for name in dataset.columns if name in shown]
        found = replace(
            found,
            graph=Graph(variables, found.graph, found.graph.graph_class),
            order=found.order and [*dataset.isolated, *found.order],
        )
    # Gathering clusters only to read them can take longer than PC, so it waits for a report.
    if plan and (plan.clusters or found.method == "lingam" or settings.abstraction == "cluster"):
        found = with_abstraction(found, plan, dataset.table)
    order = None if is_cut_short(found.notes) else found.order
    return replace(found, order=order, notes=_unfinished_first((*dataset.notes, *found.notes)))


def for_reading(found: Discovery, dataset: Dataset, settings: Settings) -> Discovery:
    """The result with clusters, if it has none and is too large to read without."""
    is_large = len(found.graph.variables) > _MOST_READ_AT_ONCE
    if is_large and found.abstraction is None and settings.abstraction == "auto":
        return with_abstraction(found, Plan("found"), dataset.table)
    return found


def add_evidence(
    found: Discovery,
    dataset: Dataset,
    settings: Settings,
    knowledge: Knowledge,
    plan: Plan | None,
    runner: Runner,
) -> Discovery:
    """Give each edge a confidence, if the settings ask for a bootstrap."""
    if not settings.bootstrap:
        return found
    if is_cut_short(found.notes):
        return _remarked(found, "The bootstrap was not run, so the edges have no confidence.")
    problem = _problem(dataset, settings, knowledge)
    resamples = bootstrap(
        _repeated(found, problem, settings, plan),
        problem,
        settings.bootstrap,
        runner,
        in_time=found.method == "var-lingam",
    )
    if resamples.count < settings.bootstrap:
        share = f"{resamples.count:,} of {settings.bootstrap:,}"
        cut = f"The bootstrap was cut short: {share} resamples finished"
        if resamples.count < _FEWEST_RESAMPLES:
            return _remarked(found, f"{cut}, too few to give a confidence. The graph is whole.")
        found = _remarked(found, f"{cut}, so each confidence is rougher. The graph is whole.")
    return replace(found, graph=with_confidence(found.graph, resamples), resamples=resamples)


def _remarked(found: Discovery, undone: str) -> Discovery:
    return replace(found, notes=_unfinished_first((*found.notes, Note("unfinished", undone))))


def _unfinished_first(notes: tuple[Note, ...]) -> tuple[Note, ...]:
    return tuple(sorted(notes, key=lambda note: note.kind != "unfinished"))


def _repeated(found: Discovery, problem: Problem, settings: Settings, plan: Plan | None) -> Method:
    """What to run on each resample, so that it can draw what the whole table drew."""
    method = method_within(plan, found.method)
    if settings.method != "auto" or found.method == "pc":
        return method
    if is_mixed(problem.table) and found.method != "var-lingam":
        return _mixed_again
    # Repeated rows set off the checks by chance, so they are rerun only if they changed the graph.
    is_withdrawn = any(edge.kind == "unknown" for edge in found.graph)
    return partial(checked, method) if is_withdrawn else method


def _mixed_again(problem: Problem, runner: Runner) -> Discovery:
    return independent_rows(problem, method_named, runner)


def _problem(dataset: Dataset, settings: Settings, knowledge: Knowledge) -> Problem:
    if siblings := [pair for group in dataset.exclusive for pair in permutations(group, 2)]:
        knowledge = knowledge.model_copy(update={"forbidden": [*knowledge.forbidden, *siblings]})
    names = dataset.table.names
    constraints = knowledge.constraints(names, absent=[*dataset.isolated, *dataset.absent])
    one_hot = tuple(tuple(map(names.index, group)) for group in dataset.exclusive)
    return Problem(
        dataset.table,
        constraints,
        settings.alpha,
        settings.test,
        settings.seed,
        one_hot,
        lags=settings.lags,
    )
