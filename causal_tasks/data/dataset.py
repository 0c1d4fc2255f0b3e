"""A table together with what became of the columns that are not in it."""

from dataclasses import dataclass

from causal_tasks.data.table import Table
from causal_tasks.errors import unknown
from causal_tasks.notes import Note


@dataclass(frozen=True, eq=False)
class Dataset:
    """Each of `columns` is in exactly one of `table.names`, `isolated` and `absent`.

    Attributes
    ----------
    table
        What the methods analyse. No column of it is constant.
    isolated
        Constant columns, which become nodes without edges.
    absent
        Columns that were left out, are no variables (ids, dates, text), or follow from others.
    columns
        Every column, in the input's order.
    exclusive
        Groups of one-hot columns of one category. No edge may join two of a group.
    """

    table: Table
    notes: tuple[Note, ...] = ()
    isolated: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    exclusive: tuple[tuple[str, ...], ...] = ()

    def why_unused(self, name: str) -> str:
        """What the notes say of a column that is not in the table. An InputError if it is none."""
        if reasons := [note.message for note in self.notes if name in note.variables]:
            return " ".join(reasons)
        raise unknown("column", name, self.columns)
