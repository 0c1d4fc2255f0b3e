"""Batches on a `distributed` scheduler."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from time import monotonic, sleep
from typing import Any, Generic
from uuid import uuid4

from dask.delayed import Delayed
from distributed import Client, Future, KilledWorker, as_completed, get_worker
from distributed.comm.core import CommClosedError

from causal_tasks.compute import deadline
from causal_tasks.compute.key import security_for
from causal_tasks.compute.progress import Progress
from causal_tasks.compute.runner import Batch, Late, Parcel, Result, Runner, Shared, run_batch
from causal_tasks.errors import InputError, ServiceError

_CONNECT_SECONDS = 5
# How long a scheduler may stay silent, or without workers, which covers a worker's restart.
_PATIENCE_SECONDS = 20
_CHECK_SECONDS = 0.5
_ATTEMPTS = 4

_Submit = Callable[[list[int]], list["Future[Any]"]]


class _Client(Client):
    def start(self, **options: Any) -> None:
        """Dask leaves a failed client to the garbage collector, which can deadlock the next one."""
        try:
            Client.start(self, **options)
        except BaseException:
            Client.close(self)
            raise


class ClusterRunner(Runner):
    """Holds a client until `close`, which also cancels whatever is still running."""

    inline_seconds = 0.05

    def __init__(self, address: str, progress: Progress | None = None) -> None:
        super().__init__(progress)
        self._address = address
        # By id; the object is kept beside its future so that the id stays its own.
        self._sent: dict[int, tuple[object, Future[Any]]] = {}
        security = security_for(address)
        try:
            self.client: Client = _Client(  # type: ignore[no-untyped-call]
                address, timeout=_CONNECT_SECONDS, set_as_default=False, security=security
            )
        except (ValueError, TypeError) as error:
            if address.startswith("tls://") and "ssl_context" in str(error):
                raise InputError(
                    f"The scheduler {address} needs a key. Set CAUSAL_SCHEDULER_KEY to the "
                    "dask.pem of `causal serve`, or give Dask's configuration a certificate."
                ) from None
            raise InputError(
                f"Cannot use {address!r} as a scheduler ({error}). Write it like tcp://host:8786."
            ) from None
        except OSError as error:
            raise ServiceError(f"No Dask scheduler answers at {address}.") from error

    def close(self) -> None:
        self._sent.clear()
        # A scheduler that has gone silent acknowledges nothing.
        with suppress(TimeoutError):
            self.client.close(timeout=_CONNECT_SECONDS)

    def _cores(self) -> int:
        return max(1, sum(self._workers().values()))

    def _spread(
        self,
        function: Callable[[Shared, Batch], Result],
        shared: Shared,
        batches: Sequence[Batch],
        report: Callable[[int], None],
    ) -> list[Result | Late]:
        limit = deadline.current.get()

        def submit(numbers: list[int]) -> list["Future[Any]"]:
            jobs = [_Job(function, batches[number], limit) for number in numbers]
            key = f"{function.__name__.strip('_')}-{uuid4().hex}"
            keys = [(key, number) for number in numbers]
            return list(self.client.map(_Job.run, jobs, parcel=self._share(shared), key=keys))

        return self._collect(submit, len(batches), report, limit)

    def _evaluate(
        self, tasks: Sequence[Delayed], report: Callable[[int], None], **how: Any
    ) -> list[Any]:
        def submit(numbers: list[int]) -> list["Future[Any]"]:
            return list(self.client.compute([tasks[number] for number in numbers]))

        return self._collect(submit, len(tasks), report, deadline.NEVER)

    def _share(self, shared: object) -> "Future[Any]":
        """Send it once, for the workers to pass on. The scheduler keeps no copy.

        Dask leaves tasks with whoever holds their data, unless they are many and their data's
        group of keys is small. So every worker gets a copy, and each object has its own group.
        """
        if id(shared) not in self._sent:
            while not self.client.nthreads():
                sleep(_CHECK_SECONDS / 5)
            key = (f"shared-{uuid4().hex}", 0)
            sent = self.client.scatter({key: Parcel(shared)}, broadcast=True)
            self._sent[id(shared)] = shared, sent[key]
        return self._sent[id(shared)][1]

    def _collect(
        self, submit: _Submit, count: int, report: Callable[[int], None], limit: deadline.Deadline
    ) -> list[Any]:
        """Dask waits for ever on a dead cluster, so a thread waits on it while this one watches."""
        arrivals: SimpleQueue[tuple[int, Any] | BaseException] = SimpleQueue()

        futures: list[Future[Any]] = []
        given_up = Event()

        def submit_unless_given_up(numbers: list[int]) -> list["Future[Any]"]:
            futures[:] = [] if given_up.is_set() else submit(numbers)
            if given_up.is_set():
                raise deadline.OutOfTime
            return futures

        def wait() -> None:
            try:
                for arrival in self._results(submit_unless_given_up, count):
                    arrivals.put(arrival)
            except BaseException as error:
                arrivals.put(error)

        Thread(target=wait, name="causal-cluster", daemon=True).start()
        results: dict[int, Any] = {}
        finished, last_staffed = itertools.count(1), monotonic()
        while len(results) < count:
            if limit.is_long_past and arrivals.empty():
                given_up.set()
                self.client.cancel(list(futures))
                break
            try:
                arrival = arrivals.get(timeout=_CHECK_SECONDS)
            except Empty:
                if self._workers():
                    last_staffed = monotonic()
                elif monotonic() - last_staffed > _PATIENCE_SECONDS:
                    raise self._failure(f"has had no workers for {_PATIENCE_SECONDS} s") from None
                continue
            if isinstance(arrival, BaseException):
                self._workers()  # a lost scheduler shows as errors of many kinds
                raise arrival
            results[arrival[0]], last_staffed = arrival[1], monotonic()
            if arrival[1] is not Late.BATCH:
                report(next(finished))
        return [results.get(number, Late.BATCH) for number in range(count)]

    def _results(self, submit: _Submit, count: int) -> Iterator[tuple[int, Any]]:
        """Dask repeats a dead worker's tasks, but cancels those whose shared data died with it."""
        waiting = set(range(count))
        for _ in range(_ATTEMPTS):
            try:
                numbers = dict(zip(submit(sorted(waiting)), sorted(waiting), strict=True))
                for future, result in as_completed(
                    list(numbers), loop=self.client.loop, with_results=True
                ):
                    if isinstance(result, CancelledError):
                        raise result
                    waiting.remove(numbers[future])
                    yield numbers.pop(future), result
                return
            except (CancelledError, CommClosedError):
                self._sent.clear()
            except KilledWorker as error:
                raise self._failure(
                    "lost every worker that tried one of the tasks. They may need more memory"
                ) from error
        raise self._failure("keeps cancelling the work or losing its data")

    def _workers(self) -> dict[str, int]:
        """The threads of each worker."""
        scheduler = self.client.scheduler
        if self.client.status != "running" or scheduler is None:
            raise self._failure("stopped answering")
        try:
            return dict(self.client.sync(scheduler.ncores, callback_timeout=_PATIENCE_SECONDS))
        except (OSError, RuntimeError, CancelledError) as error:
            raise self._failure("stopped answering") from error

    def _failure(self, what: str) -> ServiceError:
        return ServiceError(f"The Dask scheduler at {self._address} {what}.")


class _Job(Generic[Shared, Batch, Result]):
    """One batch on a worker. As a plain object, Dask does not search it for tasks."""

    def __init__(
        self, function: Callable[[Shared, Batch], Result], batch: Batch, limit: deadline.Deadline
    ) -> None:
        self._function, self._batch, self._limit = function, batch, limit
        self._token = uuid4().hex

    def __dask_tokenize__(self) -> object:
        """Dask would hash its pickle, which changes as the deadline nears."""
        return self._token

    def run(self, parcel: Parcel) -> Result | Late:
        worker = get_worker()
        task = worker.state.tasks[worker.get_current_task()]
        return run_batch(
            self._function,
            parcel.contents,
            self._batch,
            lambda: task.state == "cancelled",
            self._limit,
        )
