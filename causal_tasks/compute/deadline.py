"""The time limit of a run, which follows its work into threads and onto workers."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic
from typing import Self

_OVERTIME_SHARE = 0.1
_LEAST_OVERTIME_SECONDS = 5.0
# How long the driver waits past the deadline for batches to hand in what they have.
_LINGER_SECONDS = 1.0


class OutOfTime(Exception):
    """The deadline has passed. Work that has a valid partial answer catches this."""


class Deadline:
    """A moment some seconds from now, and the overtime that putting an answer together may take."""

    def __init__(self, seconds: float = inf, overtime: float | None = None) -> None:
        self._end = monotonic() + seconds
        usual = max(_LEAST_OVERTIME_SECONDS, _OVERTIME_SHARE * seconds)
        self._overtime = usual if overtime is None else overtime

    @property
    def is_set(self) -> bool:
        return self._end < inf

    @property
    def seconds_left(self) -> float:
        return self._end - monotonic()

    @property
    def is_long_past(self) -> bool:
        """Whether a batch that is still running is no longer worth waiting for."""
        return self.seconds_left < -_LINGER_SECONDS

    def with_overtime(self) -> "Deadline":
        """The overtime is granted once, however often it is asked for."""
        return Deadline(self.seconds_left + self._overtime, 0)

    def __reduce__(self) -> tuple[type[Self], tuple[float, float]]:
        """It travels as the time left, so the machines' clocks need not agree."""
        return type(self), (self.seconds_left, self._overtime)


NEVER = Deadline()
current: ContextVar[Deadline] = ContextVar("deadline", default=NEVER)


@contextmanager
def until(deadline: Deadline) -> Iterator[None]:
    """Inside, every runner raises `OutOfTime` once the deadline has passed."""
    token = current.set(deadline)
    try:
        yield
    finally:
        current.reset(token)
