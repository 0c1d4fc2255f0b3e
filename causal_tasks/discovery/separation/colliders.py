"""The second phase of PC: which unshielded triples are colliders."""

from dataclasses import dataclass

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.discovery.separation.skeleton import Skeleton
from causal_tasks.graph import Constraints, Pattern
from causal_tasks.independence import IndependenceTest
from causal_tasks.independence.base import padded

_LABEL = "Testing colliders"
_Claim = tuple[int, int, int]


@dataclass(frozen=True)
class Triples:
    """Rows (end, middle, end). A triple in neither list is known not to be a collider."""

    colliders: list[list[int]]
    doubtful: list[list[int]]


def judge_triples(
    pattern: Pattern,
    skeleton: Skeleton,
    test: IndependenceTest,
    constraints: Constraints,
    alpha: float,
    runner: Runner,
) -> Triples:
    """Find the colliders, more warily than the paper.

    There, a - b - c is a collider whenever b is missing from the set that separates a and c.
    Here adding b to that set must also make them dependent. And if a stronger collider
    contradicts this one, they must stay dependent given b with any one of their neighbours,
    and given all the neighbours of either.
    """
    triples = np.array(pattern.unshielded_triples(), dtype=np.int64).reshape(-1, 3)
    given = skeleton.given(triples[:, ::2])
    # A smaller set would have been found first, so a middle that is in the set is needed there.
    suspects = ~(given == triples[:, 1:2]).any(axis=1)
    triples, given = triples[suspects], given[suspects]
    p_values = test.ask(np.hstack([triples[:, [0, 2, 1]], given]), runner, _LABEL)
    holds = p_values <= alpha
    if constraints:
        untested = set(constraints.unlinked())
        holds &= np.array(
            [
                constraints.allows(a, b) and constraints.allows(c, b) and (a, c) not in untested
                for a, b, c in triples.tolist()
            ],
            dtype=bool,
        )
    claims = [tuple(triple) for triple in triples[holds].tolist()]
    fragile = _fragile(claims, pattern, test, alpha, runner)
    holds[holds] = _survivors(claims, p_values[holds].tolist(), fragile)
    return Triples(triples[holds].tolist(), triples[~holds].tolist())


def _fragile(
    claims: list[_Claim], pattern: Pattern, test: IndependenceTest, alpha: float, runner: Runner
) -> set[_Claim]:
    """The contested colliders whose ends some set that holds the middle also separates."""
    arrows = {(end, b) for a, b, c in claims for end in (a, c)}
    contested = [(a, b, c) for a, b, c in claims if (b, a) in arrows or (b, c) in arrows]
    if not contested:
        return set()
    triples = np.array(contested)
    sets = padded([list(pattern.adjacent[end]) for end in triples[:, ::2].ravel().tolist()])
    is_member = sets >= 0
    owners = np.repeat(np.arange(len(triples)), 2)
    single_owners = owners[np.nonzero(is_member)[0]]
    whole = np.hstack([triples[owners, ::2], sets])
    singles = np.column_stack([triples[single_owners][:, [0, 2, 1]], sets[is_member]])
    singles[singles[:, 2] == singles[:, 3], 3] = -1
    failed = [
        *owners[test.ask(whole, runner, _LABEL) > alpha],
        *single_owners[test.ask(singles, runner, _LABEL) > alpha],
    ]
    return {contested[number] for number in failed}


def _survivors(claims: list[_Claim], p_values: list[float], fragile: set[_Claim]) -> list[bool]:
    """Strongest first, keep each collider unless it is fragile and a stronger one opposes it."""
    strength: dict[tuple[int, int], float] = {}
    kept = [False] * len(claims)
    for number in sorted(range(len(claims)), key=p_values.__getitem__):
        (a, b, c), p_value = claims[number], p_values[number]
        opposition = min(strength.get((b, a), 1.0), strength.get((b, c), 1.0))
        if p_value <= opposition or (a, b, c) not in fragile:
            kept[number] = True
            strength.setdefault((a, b), p_value)
            strength.setdefault((c, b), p_value)
    return kept
