"""Running a flow from the command. Prefect is imported only once its environment is set."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from causal_tasks.errors import InputError, ServiceError
from causal_tasks.pipeline.factor_settings import FactorSettings
from causal_tasks.pipeline.settings import Settings
from causal_tasks.pipeline.stages import claim_folder
from causal_tasks.representation import stored
from causal_tasks.representation.result import Representation
from causal_tasks.results import Run
from causal_tasks.results.batch import BatchResult

from .server import temporary_server

_SECRET_URL = re.compile(r"://(?:[^/]*:.*@|.*\?)")


def run_discover(path: str, settings: Settings, out: str) -> Run:
    """Run the `discover` flow on the server at PREFECT_API_URL, or else on a temporary one."""
    claim_folder(out)  # before the wait for a server
    with _api(path, out, *settings.model_dump().values()):
        from .discover import discover

        return discover(path, settings, out)


def run_represent(
    observations: str, targets: str, settings: FactorSettings, out: str
) -> Representation:
    """Run the `represent` flow, on a server chosen in the same way."""
    stored.claim_folder(out)
    with _api(observations, targets, out, settings.scheduler):
        from .represent import represent

        return represent(observations, targets, settings, out)


def run_batch(config: str, only: list[str] | None) -> BatchResult:
    """Run the `batch` flow, on a server chosen in the same way."""
    with _api(config):
        from .batch import batch

        return batch(config, only)


@contextmanager
def _api(*parameters: object) -> Iterator[None]:
    if os.environ.get("PREFECT_API_URL"):
        refuse_secrets(*parameters)
        api = _users_api()
    else:
        api = _temporary_api()
    with api:
        import_module("prefect.flow_engine")  # which sets up logging
        _show_only_progress()
        try:
            yield
        finally:
            _send_remaining_records()


@contextmanager
def _users_api() -> Iterator[None]:
    check_users_api()
    yield


def check_users_api() -> None:
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)
    except Exception as error:
        raise ServiceError(
            f"The Prefect server at PREFECT_API_URL is down or refused us ({type(error).__name__})."
            " Check that address and PREFECT_API_AUTH_STRING, or unset it for a local server."
        ) from error


@contextmanager
def _temporary_api() -> Iterator[None]:
    with temporary_server() as server:
        environment = server.client_environment()
        os.environ.clear()
        os.environ.update(environment)
        import_module("prefect.flow_engine")  # while the server starts
        server.wait_until_ready()
        yield


def refuse_secrets(*parameters: object) -> None:
    if any(isinstance(text, str) and _SECRET_URL.search(text) for text in parameters):
        raise InputError(
            "Prefect keeps a flow's parameters, so it cannot be given a URL with a password or "
            "a query. Put the credentials in fsspec's configuration instead."
        )


def _show_only_progress() -> None:
    """The command reports a failure itself. The server's log of the run still has it all."""
    for handler in logging.getLogger().handlers:
        handler.addFilter(lambda record: record.levelno <= logging.INFO)


def _send_remaining_records() -> None:
    """Prefect would send them at exit, which is after a temporary server has gone."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=5)
    EventsWorker.drain_all(timeout=5)
