"""Batches on this machine's cores, through Dask's threaded scheduler."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import cache, partial
from itertools import count
from threading import Event
from typing import TYPE_CHECKING, Any

from threadpoolctl import ThreadpoolController

from causal_tasks.compute import deadline
from causal_tasks.compute.progress import Progress
from causal_tasks.compute.runner import Batch, Late, Result, Runner, Shared, run_batch

if TYPE_CHECKING:
    from dask.delayed import Delayed

_CHECK_SECONDS = 0.1


class ThreadRunner(Runner):
    """Threads share the driver's memory, and the kernels release the GIL."""

    inline_seconds = 0.02

    def __init__(self, threads: int, progress: Progress | None = None) -> None:
        super().__init__(progress)
        self._threads = threads

    def _cores(self) -> int:
        return self._threads

    def _spread(
        self,
        function: Callable[[Shared, Batch], Result],
        shared: Shared,
        batches: Sequence[Batch],
        report: Callable[[int], None],
    ) -> list[Result | Late]:
        from dask.threaded import get

        stopped, limit = Event(), deadline.current.get()
        tasks = {
            ("batch", -number): (
                partial(run_batch, function, shared, batch, stopped.is_set, limit),
            )
            for number, batch in enumerate(batches)
        }
        results: dict[int, Result | Late] = {}
        finished = count(1)

        def keep(key: tuple[str, int], result: Result | Late, *_: object) -> None:
            results[-key[1]] = result
            if result is not Late.BATCH and not stopped.is_set():
                report(next(finished))

        after_each = (None, None, None, keep, None)
        work = partial(get, tasks, list(tasks), num_workers=self._threads, callbacks=[after_each])
        try:
            with _native_pools().limit(limits=1):
                _within(limit, work)
        finally:
            stopped.set()
        return [results.get(number, Late.BATCH) for number in range(len(batches))]

    def _evaluate(
        self, tasks: Sequence["Delayed"], report: Callable[[int], None], **how: Any
    ) -> list[Any]:
        with _native_pools().limit(limits=1):
            return super()._evaluate(tasks, report, scheduler="threads", num_workers=self._threads)


def _within(limit: deadline.Deadline, work: Callable[[], object]) -> None:
    """Wait for the work, but not for a batch that is deaf to the deadline."""
    if not limit.is_set:
        work()
        return
    waiter = ThreadPoolExecutor(1, "causal-threads")
    outcome = waiter.submit(copy_context().run, work)
    waiter.shutdown(wait=False)
    while not outcome.done() and not limit.is_long_past:
        wait([outcome], timeout=_CHECK_SECONDS)
    if outcome.done():
        outcome.result()


@cache
def _native_pools() -> ThreadpoolController:
    """BLAS would otherwise start a thread per core inside every batch."""
    return ThreadpoolController()
