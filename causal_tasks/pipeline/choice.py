"""The method `auto`: which method suits the data and why, and which checks its result gets."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from causal_tasks.abstraction.hints import Hints
from causal_tasks.abstraction.plan import make_plan, method_within
from causal_tasks.compute import Runner
from causal_tasks.data import Table
from causal_tasks.discovery import Method, Problem
from causal_tasks.discovery.checks.bends import MOST_CURVED, bends
from causal_tasks.discovery.checks.cancellation import Cancellation, cancellations
from causal_tasks.discovery.checks.serial import is_time_series
from causal_tasks.discovery.checks.withdrawal import doubted_pairs, withdrawn
from causal_tasks.discovery.common.admission import without_gaps
from causal_tasks.discovery.noise.negentropy import looks_non_gaussian, negentropies
from causal_tasks.discovery.orders.pruning import member_dag
from causal_tasks.errors import listed
from causal_tasks.graph import Graph
from causal_tasks.notes import Note, is_cut_short
from causal_tasks.pipeline.mixed import apart_from_categories, side_by_side, with_shapes
from causal_tasks.results import Discovery

Methods = Callable[[str], Method]

# With this many, neighbourhoods can be ordered however many columns there are.
_ENOUGH_ROWS = 1000
# Past this share of edges with dependent noises, the model is wrong as a whole.
_MOST_DOUBTED = 0.5


def auto(problem: Problem, methods: Methods, runner: Runner) -> Discovery:
    """Run the method whose assumptions the data meet; withdraw the arrows where they do not."""
    table = problem.table
    if problem.test != "auto":
        return _explained(methods("pc")(problem, runner), "a test of independence was named")
    if problem.lags or is_time_series(table):
        reason = "each row depends on those before it, even with trends removed"
        found = checked(methods("var-lingam"), problem, runner)
        return _explained(found, "lags were named" if problem.lags else reason)

    found = independent_rows(problem, methods, runner)
    return replace(found, notes=(*found.notes, *_panel_doubt(table)))


def independent_rows(problem: Problem, methods: Methods, runner: Runner) -> Discovery:
    """`auto`, for rows that are no time series."""
    problem, notes = without_gaps(problem, "The analysis", runner)
    found = (_mixed if problem.table.categorical else _numeric)(problem, methods, runner)
    return replace(found, notes=(*found.notes[:1], *notes, *found.notes[1:]))


def checked(method: Method, problem: Problem, runner: Runner) -> Discovery:
    """The method's result, less the arrows that `auto` would withdraw from it."""
    found = method(problem, runner)
    can_cancel = found.method in ("lingam", "order")
    return withdrawn(found, problem, cancellations(problem, found, runner) if can_cancel else [])


def is_mixed(table: Table) -> bool:
    """Whether `auto` may combine methods, so that no single one repeats its result."""
    return bool(table.categorical) and len(table.continuous) > 1


def _mixed(problem: Problem, methods: Methods, runner: Runner) -> Discovery:
    """Numbers that no category is linked to are analysed as a table of their own."""
    table, found = problem.table, methods("order")(problem, runner)
    apart = apart_from_categories(found, table)
    if len(apart) < 2 or is_cut_short(found.notes):
        return _with_categories(found, problem, runner)
    rest = problem.among(sorted(set(range(len(table.names))) - set(apart)))
    numbers = _numbers_alone(problem.among(apart), runner)
    if any(edge.source in rest.table.names for edge in found.graph):
        others = _with_categories(methods("order")(rest, runner), rest, runner)
    else:
        others = Discovery(Graph(rest.table.names, []), "order", table.rows, [*rest.table.names])
    note = Note(
        "choice",
        f"No category is linked to {listed([table.names[v] for v in apart], most=3)}, so these "
        f"were analysed apart, by '{numbers.method}'.",
    )
    parts = (others, numbers) if others.graph.edge_count else (numbers, others)
    found = side_by_side(*parts, table.names)
    return replace(found, notes=(*found.notes, note))


def _with_categories(ordered: Discovery, problem: Problem, runner: Runner) -> Discovery:
    found = withdrawn(ordered, problem, cancellations(problem, ordered, runner))
    if is_mixed(problem.table) and not is_cut_short(found.notes):
        found = with_shapes(found, ordered, problem, _numbers_alone, runner)
    return _explained(found, f"there are categories ({listed(problem.table.categorical, most=3)})")


def _numbers_alone(problem: Problem, runner: Runner) -> Discovery:
    """For some of a table's columns, to which the clusters of the whole do not apply."""
    plan = make_plan(problem, Hints(), runner, insist=False)
    return _numeric(problem, partial(method_within, plan), runner)


def _numeric(problem: Problem, methods: Methods, runner: Runner) -> Discovery:
    table = problem.table
    name, reason = _linear_choice(problem)
    found = methods(name)(problem, runner)
    hidden = cancellations(problem, found, runner)
    if curved := _curved(problem, found, hidden):
        name, hidden = "anm" if len(table.names) == 2 else "cam", []
        found, reason = methods(name)(problem, runner), f"straight lines do not fit {curved}"
    if len(doubted_pairs(found)) > max(2, _MOST_DOUBTED * found.graph.edge_count):
        found = methods("order")(problem, runner)
        hidden = cancellations(problem, found, runner)
        reason = (
            f"'{name}' left dependent noises across most edges, so the shape of the noise cannot "
            "be trusted to show directions, and only colliders can"
        )
    return _explained(withdrawn(found, problem, hidden), reason)


def _panel_doubt(table: Table) -> Iterator[Note]:
    labels = table.many_valued
    numbers = [column for column, name in enumerate(table.names) if name not in labels]
    if labels and numbers and is_time_series(table.take_columns(numbers)):
        yield Note(
            "assumption",
            "The rows were taken as independent, yet each depends on those before it, which can "
            f"fake links. For a time series, leave out or split by {listed(labels)}.",
            tuple(labels),
        )


def _linear_choice(problem: Problem) -> tuple[str, str]:
    table = problem.table
    if table.rows < min(2 * len(table.names), _ENOUGH_ROWS):
        return "order", "there are too few rows for the shape of the noise to show directions"
    negentropy = negentropies(table.standardised())
    # Sums of many noises look Gaussian, so even a clear case shows in some columns only.
    if looks_non_gaussian(negentropy, table.rows, problem.alpha).any():
        return (
            "lingam",
            "the relations look linear and the noises are not Gaussian, which shows directions",
        )
    return "order", "the columns look linear and Gaussian, so only colliders can show a direction"


def _curved(problem: Problem, found: Discovery, hidden: list[Cancellation]) -> str:
    """The variables that depend on a curve of another, as words; empty if none do."""
    table = problem.table
    if len(table.names) > MOST_CURVED:
        return ""
    # A hidden cause that is not Gaussian bends the relation between its effects.
    confounded = {variable for sign in hidden for variable in (sign.middle, sign.effect)}
    effects = {effect for _, effect in bends(table, member_dag(found), problem.alpha)} - confounded
    return listed(sorted(table.names[effect] for effect in effects), most=3)


def _explained(found: Discovery, reason: str) -> Discovery:
    choice = Note("choice", f"The method '{found.method}' was chosen because {reason}.")
    return replace(found, notes=(choice, *found.notes))
