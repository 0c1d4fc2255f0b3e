"""Making a Prefect server's deployments match the config, and keeping what operators chose."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterTags
from prefect.client.schemas.responses import DeploymentResponse
from prefect.client.schemas.schedules import CronSchedule
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.runner import Runner
from prefect.types.entrypoint import EntrypointType

from causal_tasks.pipeline.config import read_config

from .batch import batch
from .served import configured, factors_on_demand, on_demand
from .service import ON_DEMAND

_TAG = "causal-serve"
_SLUG = "config"  # marks the schedule that is ours, among any that operators add


async def deploy(client: PrefectClient, runner: Runner, config: str | None) -> list[UUID]:
    """Create or update every deployment, for `runner` to run."""
    wanted = [_deployment(flow, ON_DEMAND, {}) for flow in (on_demand, factors_on_demand)]
    schedules: dict[str, CronSchedule] = {}
    if config:
        wanted.append(_deployment(batch, "all", {"config": config}))
        for name, dataset in read_config(config).datasets.items():
            wanted.append(_deployment(configured, name, {"config": config, "dataset": name}))
            if dataset.schedule:
                schedules[wanted[-1].full_name] = CronSchedule(
                    cron=dataset.schedule, timezone=dataset.timezone
                )
    return [await _apply(client, runner, each, schedules.get(each.full_name)) for each in wanted]


async def retire_others(client: PrefectClient, kept: Collection[UUID], config: str | None) -> None:
    """Delete the service's other deployments, or only those of `config`. Past runs stay."""
    tagged = DeploymentFilter(tags=DeploymentFilterTags(all_=[_TAG]))
    found: list[DeploymentResponse] = []
    while page := await client.read_deployments(deployment_filter=tagged, offset=len(found)):
        found += page
    for deployment in found:
        if deployment.id not in kept and config in (None, deployment.parameters.get("config")):
            await client.delete_deployment(deployment.id)


def _deployment(flow: Flow[..., Any], name: str, parameters: dict[str, str]) -> RunnerDeployment:
    return RunnerDeployment.from_flow(
        flow,
        name,
        parameters=parameters,
        description=(flow.description or "").partition("\n\n")[0],
        tags=[_TAG],
        entrypoint_type=EntrypointType.MODULE_PATH,
    )


async def _apply(
    client: PrefectClient, runner: Runner, deployment: RunnerDeployment, cron: CronSchedule | None
) -> UUID:
    try:
        paused = (await client.read_deployment_by_name(deployment.full_name)).paused
    except ObjectNotFound:
        paused = False
    # Unless told, the runner would undo an operator's pause and drop every schedule.
    update = deployment.model_copy(update={"paused": paused})
    update.model_fields_set.discard("schedules")
    deployment_id = await runner.aadd_deployment(update)
    await _set_schedule(client, deployment_id, cron)
    return deployment_id


async def _set_schedule(
    client: PrefectClient, deployment_id: UUID, cron: CronSchedule | None
) -> None:
    """A changed schedule stays paused if it was. An unchanged one keeps its queued runs."""
    schedules = await client.read_deployment_schedules(deployment_id)
    ours = next((each for each in schedules if each.slug == _SLUG), None)
    if cron is None:
        if ours:
            await client.delete_deployment_schedule(deployment_id, ours.id)
    elif ours is None:
        created = DeploymentScheduleCreate(schedule=cron, slug=_SLUG)
        await client.create_deployment_schedules(deployment_id, [created])
    elif ours.schedule != cron:
        await client.update_deployment_schedule(deployment_id, ours.id, schedule=cron)
