"""What an outage leaves behind: runs that were missed, and runs that would stay Running for ever.

The runner itself reports a flow's process that dies under it. This covers the runner dying too.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from uuid import UUID

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, State, StateType
from prefect.events.actions import ChangeFlowRunState
from prefect.events.schemas.automations import AutomationCore, EventTrigger, Posture
from prefect.events.schemas.events import ResourceSpecification
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings
from prefect.states import Crashed

from .batch import batch
from .definition import RUN_ENDED
from .discover import discover
from .represent import represent

_AUTOMATION = "causal: crash silent runs"
_MISSED_HEARTBEATS = 4


async def crash_silent_runs(client: PrefectClient) -> None:
    """Have the server end any run of our flows whose heartbeats stop, wherever it was started.

    If the automation exists, only its trigger is renewed, so an operator's other choices stay.
    """
    seconds = get_current_settings().flows.heartbeat_frequency
    if not seconds:
        return
    our_flows = {
        "prefect.resource.role": "flow",
        "prefect.resource.name": [discover.name, batch.name, represent.name],
    }
    silence = EventTrigger(
        match=ResourceSpecification({"prefect.resource.id": "prefect.flow-run.*"}),
        match_related=ResourceSpecification.model_validate(our_flows),
        after={"prefect.flow-run.heartbeat"},
        expect={"prefect.flow-run.*", RUN_ENDED},
        for_each={"prefect.resource.id"},
        posture=Posture.Proactive,
        within=timedelta(seconds=_MISSED_HEARTBEATS * seconds),
    )
    crash = ChangeFlowRunState(
        name=None, state=StateType.CRASHED, message="Its heartbeats stopped.", force=False
    )
    if found := await client.read_automations_by_name(_AUTOMATION):
        kept = found[0].model_dump(include=set(AutomationCore.model_fields) - {"owner_resource"})
        renewed = AutomationCore.model_validate(kept | {"trigger": silence})
        await client.update_automation(found[0].id, renewed)
    else:
        automation = AutomationCore(name=_AUTOMATION, trigger=silence, actions=[crash])
        await client.create_automation(automation)


async def crash_abandoned_runs(client: PrefectClient, deployments: Collection[UUID]) -> None:
    """End the runs that were under way. Only for a server that has no other runner."""
    states = [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]
    under_way = {"deployment_id": {"any_": list(deployments)}, "state": {"type": {"any_": states}}}
    for run in await _runs(client, under_way):
        crashed: State[None] = Crashed(message="The service ended during this run.")
        await client.set_flow_run_state(run.id, crashed, force=True)


async def missed_runs(client: PrefectClient) -> list[FlowRun]:
    """Scheduled runs whose time has passed. Updating a deployment may delete them, so ask first."""
    due = {"state": {"type": {"any_": [StateType.SCHEDULED]}}}
    past = {"expected_start_time": {"before_": datetime.now(UTC)}}
    return [run for run in await _runs(client, due | past) if run.auto_scheduled]


async def catch_up(
    client: PrefectClient, deployments: Collection[UUID], missed: Collection[FlowRun]
) -> None:
    """Run once each deployment that missed any runs: they would all read the same data."""
    for deployment in deployments:
        if replaced := [run for run in missed if run.deployment_id == deployment]:
            await client.create_flow_run_from_deployment(deployment)
            for run in replaced:
                with suppress(ObjectNotFound):
                    await client.delete_flow_run(run.id)


async def _runs(client: PrefectClient, conditions: Mapping[str, object]) -> list[FlowRun]:
    chosen = FlowRunFilter.model_validate(conditions)
    runs: list[FlowRun] = []
    while page := await client.read_flow_runs(flow_run_filter=chosen, offset=len(runs)):
        runs += page
    return runs
