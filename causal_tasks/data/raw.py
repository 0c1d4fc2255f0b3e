"""A table as it was read, before its columns are typed."""

from dataclasses import dataclass

import pandas as pd

from causal_tasks.data.spelling import decimal_mark
from causal_tasks.notes import Note

_JUDGING_ROWS = 40


@dataclass(frozen=True, eq=False)
class Source:
    """A frame whose text is still to be interpreted, with the conventions of its file.

    `marks` are the texts that stood for a missing number in the columns already converted.
    """

    frame: pd.DataFrame
    notes: tuple[Note, ...] = ()
    decimal: str | None = None
    marks: frozenset[str] = frozenset()

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Source":
        """A frame from elsewhere. As in a file, numbers in text share their decimal mark."""
        places = [at for at, dtype in enumerate(frame.dtypes.tolist()) if _is_text(dtype)]
        cells = frame.iloc[:_JUDGING_ROWS, places].to_numpy().ravel() if places else ()
        return cls(frame, decimal=decimal_mark({cell for cell in cells if isinstance(cell, str)}))


def _is_text(dtype: object) -> bool:
    return isinstance(dtype, pd.StringDtype | pd.ArrowDtype) or dtype == "object"
