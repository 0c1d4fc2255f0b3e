"""A stage of the pipeline as a Prefect task, and where its work goes."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State

from causal_tasks.errors import ServiceError
from causal_tasks.pipeline.factor_settings import FactorSettings
from causal_tasks.pipeline.settings import Settings

T = TypeVar("T")
Placed = TypeVar("Placed", Settings, FactorSettings)

_RETRY_SECONDS = [1.0, 4.0]


def as_task(name: str, work: Callable[[], T], /) -> T:
    """Run `work` as a task, trying again only after a fault that may pass.

    The data stay inside the closure, where Prefect neither hashes nor stores them.
    """

    @task(
        name=name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(_RETRY_SECONDS),
        retry_delay_seconds=_RETRY_SECONDS,
        retry_condition_fn=_may_pass,
    )
    def stage() -> T:
        return work()

    return stage()


def with_default_scheduler(settings: Placed) -> Placed:
    """Work goes to CAUSAL_SCHEDULER, unless the settings name a scheduler or local threads."""
    if settings.scheduler or settings.threads:
        return settings
    return settings.model_copy(update={"scheduler": os.environ.get("CAUSAL_SCHEDULER") or None})


def _may_pass(task: object, task_run: object, state: State[Any]) -> bool:
    return isinstance(state.data, ServiceError)
