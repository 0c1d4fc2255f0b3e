"""Real programs on loopback, and the Prefect API as an operator would call it."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

ENDED = {"COMPLETED", "FAILED", "CRASHED", "CANCELLED"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(probe, seconds=150):
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.25)
    return found


def clean_environment(**extra):
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("PREFECT_", "CAUSAL_"))}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return kept | {"PATH": path, "no_proxy": "127.0.0.1"} | extra


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Program:
    """A command in the background, with its output in `log`."""

    def __init__(self, command, log, environment, **options):
        self.log = log
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                command, stdout=output, stderr=output, env=environment, **options
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def wait_for(self, probe):
        def running_and_found():
            assert self.process.poll() is None, self.log.read_text()
            return probe()

        return eventually(running_and_found)

    def family(self):
        if self.process.poll() is not None:
            return []
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def listening(self):
        addresses = set()
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                addresses |= {c.laddr for c in process.net_connections() if c.status == "LISTEN"}
        return addresses


def _answer(client, method, path, **options):
    """Prefect answers 503 while its database is busy, and its own client then asks again."""

    def unless_busy():
        response = client.request(method, path, **options)
        return response if response.status_code != 503 else None

    return eventually(unless_busy)


class Api:
    def __init__(self, port, credentials):
        self.url = f"http://127.0.0.1:{port}"
        self.auth = tuple(credentials.split(":", 1))

    def __call__(self, method, path, body=None):
        options = {"auth": self.auth, "trust_env": False, "timeout": 60}
        with httpx.Client(base_url=f"{self.url}/api", **options) as client:
            csrf = _answer(client, "GET", "/csrf-token", params={"client": "tests"}).json()
            headers = {"Prefect-Csrf-Token": csrf["token"], "Prefect-Csrf-Client": "tests"}
            response = _answer(client, method, path, json=body, headers=headers)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def deployments(self):
        """By name, but that of `represent` by its flow's."""
        found = self("POST", "/deployments/filter", {})
        return {"represent" if "factors" in d["entrypoint"] else d["name"]: d for d in found}

    def start(self, deployment, **parameters):
        path = f"/deployments/{self.deployments()[deployment]['id']}/create_flow_run"
        return self("POST", path, {"parameters": parameters})["id"]

    def state(self, run):
        return self("GET", f"/flow_runs/{run}")["state"]

    def ending(self, run):
        eventually(lambda: self.state(run)["type"] in ENDED)
        return self.state(run)

    def artifacts(self, run):
        return self("POST", "/artifacts/filter", {"artifacts": {"flow_run_id": {"any_": [run]}}})
