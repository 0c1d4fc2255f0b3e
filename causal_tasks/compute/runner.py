"""The interface that algorithms see, and its serial form."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum
from functools import reduce
from itertools import count, pairwise
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from causal_tasks.compute import deadline
from causal_tasks.compute.deadline import Deadline, OutOfTime
from causal_tasks.compute.progress import LONG_SECONDS, Progress, Step

if TYPE_CHECKING:
    from dask.delayed import Delayed

Shared = TypeVar("Shared")
Batch = TypeVar("Batch")
Result = TypeVar("Result")

# Long enough to hide a scheduler's few milliseconds, short enough to stop promptly.
BATCH_SECONDS = 0.2
# More would take a scheduler seconds to accept, or to cancel.
MOST_BATCHES = 2048
# Partitions are merged on the workers until at most this many results remain to be fetched.
_MOST_FETCHED = 32

_is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=lambda: False)


class Cancelled(Exception):
    """Ends a batch whose result nobody is waiting for any more."""


class Late(Enum):
    """Stands for the result of a batch that the deadline stopped."""

    BATCH = "late"


class Runner:
    """Runs batches one after another. Work inside a batch uses this; subclasses spread it."""

    # Work that is expected to take less is not worth sending anywhere.
    inline_seconds = float("inf")

    def __init__(self, progress: Progress | None = None) -> None:
        self._progress = progress or (lambda label, done, total: None)

    def map(
        self,
        function: Callable[[Shared, Batch], Result],
        shared: Shared,
        batches: Sequence[Batch],
        *,
        label: str,
        seconds: float,
    ) -> list[Result]:
        """Return `function(shared, batch)` for each batch, in order.

        `shared` travels to each worker once, however many calls pass that same object.
        `seconds` is a rough guess at the whole cost on one core; it never affects the result.
        Raises `OutOfTime` unless every batch finishes before the deadline.
        """
        results = self.map_in_time(function, shared, batches, label=label, seconds=seconds)
        if len(results) < len(batches):
            raise OutOfTime
        return results

    def map_in_time(
        self,
        function: Callable[[Shared, Batch], Result],
        shared: Shared,
        batches: Sequence[Batch],
        *,
        label: str,
        seconds: float,
    ) -> list[Result]:
        """As `map`, but the batches that the deadline stopped are left out.

        A batch may catch `OutOfTime` and return what it has.
        """
        self.check()
        is_inline = len(batches) < 2 or seconds < self.inline_seconds
        cores = 1 if is_inline or seconds < LONG_SECONDS else min(self._cores(), len(batches))
        report = Step(self._progress, label, len(batches), seconds / cores)
        report(0)
        spread = Runner._spread if is_inline else type(self)._spread
        results = spread(self, function, shared, batches, report)
        return [result for result in results if not isinstance(result, Late)]

    def reduce(
        self,
        jobs: Sequence[Callable[[Any], Result]],
        parts: Sequence[object],
        merge: Callable[[Result, Result], Result],
        *,
        label: str,
    ) -> Result:
        """Apply each job to its part, which may be a Dask `Delayed`, and merge the results.

        The order of merging depends on the number of parts alone, so rounding never differs.
        """
        from dask.delayed import Delayed, delayed

        leaves = [
            delayed(_reduce_part, pure=False)(
                Parcel(job), part if isinstance(part, Delayed) else Parcel(part)
            )
            for job, part in zip(jobs, parts, strict=True)
        ]
        step, joined = -(-len(leaves) // _MOST_FETCHED), delayed(merge, pure=False)
        tasks = [reduce(joined, leaves[at : at + step]) for at in range(0, len(leaves), step)]
        report = Step(self._progress, label, len(tasks))
        report(0)
        results: list[Result] = self._evaluate(tasks, report)
        return reduce(merge, results)

    def steps(self, total: int, label: str) -> Iterator[int]:
        """Count through serial work, showing progress and stopping as `check` does."""
        report = Step(self._progress, label, total)
        for step in range(total):
            self.check()
            report(step)
            yield step
        report(total)

    def check(self) -> None:
        """Stop here if the batch that this work belongs to was cancelled, or time is up."""
        if _is_cancelled.get()():
            raise Cancelled
        if deadline.current.get().seconds_left < 0:
            raise OutOfTime

    @property
    def has_deadline(self) -> bool:
        return deadline.current.get().is_set

    def allow_overtime(self) -> None:
        """The search is over: give the rest of the stage or batch a little time to use it."""
        if self.has_deadline:
            deadline.current.set(deadline.current.get().with_overtime())

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Hold another package's Python code to the deadline, by checking at each of its calls."""
        if not self.has_deadline:
            yield
            return
        before = sys.getprofile()
        sys.setprofile(lambda _frame, event, _argument: self.check() if event == "call" else None)
        try:
            yield
        finally:
            sys.setprofile(before)

    def _cores(self) -> int:
        return 1

    def _spread(
        self,
        function: Callable[[Shared, Batch], Result],
        shared: Shared,
        batches: Sequence[Batch],
        report: Callable[[int], None],
    ) -> list[Result | Late]:
        results: list[Result | Late] = []
        for batch in batches:
            limit = deadline.current.get()
            results.append(run_batch(function, shared, batch, _is_cancelled.get(), limit))
            if results[-1] is Late.BATCH:
                break
            report(len(results))
        return results

    def _evaluate(
        self, tasks: Sequence["Delayed"], report: Callable[[int], None], **how: Any
    ) -> list[Any]:
        from dask.base import compute

        keys, finished = {task.key for task in tasks}, count(1)

        def after_each(key: object, *_: object) -> None:
            self.check()
            if key in keys:
                report(next(finished))

        callbacks = [(None, None, None, after_each, None)]
        return list(compute(*tasks, callbacks=callbacks, **(how or {"scheduler": "sync"})))


class Parcel:
    """Keeps Dask from hashing the contents, taking them apart, or searching them for tasks."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents


def _reduce_part(job: Parcel, part: object) -> Any:
    return job.contents(part.contents if isinstance(part, Parcel) else part)


def run_batch(
    function: Callable[[Shared, Batch], Result],
    shared: Shared,
    batch: Batch,
    is_cancelled: Callable[[], bool],
    limit: Deadline,
) -> Result | Late:
    """Run one batch, letting `Runner.check` inside it notice a cancellation or the deadline."""
    token = _is_cancelled.set(is_cancelled)
    try:
        with deadline.until(limit):
            Runner().check()
            return function(shared, batch)
    except OutOfTime:
        return Late.BATCH
    finally:
        _is_cancelled.reset(token)


def cut(seconds: NDArray[np.float64], *, most: float = np.inf) -> list[slice]:
    """Cut items, each with its expected cost, into consecutive batches of similar cost.

    Batches grow longer where there would be more than about `most`, and must then call `check`.

    >>> cut(np.full(16, 0.1))[:2]
    [slice(0, 2, None), slice(2, 4, None)]
    """
    total = float(seconds.sum())
    # Several batches even for a short job, so that no core waits long for the last one.
    size = max(min(BATCH_SECONDS, max(total / 8, BATCH_SECONDS / 20)), total / most)
    batch_of_item = (np.cumsum(seconds) - seconds / 2) // size
    starts = np.flatnonzero(np.diff(batch_of_item, prepend=-1)).tolist()
    return [slice(start, stop) for start, stop in pairwise([*starts, len(seconds)])]
