"""What `cam` and `anm` share: fit a DAG of smooth functions, then doubt each arrow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.compute.runner import cut
from causal_tasks.discovery.common.admission import admit
from causal_tasks.discovery.common.conclusion import conclude_renumbered
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.common.remarks import edge_note
from causal_tasks.discovery.curves.check import dependent_arrows
from causal_tasks.discovery.curves.direction import direction_basis
from causal_tasks.discovery.curves.fit import Curves, Regression
from causal_tasks.discovery.curves.search import search
from causal_tasks.discovery.curves.splines import tame_rows
from causal_tasks.discovery.noise.negentropy import negentropies
from causal_tasks.graph import Basis
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.graph.pattern import arrows_of, unshielded_colliders
from causal_tasks.notes import Note
from causal_tasks.results import Discovery

MOST_VARIABLES = 1000

_Parents = Sequence[Sequence[int]]
_Triple = tuple[int, int, int]


def solve(problem: Problem, runner: Runner, method: str, *, interactions: bool) -> Discovery:
    title = method.upper()
    problem, notes = admit(problem, title, MOST_VARIABLES, runner)
    problem, outlier_notes = _without_wild_rows(problem, title)
    table = problem.table
    # Numbering the variables by a figure from the data keeps column order out of the result.
    shapes = negentropies(table.standardised()).round(5)
    column = sorted(range(len(shapes)), key=lambda v: (shapes[v], table.names[v]))
    model = Curves.of(table.values[column], problem.alpha, interactions=interactions)
    renumbered = problem.among(column)
    order, parents, noises = search(renumbered, model, runner)

    dependent = dependent_arrows(model, parents, noises, problem.alpha, renumbered.table.drawn)
    # The better of two models that are both wrong is no evidence of a direction.
    sound = sorted(set(arrows_of(parents)) - set(dependent))
    bases = _bases(model, parents, sound, problem.alpha, runner)
    weak = _weak_colliders(model, parents, bases)
    found = conclude_renumbered(
        problem, method, column, parents, bases=bases, doubtful=weak, order=order
    )
    sentence = (
        f"{title} assumes independent noises that add to the effects, but they are dependent "
        "across {edges}. A hidden common cause, or noise whose size varies, can do that, and can "
        "turn an arrow round."
    )
    pairs = [(column[a], column[b]) for a, b in dependent]
    doubts = edge_note("assumption", sentence, pairs, "--", table.names)
    return replace(found, notes=(*notes, *outlier_notes, *found.notes, *doubts))


def _without_wild_rows(problem: Problem, title: str) -> tuple[Problem, list[Note]]:
    tame = tame_rows(problem.table.values)
    if tame.all():
        return problem, []
    message = (
        f"{title} left out {(~tame).sum():,} of {len(tame):,} rows for values far outside "
        "the rest, which would otherwise decide the shape of its curves."
    )
    table = problem.table.take_rows(np.flatnonzero(tame))
    return replace(problem, table=table), [Note("missing", message)]


def _bases(
    model: Curves, parents: _Parents, arrows: Sequence[Arrow], alpha: float, runner: Runner
) -> dict[Arrow, Basis]:
    """The arrows that fit clearly better than their reverses, each with the reason."""
    if not arrows:
        return {}
    seconds = np.full(len(arrows), 1e-6 * model.rows)
    batches = runner.map(
        _judge,
        (model, parents, alpha),
        [arrows[part] for part in cut(seconds)],
        label="Testing directions",
        seconds=seconds.sum(),
    )
    return {arrow: basis for batch in batches for arrow, basis in batch.items()}


def _judge(shared: tuple[Curves, _Parents, float], arrows: Sequence[Arrow]) -> dict[Arrow, Basis]:
    model, parents, alpha = shared
    bases: dict[Arrow, Basis] = {}
    for cause, effect in arrows:
        given = sorted({*parents[cause], *parents[effect]} - {cause})
        if basis := direction_basis(model, (cause, effect), given, alpha):
            bases[cause, effect] = basis
    return bases


def _weak_colliders(
    model: Curves, parents: _Parents, settled: dict[Arrow, Basis]
) -> Iterator[_Triple]:
    """Those whose causes stay independent given their effect, so that a chain fits as well."""

    def informs(cause: int, effect: int, other: int) -> bool:
        regression = Regression(model, cause, [other], [effect, *parents[cause]])
        return other in regression.fit([other, effect], 0.0).parents

    for a, effect, b in unshielded_colliders(parents):
        is_settled = (a, effect) in settled and (b, effect) in settled
        if not (is_settled or informs(a, effect, b) or informs(b, effect, a)):
            yield a, effect, b
