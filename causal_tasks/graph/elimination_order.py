"""The order in which to sum variables out of a product of tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod


def elimination_steps(
    scopes: Sequence[tuple[str, ...]], over: Iterable[str], sizes: Mapping[str, int]
) -> Iterator[tuple[list[int], str, tuple[str, ...]]]:
    """Always take the variable whose tables have the smallest product.

    A step gives the numbers of the tables to multiply, the variable to sum out, and the variables
    that remain. Its result is the next table after those of `scopes` and of earlier steps.

    >>> list(elimination_steps([("a",), ("a", "b"), ("b", "c")], "ab", dict.fromkeys("abc", 2)))
    [([0, 1], 'a', ('b',)), ([2, 3], 'b', ('c',))]
    """
    homes: dict[str, list[int]] = {name: [] for name in sizes}
    near: dict[str, set[str]] = {name: set() for name in sizes}
    for number, names in enumerate(scopes):
        for name in names:
            homes[name].append(number)
            near[name].update(names)
    size = sizes.__getitem__
    costs = {name: prod(map(size, near[name])) for name in over if homes[name]}
    used: set[int] = set()
    for result in range(len(scopes), len(scopes) + len(costs)):
        name = min(costs, key=costs.__getitem__)
        del costs[name]
        rest = tuple(sorted(near[name] - {name}))
        yield [number for number in homes[name] if number not in used], name, rest
        used.update(homes[name])
        for other in rest:
            homes[other].append(result)
            near[other].update(rest)
            near[other].remove(name)
            if other in costs:
                costs[other] = prod(map(size, near[other]))
