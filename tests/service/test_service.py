"""`causal serve` as its operator meets it. One service is shared, and the last test restarts it."""

import re
import signal
import socket
import sqlite3
import ssl
import subprocess
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import httpx
import numpy as np
import pandas as pd
import pytest
from distributed import Client
from playwright.sync_api import expect

import causal_tasks as ct
from causal_tasks.compute import connect
from causal_tasks.compute.key import security_for, security_of, write_key
from causal_tasks.pipeline.example import greenhouse_data
from causal_tasks.store import Store
from tests.representation.sequences import draw, worst_match
from tests.service.harness import (
    ENDED,
    Api,
    Program,
    clean_environment,
    eventually,
    free_port,
    is_alive,
)

ALWAYS = ("on-demand", "represent", "all")
PLANT = """
[datasets.plant]
path = "greenhouse.csv"
schedule = "0 2 1 1 *"
timezone = "Asia/Tokyo"
"""
MONTHLY = """
[datasets.monthly]
path = "greenhouse.csv"
schedule = "@monthly"
"""
OTHERS = """
[datasets.retired]
path = "greenhouse.csv"
schedule = "@yearly"

[datasets.unscheduled]
path = "greenhouse.csv"
"""


class Service:
    def __init__(self, folder, stack):
        self.folder, self.port, self._stack = folder, free_port(), stack
        self.command = ["causal", "serve", "causal.toml", "--workers", "1", "--port"]

    def start(self, config):
        (self.folder / "causal.toml").write_text(config)
        command, log = [*self.command, str(self.port)], self.folder / "serve.log"
        self.program = Program(command, log, clean_environment(), cwd=self.folder)
        self._stack.enter_context(self.program).wait_for(lambda: "Ready" in log.read_text())
        self.printed = dict(line.split(maxsplit=1) for line in log.read_text().splitlines())
        self.credentials = (self.folder / ".causal" / "password").read_text().strip()
        self.api = Api(self.port, self.credentials)

    def stop(self, number):
        family = self.program.family()
        self.program.process.send_signal(number)
        self.program.process.wait(60)
        eventually(lambda: not any(map(is_alive, family)), seconds=10)

    def busy_tasks(self):
        security = security_of(self.folder / ".causal" / "dask.pem")
        with Client(self.printed["Dask"], set_as_default=False, security=security) as client:
            running = client.run(lambda dask_worker: len(dask_worker.active_keys))
            return sum(running.values()) + sum(map(len, client.processing().values()))

    def start_long_run(self):
        settings = {"method": "lingam", "abstraction": "none", "bootstrap": 100_000}
        run = self.api.start("on-demand", path="long.csv", settings=settings)
        eventually(lambda: self.busy_tasks() > 2 or self.api.state(run)["type"] in ENDED)
        assert self.api.state(run)["type"] == "RUNNING", self.api.state(run)
        return run


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    greenhouse_data().to_csv(folder / "greenhouse.csv", index=False)
    chain = np.random.default_rng(0).uniform(size=(5000, 20)).cumsum(axis=1)
    pd.DataFrame(chain).add_prefix("x").to_csv(folder / "long.csv", index=False)
    (folder / "prefect.py").write_text("raise SystemExit('a module of the user was imported')")
    with ExitStack() as stack:
        started = Service(folder, stack)
        started.start(PLANT + MONTHLY + OTHERS)
        yield started


def test_it_listens_on_loopback_behind_a_password(service):
    assert {address.ip for address in service.program.listening()} == {"127.0.0.1"}
    for url in [f"{service.api.url}/api/admin/version", service.printed["Reports"]]:
        assert httpx.get(url, trust_env=False).status_code == 401
        assert httpx.get(url, auth=service.api.auth, trust_env=False).status_code == 200
    assert not service.api("GET", "/admin/settings")["server"]["analytics_enabled"]


def test_the_cluster_admits_only_its_key_and_shows_no_page(service, tmp_path, monkeypatch):
    key, address = service.folder / ".causal" / "dask.pem", service.printed["Dask"]
    assert key.stat().st_mode & 0o077 == 0
    write_key(tmp_path / "other.pem")
    stranger = ssl.create_default_context(cafile=key)  # it trusts the cluster, but lacks the key
    stranger.check_hostname = False
    stranger.load_cert_chain(tmp_path / "other.pem")
    with Client(address, set_as_default=False, security=security_of(key)) as client:
        scheduler = client.scheduler_info()
    (worker,) = scheduler["workers"].values()
    for part in (address, *scheduler["workers"], worker["nanny"]):
        place = ("127.0.0.1", httpx.URL(part).port)
        with stranger.wrap_socket(socket.create_connection(place, 30)) as link, suppress(OSError):
            assert link.recv(1) == b""  # Dask would begin its handshake
    for part in (scheduler, worker):
        pages = f"http://127.0.0.1:{part['services']['dashboard']}"
        for page in ("status", "info/main/logs.html", "json/identity.json", "metrics"):
            assert httpx.get(f"{pages}/{page}", trust_env=False).status_code == 404

    with pytest.raises(ct.InputError, match="CAUSAL_SCHEDULER_KEY"), connect(address):
        pass
    monkeypatch.setenv("CAUSAL_SCHEDULER_KEY", str(key))
    with connect(address) as runner:
        assert runner.client.submit(abs, -1).result() == 1
    monkeypatch.setenv("CAUSAL_SCHEDULER", "tls://127.0.0.1:1")
    assert security_for(address) is None  # any other cluster keeps Dask's own configuration


def test_a_taken_port_or_home_gets_one_plain_message(service):
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        for port, opening in [(taken, f"Port {taken} is in use."), (free_port(), "Another")]:
            command, options = [*service.command, str(port)], {"capture_output": True, "text": True}
            ended = subprocess.run(command, cwd=service.folder, env=clean_environment(), **options)
            assert ended.returncode == 2
            assert re.fullmatch(f"Error: {opening}.*\n", ended.stderr)


def test_hidden_factors_are_found_on_demand_and_their_report_is_served(service):
    sensors, targets, truth = draw()
    sensors.join(targets).to_csv(service.folder / "rig.csv", index=False)
    run = service.api.start("represent", observations="rig.csv", targets="heat,flow,load")
    assert service.api.ending(run)["type"] == "COMPLETED"
    artifacts = {each["key"]: each["data"] for each in service.api.artifacts(run)}
    assert "3 factors behind 3,000 observations" in artifacts["rig-csv-factors-summary"]
    link = re.search(r"\((http.*)\)", artifacts["rig-csv-factors-report"])[1]
    assert "Over time" in httpx.get(link, auth=service.api.auth, trust_env=False).text
    stored = Store(service.folder / "runs").latest("rig.csv factors")
    assert worst_match(ct.load_representation(stored.location), truth) > 0.99


def test_from_the_form_to_the_report(service, browser):
    user, password = service.api.auth
    hosts = set()
    with browser.new_context(http_credentials={"username": user, "password": password}) as context:
        context.on("request", lambda request: hosts.add(httpx.URL(request.url).host))
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.goto(service.api.url)
        page.locator("input[type=password]").fill(service.credentials)
        page.get_by_role("button", name="Login").click()
        page.wait_for_url("**/dashboard*")
        deployment = service.api.deployments()["on-demand"]
        assert list(deployment["parameter_openapi_schema"]["properties"]) == ["path", "settings"]
        page.goto(f"{service.api.url}/v2/deployments/deployment/{deployment['id']}/run")
        page.get_by_role("textbox", name="path").fill("greenhouse.csv")
        expect(page.get_by_text("The error rate of each test.")).to_be_visible()
        page.get_by_role("button", name="Select Method").click()
        page.get_by_role("option", name="lingam", exact=True).click()
        page.get_by_role("spinbutton", name="Bootstrap").fill("50")
        with page.expect_response("**/create_flow_run") as created:
            page.get_by_role("button", name="Submit").click()
        run = created.value.json()["id"]
        assert service.api.ending(run)["type"] == "COMPLETED"
        artifacts = service.api.artifacts(run)
        assert "progress" in {artifact["type"] for artifact in artifacts}

        page.goto(f"{service.api.url}/v2/runs/flow-run/{run}")
        page.get_by_text("Finished in state Completed()").first.wait_for()

        def show(kind):
            artifact = next(each for each in artifacts if str(each["key"]).endswith(kind))
            page.goto(f"{service.api.url}/v2/artifacts/artifact/{artifact['id']}")
            return page.locator("main")

        picture = show("-graph").locator("img[src^='data:']").first
        assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
        show("-edges").get_by_role("cell", name="directed").first.wait_for()
        expect(show("-doubts")).to_contain_text("doubt", ignore_case=True, timeout=60_000)
        link = show("-summary").get_by_role("link", name="Open the report")
        report = context.new_page()
        assert report.goto(link.get_attribute("href")).ok
        assert "greenhouse" in report.title()
    assert hosts <= {"127.0.0.1", ""}
    stored = Store(service.folder / "runs").latest("greenhouse.csv").record["settings"]
    assert (stored["method"], stored["bootstrap"]) == ("lingam", 50)
    logs = [file.read_text() for file in service.folder.rglob("*.log")]
    assert password not in str([logs, artifacts, service.api("POST", "/logs/filter", {})])


def test_a_schedule_fires_in_its_time_zone(service):
    plant = service.api.deployments()["plant"]["id"]
    query = {"deployments": {"id": {"any_": [plant]}}, "sort": "EXPECTED_START_TIME_ASC"}
    window = {"end_time": datetime.now(UTC).replace(year=2100, day=1).isoformat(), "min_runs": 1}
    service.api("POST", f"/deployments/{plant}/schedule", window | {"max_runs": 1})
    first = service.api("POST", "/flow_runs/filter", query)[0]
    due = datetime.fromisoformat(first["expected_start_time"]).astimezone(ZoneInfo("Asia/Tokyo"))
    assert (due.month, due.day, due.hour, due.minute) == (1, 1, 2, 0)
    now = {"type": "SCHEDULED", "state_details": {"scheduled_time": datetime.now(UTC).isoformat()}}
    service.api("POST", f"/flow_runs/{first['id']}/set_state", {"state": now, "force": True})
    assert service.api.ending(first["id"])["type"] == "COMPLETED"
    assert len(Store(service.folder / "runs").runs("plant")) == 1


def test_a_failed_run_logs_one_plain_error_and_tells_the_heartbeats_watcher(service):
    run = service.api.start("on-demand", path="absent.csv")
    assert service.api.ending(run)["type"] == "FAILED"
    (automation,) = service.api("POST", "/automations/filter", {})
    query = {"event": {"prefix": ["causal."]}, "resource": {"id": [f"prefect.flow-run.{run}"]}}
    (end,) = eventually(lambda: service.api("POST", "/events/filter", {"filter": query})["events"])
    assert end["event"] in automation["trigger"]["expect"]
    (flow,) = (each for each in end["related"] if each["prefect.resource.role"] == "flow")
    name = "prefect.resource.name"
    assert flow[name] in automation["trigger"]["match_related"][name]
    assert end["follows"] is None  # so it waits for no other event

    def logs():
        query = {"logs": {"flow_run_id": {"any_": [run]}}}
        return "\n".join(log["message"] for log in service.api("POST", "/logs/filter", query))

    eventually(lambda: "Flow run encountered" in logs())
    assert "\nCannot read 'absent.csv'" in logs()
    assert not re.search("Traceback|hook", logs())


def test_cancelling_stops_the_dask_work(service):
    run = service.start_long_run()
    service.api("POST", f"/flow_runs/{run}/set_state", {"state": {"type": "CANCELLING"}})
    assert service.api.ending(run)["type"] == "CANCELLED"
    eventually(lambda: not service.busy_tasks(), seconds=30)
    assert Store(service.folder / "runs").runs("long.csv") == []


def test_a_killed_driver_ends_as_crashed(service):
    run = service.start_long_run()
    drivers = [p for p in service.program.family() if "prefect.engine" in " ".join(p.cmdline())]
    drivers[-1].kill()
    assert service.api.ending(run)["type"] == "CRASHED"
    eventually(lambda: not service.busy_tasks(), seconds=30)
    assert Store(service.folder / "runs").runs("long.csv") == []


def test_a_restart_keeps_schedules_and_pauses_and_clears_up(service):
    api, printed, before = service.api, service.printed, service.api.deployments()
    assert set(before) == {*ALWAYS, "plant", "monthly", "retired", "unscheduled"}
    plant, (schedule,) = before["plant"]["id"], before["plant"]["schedules"]
    api("PATCH", f"/deployments/{plant}/schedules/{schedule['id']}", {"active": False})
    api("POST", f"/deployments/{before['all']['id']}/pause_deployment")
    api(
        "POST",
        f"/deployments/{before['all']['id']}/schedules",
        [{"schedule": {"cron": "0 0 1 1 *"}}],
    )
    abandoned = service.start_long_run()
    monthly = {"deployments": {"name": {"any_": ["monthly"]}}}
    eventually(lambda: api("POST", "/flow_runs/count", monthly) > 1)
    service.stop(signal.SIGKILL)
    with closing(sqlite3.connect(service.folder / ".causal" / "prefect.db")) as database, database:
        database.execute(  # as if the service had been down for years
            "UPDATE flow_run SET expected_start_time = ?1, next_scheduled_start_time = ?1 "
            "WHERE state_type = 'SCHEDULED'",
            ["2020-01-01 00:00:00.000000"],
        )

    service.start(PLANT.replace("0 2 1", "0 3 1") + MONTHLY)
    due = {"flow_runs": {"expected_start_time": {"before_": datetime.now(UTC).isoformat()}}}
    assert api("POST", "/flow_runs/count", monthly | due) == 1
    after = api.deployments()
    assert service.printed["Reports"] == printed["Reports"]
    assert set(after) == {*ALWAYS, "plant", "monthly"}
    kept = [(each["schedule"]["cron"], each["active"]) for each in after["plant"]["schedules"]]
    assert kept == [("0 3 1 1 *", False)]
    assert after["all"]["paused"]
    assert len(after["all"]["schedules"]) == 1
    assert api.state(abandoned)["type"] == "CRASHED"
    service.stop(signal.SIGINT)
    assert service.program.log.read_text().endswith("Stopped.\n")
