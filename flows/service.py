"""The service on one machine: it starts each part that was not given, and watches them all.

This process imports neither Prefect nor Dask. It serves the reports; the rest are its children.
"""

import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from causal_tasks.errors import InputError, ServiceError
from causal_tasks.pipeline.config import Config, read_config
from causal_tasks.report.password import find_credentials, make_private
from causal_tasks.report.server import listen, serving
from causal_tasks.store import DEFAULT_STORE, Store
from causal_tasks.urls import without_secrets

from .children import Child, child
from .launch import refuse_secrets
from .server import lasting_server

ON_DEMAND = "on-demand"
READY = "ready"

_LOOPBACK = "127.0.0.1"
_BANNED_IN_DEPLOYMENT_NAMES = "/%&><"
_RUNNER_STOP_SECONDS = 15
_CLUSTER_STOP_SECONDS = 5


@dataclass(frozen=True)
class Options:
    config: str | None
    home: Path
    port: int
    reports_port: int | None
    scheduler: str | None
    workers: int | None


def serve(options: Options, say: Callable[[str], None]) -> None:
    """Run until interrupted, or until a part fails. Either way, every part is stopped."""
    refuse_secrets(options.config)
    config = read_config(options.config) if options.config else None
    if config:
        _check_names(config)
    location = config.store if config else os.environ.get("CAUSAL_STORE") or DEFAULT_STORE
    Store(location).check_writable()
    with ExitStack() as stack:
        service = _Service(options, location, stack)
        say("Starting the service.")
        service.start()
        for title, text in service.addresses.items():
            say(f"{title:<10}{text}")
        say("Ready. Press Ctrl-C to stop.")
        while True:
            for part in service.children:
                if part.process.poll() is not None:
                    raise part.failure(f"stopped (see {part.log})")
            time.sleep(0.5)


class _Service:
    """Its parts go on `stack`, which stops them in reverse: the flows first, Prefect last."""

    def __init__(self, options: Options, store: str, stack: ExitStack) -> None:
        self._options = options
        self._store = store
        self._stack = stack
        self._key = options.home / "dask.pem"
        self._given_api = os.environ.get("PREFECT_API_URL")
        if not self._given_api:
            listen(_LOOPBACK, options.port, "--port").close()
        stack.enter_context(_claimed(options.home))
        self._credentials, self._password_place = find_credentials(options.home)
        self.children: list[Child] = []
        self.addresses: dict[str, str] = {}

    def start(self) -> None:
        environment, wait_for_prefect = self._start_prefect()
        self.addresses["Reports"] = os.environ.get("CAUSAL_REPORTS_URL") or self._start_view()
        self.addresses["Dask"] = self._options.scheduler or self._start_cluster()
        wait_for_prefect()
        self._start_runner(environment)
        self.addresses["Store"] = str(Store(self._store))
        self.addresses["Logs"] = str(self._options.home)
        self.addresses["Password"] = f"user:password is in {self._password_place}"

    def _start_prefect(self) -> tuple[dict[str, str], Callable[[], None]]:
        """The environment of its clients, and a way to wait for it."""
        if self._given_api:
            self.addresses["Prefect"] = without_secrets(self._given_api)
            environment = dict(os.environ)
            if "PREFECT_SERVER_API_AUTH_STRING" in environment:
                environment.setdefault("PREFECT_API_AUTH_STRING", self._credentials)
            return environment, lambda: None
        home, port = self._options.home, self._options.port
        server = self._stack.enter_context(lasting_server(home, self._credentials, port))
        self.children.append(server.child)
        self.addresses["Prefect"] = server.url
        prefixes = ("PREFECT_RUNNER_", "PREFECT_LOGGING_")
        tuning = {key: text for key, text in os.environ.items() if key.startswith(prefixes)}
        environment = server.client_environment() | tuning | {"PREFECT_UI_URL": server.url}
        return environment, server.wait_until_ready

    def _start_view(self) -> str:
        listener = self._stack.enter_context(self._reports_socket())
        self._stack.enter_context(serving(Store(self._store), self._credentials, listener))
        return f"http://{_LOOPBACK}:{listener.getsockname()[1]}"

    def _reports_socket(self) -> socket.socket:
        """Artifacts link to this port, so it should be the same after a restart."""
        if self._options.reports_port:
            return listen(_LOOPBACK, self._options.reports_port, "--reports-port")
        for port in range(self._options.port + 1, 2**16):
            with suppress(InputError):
                return listen(_LOOPBACK, port, "--reports-port")
        return listen(_LOOPBACK, 0, "--reports-port")

    def _start_cluster(self) -> str:
        # Workers need no password, and would show it to any client of the scheduler.
        environment = {key: text for key, text in os.environ.items() if "AUTH_STRING" not in key}
        cluster = child(
            "Dask cluster",
            "cluster_process",
            self._options.workers or 0,
            self._key,
            environment=environment,
            log=self._options.home / "cluster.log",
            grace_seconds=_CLUSTER_STOP_SECONDS,
        )
        return self._watch(self._stack.enter_context(cluster))

    def _start_runner(self, environment: dict[str, str]) -> None:
        for_flows = {
            "CAUSAL_STORE": self._store,
            "CAUSAL_SCHEDULER": self.addresses["Dask"],
            "CAUSAL_REPORTS_URL": self.addresses["Reports"],
            "PYTHONSAFEPATH": "1",
        }
        if not self._options.scheduler:
            for_flows["CAUSAL_SCHEDULER_KEY"] = str(self._key)
        runner = child(
            "flow runner",
            "runner_process",
            "shared" if self._given_api else "own",
            self._options.config or "",
            environment=environment | for_flows,
            log=self._options.home / "runner.log",
            grace_seconds=_RUNNER_STOP_SECONDS,
        )
        if (answer := self._watch(self._stack.enter_context(runner))) != READY:
            raise ServiceError(answer)

    def _watch(self, part: Child) -> str:
        self.children.append(part)
        return part.read_answer()


@contextmanager
def _claimed(home: Path) -> Iterator[None]:
    lock = FileLock(home / "lock", blocking=False)
    try:
        make_private(home)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another service is using {home}. Stop it, or choose another folder with --home."
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot write in {home}: {error.strerror}. Choose another folder with --home."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _check_names(config: Config) -> None:
    for name in config.datasets:
        if name in ("", ON_DEMAND) or set(name) & set(_BANNED_IN_DEPLOYMENT_NAMES):
            raise InputError(
                f"The data set {name!r} cannot be a Prefect deployment. Give it a name other than "
                f"{ON_DEMAND!r}, with none of {' '.join(_BANNED_IN_DEPLOYMENT_NAMES)}."
            )
