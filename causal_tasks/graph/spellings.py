"""Finding a name as someone typed it."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from unicodedata import normalize


class Spellings:
    """Forgives spaces around a name, and the Unicode form of its letters, if one name fits.

    >>> names = Spellings(["Age", "pH", "PH"])
    >>> names.match("pH "), names.match("age"), names.match("age", any_case=True)
    ('pH', None, 'Age')
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = dict.fromkeys(names)

    def match(self, name: str, *, any_case: bool = False) -> str | None:
        """`any_case` is for a name that can only be meant as one of these."""
        if name in self._exact:
            return name
        alike = self._alike.get(_tidy(name).casefold(), [])
        if len(alike) > 1 or not any_case:
            alike = [known for known in alike if _tidy(known) == _tidy(name)]
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _alike(self) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for name in self._exact:
            groups[_tidy(name).casefold()].append(name)
        return groups


def _tidy(name: str) -> str:
    return normalize("NFKC", name).strip()
