"""One runner for all the stages of a run, so that shared arrays travel to a cluster once."""

from collections.abc import Callable
from contextlib import ExitStack
from math import inf
from typing import TypeVar

from causal_tasks.compute import Deadline, OutOfTime, Progress, Runner, connect, duration, until
from causal_tasks.errors import InputError, ServiceError
from causal_tasks.pipeline.factor_settings import FactorSettings
from causal_tasks.pipeline.settings import Settings

T = TypeVar("T")


class Connection:
    """Connects inside the first stage, and afresh after a failure, so that a retry can succeed.

    The `time_limit` runs from here, across all the stages.
    """

    def __init__(
        self,
        settings: Settings | FactorSettings,
        progress: Progress | None,
        time_limit: float | None = None,
    ) -> None:
        self._seconds = time_limit or inf
        self._deadline = Deadline(self._seconds)
        self._settings = settings
        self._progress = progress
        self._stack = ExitStack()
        self._runner: Runner | None = None

    def lend(self, work: Callable[[Runner], T]) -> T:
        if self._runner is None:
            scheduler, threads = self._settings.scheduler, self._settings.threads
            connection = connect(scheduler, threads=threads, progress=self._progress)
            self._runner = self._stack.enter_context(connection)
        try:
            with until(self._deadline):
                return work(self._runner)
        except OutOfTime:
            raise InputError(
                f"The time limit of {duration(self._seconds)} ran out before the search had an "
                "answer that would hold. Raise 'time_limit', choose fewer columns, or use the "
                "method 'pc', 'fci' or 'order', which keep what they have found."
            ) from None
        except ServiceError:
            self.close()
            raise

    def close(self) -> None:
        self._runner = None
        self._stack.close()
