"""The columns that an option names."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from causal_tasks.errors import unknown
from causal_tasks.graph.spellings import Spellings


class ColumnNames(Spellings):
    """Finds columns, forgiving small slips in a name, and parting several names at commas.

    >>> ColumnNames(["age", "weight, kg", "sex"]).find(["age, weight, kg", " sex"])
    ['age', 'weight, kg', 'sex']
    """

    def __init__(self, columns: Sequence[str]) -> None:
        super().__init__(columns)
        self._columns = columns

    def find(self, names: Iterable[object]) -> list[str]:
        """The columns as the table spells them. An unknown name is an InputError."""
        texts = [names] if isinstance(names, str) else map(str, names)
        return [column for text in texts for column in self._split(text)]

    def _split(self, text: str) -> Iterator[str]:
        """The longest name wins, so one that holds a comma is not taken for its parts."""
        parts, start = text.split(","), 0
        while start < len(parts):
            for stop in range(min(start + self._most_parts, len(parts)), start, -1):
                if (column := self.match(",".join(parts[start:stop]))) is not None:
                    yield column
                    break
            else:
                if parts[start].strip() or not text.strip(", "):
                    raise unknown("column", parts[start].strip(), self._columns)
            start = stop

    @cached_property
    def _most_parts(self) -> int:
        return 1 + max((name.count(",") for name in self._columns), default=0)
