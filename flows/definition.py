"""What every flow of ours has in common: how it ends, and how it logs a mistake."""

import logging
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from prefect import Flow
from prefect.client.schemas.objects import FlowRun, State
from prefect.events import emit_event

from causal_tasks.errors import InputError, ServiceError
from causal_tasks.results.batch import BatchFailed

P = ParamSpec("P")
R = TypeVar("R")

RUN_ENDED = "causal.run.ended"


def our_flow(name: str) -> Callable[[Callable[P, R]], Flow[P, R]]:
    """Like Prefect's `flow`. Results are in the store, so Prefect keeps none."""
    for tidy in (_without_traceback, _is_not_about_our_hook):
        logging.getLogger("prefect.flow_runs").addFilter(tidy)
    return lambda function: Flow(
        function,
        name=name,
        persist_result=False,
        on_completion=[_announce_end],
        on_failure=[_announce_end],
        on_cancellation=[_announce_end],
        on_crashed=[_announce_end],
    )


def _announce_end(flow: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    """Tell the automation that watches heartbeats not to expect another.

    Prefect's own event may come 15 minutes late: if a run starts soon after the scheduler made
    it, all its changes of state wait for a first event that the scheduler never sends.
    """
    its_flow = {
        "prefect.resource.id": f"prefect.flow.{flow_run.flow_id}",
        "prefect.resource.role": "flow",
        "prefect.resource.name": flow.name,
    }
    run = {
        "prefect.resource.id": f"prefect.flow-run.{flow_run.id}",
        "prefect.resource.name": flow_run.name,
    }
    emit_event(RUN_ENDED, resource=run, related=[its_flow])


def _without_traceback(record: logging.LogRecord) -> bool:
    """Our errors say all that there is to know, and once is enough."""
    error = record.exc_info[1] if record.exc_info else None
    if not isinstance(error, InputError | ServiceError | BatchFailed):
        return True
    is_repeat = str(record.msg).startswith("Engine execution")
    record.msg, record.args, record.exc_info = "%s", (str(error),), None
    return not is_repeat


def _is_not_about_our_hook(record: logging.LogRecord) -> bool:
    return record.levelno > logging.INFO or _announce_end.__name__ not in str(record.msg)
