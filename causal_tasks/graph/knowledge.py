"""What the user knows before the data are seen."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from causal_tasks.errors import InputError, listed, unknown
from causal_tasks.graph.spellings import Spellings

Arrow = tuple[int, int]


class Knowledge(BaseModel):
    """Prior knowledge. Every method honours it in its final graph."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    tiers: list[list[str]] = Field(
        default=[], description="Lists of names, earliest first. No tier causes an earlier one."
    )
    required: list[tuple[str, str]] = Field(
        default=[], description="Edges that must be in the graph, as pairs with the cause first."
    )
    forbidden: list[tuple[str, str]] = Field(
        default=[], description="Edges that must not be in it, as pairs with the cause first."
    )

    def constraints(self, variables: Sequence[str], *, absent: Iterable[str] = ()) -> "Constraints":
        """Check the knowledge, and number it by `variables`.

        `absent` are columns that exist but are not analysed. They may be mentioned, but a
        required edge cannot touch one.

        Raises
        ------
        InputError
            For an unknown name, or knowledge that contradicts itself.
        """
        everything = [*variables, *absent]
        number = _Numbering(everything)
        tier = np.full(len(everything), -1)
        members = [(number(name), rank) for rank, names in enumerate(self.tiers) for name in names]
        counts = Counter(member for member, _ in set(members))
        if twice := sorted(everything[member] for member, count in counts.items() if count > 1):
            raise InputError(f"The knowledge puts {listed(twice)} in more than one tier.")
        for member, rank in members:
            tier[member] = rank
        whole = Constraints(
            tier,
            frozenset((number(cause), number(effect)) for cause, effect in self.required),
            frozenset((number(cause), number(effect)) for cause, effect in self.forbidden),
        )
        _check_required(whole, everything, analysed=len(variables))
        return whole.among(range(len(variables)))


@dataclass(frozen=True, eq=False)
class Constraints:
    """Checked knowledge over numbered variables. `tier` is -1 for a variable in no tier."""

    tier: NDArray[np.int64]
    required: frozenset[Arrow] = frozenset()
    forbidden: frozenset[Arrow] = frozenset()

    @classmethod
    def none(cls, size: int) -> "Constraints":
        return cls(np.full(size, -1))

    def __bool__(self) -> bool:
        return bool(self.required or self.forbidden or (self.tier >= 0).any())

    def allows(self, cause: int, effect: int) -> bool:
        """Whether the arrow may be drawn."""
        return not (
            (cause, effect) in self.forbidden
            or (effect, cause) in self.required
            or self.tier[cause] > self.tier[effect] >= 0
        )

    def unlinked(self) -> list[Arrow]:
        """The pairs that may be linked in neither direction, the lower number first."""
        pairs = {(min(a, b), max(a, b)) for a, b in self.forbidden if not self.allows(b, a)}
        return sorted(pairs)

    def precedence(self) -> NDArray[np.bool_]:
        """`[i, j]` is true where a tier or a required edge puts i before j."""
        before: NDArray[np.bool_] = (self.tier[:, None] < self.tier) & (self.tier >= 0)[:, None]
        for arrow in self.required:
            before[arrow] = True
        return before

    def forbidden_one_way(self) -> NDArray[np.bool_]:
        """`[i, j]` is true where i -> j is forbidden and its reverse is allowed.

        A search fits a pair that is ruled out both ways, and drops it afterwards: leaving it out
        would only push its effect onto other edges.
        """
        forbidden = np.zeros((len(self.tier), len(self.tier)), dtype=bool)
        for cause, effect in self.forbidden:
            forbidden[cause, effect] = self.allows(effect, cause)
        return forbidden

    def arrange(self, order: NDArray[np.int64]) -> NDArray[np.int64]:
        """The order, with variables held back until all that must precede them have come."""
        if not self:
            return order
        before = self.precedence()[np.ix_(order, order)]
        waiting_for, places = before.sum(axis=0), []
        for _ in order:
            places.append(np.argmax(waiting_for == 0))
            waiting_for -= before[places[-1]]
            waiting_for[places[-1]] = -1
        return order[places]

    def among(self, members: Iterable[int]) -> "Constraints":
        """The constraints between some of the variables, numbered afresh."""
        new = {old: position for position, old in enumerate(members)}

        def kept(arrows: frozenset[Arrow]) -> frozenset[Arrow]:
            return frozenset((new[a], new[b]) for a, b in arrows if a in new and b in new)

        return Constraints(self.tier[list(new)], kept(self.required), kept(self.forbidden))


class _Numbering:
    def __init__(self, names: Sequence[str]) -> None:
        self._positions = {name: position for position, name in enumerate(names)}
        self._spellings = Spellings(names)

    def __call__(self, name: str) -> int:
        if (known := self._spellings.match(name, any_case=True)) is None:
            raise InputError(f"In the knowledge: {unknown('column', name, self._positions)}")
        return self._positions[known]


def _check_required(constraints: Constraints, names: Sequence[str], *, analysed: int) -> None:
    # The boundaries between tiers join the required edges as negative nodes, so that a path
    # which leaves the tiers and comes back to an earlier one shows as a cycle.
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for cause, effect in sorted(constraints.required):
        edge = f"{names[cause]} -> {names[effect]}"
        if (cause, effect) in constraints.forbidden:
            raise InputError(f"The edge {edge} is both required and forbidden.")
        if max(cause, effect) >= analysed:
            column = names[max(cause, effect)]
            raise InputError(f"The edge {edge} is required, but {column!r} is not analysed.")
        sorter.add(effect, cause)
    if not constraints.required:
        return
    for member, rank in enumerate(constraints.tier.tolist()):
        if rank >= 0:
            sorter.add(member, -1 - rank)
            sorter.add(-2 - rank, member)
    for rank in range(constraints.tier.max()):
        sorter.add(-2 - rank, -1 - rank)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1]
        edges = ", ".join(f"{names[a]} -> {names[b]}" for a, b in pairwise(cycle) if min(a, b) >= 0)
        fault = "run against the tiers" if min(cycle) < 0 else "form a cycle"
        raise InputError(f"The required edges {fault}: {edges}.") from None
