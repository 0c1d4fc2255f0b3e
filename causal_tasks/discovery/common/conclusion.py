"""From a fitted DAG to the graph that the data and the knowledge support."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.common.remarks import forbidden_note, pattern_notes, unsupported_note
from causal_tasks.discovery.common.weights import pattern_weights, slopes
from causal_tasks.discovery.gaps.confirmation import WEAK, Witness
from causal_tasks.discovery.orders.pruning import OrderedDag
from causal_tasks.graph import Basis, Graph, Pattern
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.graph.pattern import arrows_of, collider_arrows
from causal_tasks.independence import independence_test
from causal_tasks.independence.base import padded
from causal_tasks.results import Discovery


def weak_colliders(
    problem: Problem, dag: OrderedDag, effects: Iterable[int], runner: Runner
) -> list[tuple[int, int, int]]:
    """The colliders at these variables whose causes stay independent given their effect.

    A score prefers such a collider to a chain by next to nothing, so it is no evidence.
    """
    position, parents = np.argsort(dag.order), [causes.tolist() for causes in dag.parents]
    rows = [
        [first, last, effect, *parents[last]]
        for effect in effects
        for first, last in combinations(sorted(parents[effect], key=position.__getitem__), 2)
        if first not in parents[last]
    ]
    if not rows:
        return []
    test = independence_test("auto", problem.table, problem.one_hot)
    p_values = test.ask(padded(rows), runner, "Testing colliders")
    return [(a, b, c) for (a, c, b, *_), p in zip(rows, p_values, strict=True) if p > WEAK]


def conclude(
    problem: Problem,
    method: str,
    dag: Sequence[Iterable[int]],
    *,
    settled: Mapping[Basis, Iterable[Arrow]] | None = None,
    weights: Mapping[Arrow, float] | None = None,
    order: Iterable[int] | None = None,
    doubtful: Collection[tuple[int, int, int]] = (),
    spurious: Collection[Arrow] = (),
) -> Discovery:
    """Keep only the directions that something supports, and honour the knowledge.

    Where the table has drawn cells, every edge and direction must also hold without them.

    Parameters
    ----------
    dag
        Each variable's parents. It must respect the order that tiers and required edges impose.
        Required edges are added to it, and forbidden ones dropped, each with a note.
    settled
        Arrows that the method has evidence for beyond colliders, by the kind of evidence.
    weights
        By default, least squares wherever all of a continuous variable's causes are known.
    doubtful
        Colliders (cause, effect, cause) of the DAG that are too weak to orient anything.
    spurious
        Arrows that only make up for the model's shape. They shield their triples, and then go.
    """
    table, constraints, names = problem.table, problem.constraints, problem.table.names
    parents = [set(map(int, causes)) for causes in dag]
    if table.drawn is not None:
        witness = Witness(problem, curved="nonlinear" in (settled or {}))
        proposed, parents = parents, witness.dag(parents)
        weak = witness.weak_colliders(parents, proposed)
        doubtful = [*doubtful, *weak, *witness.blind_triples(parents)]
        settled = settled and {
            basis: [
                (a, b)
                for a, b in arrows
                if a in parents[b] and witness.directs((a, b), basis, parents)
            ]
            for basis, arrows in settled.items()
        }
        if weights:
            weights = {
                a: w for family in enumerate(parents) for a, w in slopes(table, *family).items()
            }
    unsure = {triple[::step] for triple in doubtful for step in (1, -1)}
    weakened = {(a, b) for a, b, _ in unsure}
    colliders = [
        (a, b)
        for a, b in collider_arrows(parents)
        if (a, b) not in weakened
        or any(
            a not in parents[c] and (a, b, c) not in unsure for c in parents[b] - parents[a] - {a}
        )
    ]
    unsupported = [(a, b) for a, b in constraints.required if a not in parents[b]]
    for cause, effect in unsupported:
        parents[effect].add(cause)
    arrows = arrows_of(parents)
    ruled_out = [arrow for arrow in arrows if not constraints.allows(*arrow)] if constraints else []
    pattern = Pattern(len(parents), arrows)
    pattern.doubt(doubtful)
    # A ruled-out link stays until the end to shield its triples. The fit may have put it either
    # way round, so only the tiers or the data may direct it, and through it other edges.
    if ruled_out:
        before = constraints.precedence()
        pattern.orient((arrow for arrow in ruled_out if before[arrow]), "knowledge")
    pattern.honour(constraints, sparing=ruled_out)
    pattern.orient(colliders, "collider")
    for basis, supported in (settled or {}).items():
        pattern.orient(supported, basis)
    pattern.propagate()
    pattern.unlink({*ruled_out, *spurious} - constraints.required)

    if weights is None:
        weights = pattern_weights(pattern, table)
    elif weights:
        for effect in {effect for _, effect in unsupported}:
            weights = {**weights, **slopes(table, effect, parents[effect])}
    return Discovery(
        Graph(names, pattern.edges(names, weights), "pdag" if settled is None else None),
        method=method,
        rows=table.rows,
        order=None if order is None else [names[variable] for variable in order],
        notes=(
            *unsupported_note(unsupported, names),
            *forbidden_note(ruled_out, names),
            *pattern_notes(pattern, names),
        ),
    )


def conclude_renumbered(
    problem: Problem,
    method: str,
    columns: Sequence[int],
    dag: Sequence[Iterable[int]],
    *,
    bases: Mapping[Arrow, Basis],
    doubtful: Iterable[tuple[int, int, int]],
    order: Iterable[int] | None = None,
) -> Discovery:
    """`conclude` for a DAG of curves, whose variable v is the problem's column `columns[v]`."""
    settled: dict[Basis, list[Arrow]] = {"nonlinear": [], "non-gaussian": []}
    for (cause, effect), basis in bases.items():
        settled[basis].append((columns[cause], columns[effect]))
    return conclude(
        problem,
        method,
        [[columns[cause] for cause in dag[variable]] for variable in np.argsort(columns)],
        settled=settled,
        weights={},
        order=None if order is None else [columns[variable] for variable in order],
        doubtful=[(columns[a], columns[b], columns[c]) for a, b, c in doubtful],
    )
