import json

import httpx
import pytest

from causal_tasks.errors import InputError
from causal_tasks.pipeline.example import greenhouse_data
from causal_tasks.pipeline.run import discover
from causal_tasks.report.password import VARIABLE, find_credentials
from causal_tasks.report.server import listen, serving
from causal_tasks.store import Store

NAME = "<b>Plant</b> & co/#1?"
UNFINISHED = "plant/20260101T000000.000000Z-abcdef"


@pytest.fixture(scope="module")
def view(tmp_path_factory):
    folder = tmp_path_factory.mktemp("view")
    (folder / "secret.txt").write_text("private")
    (folder / "runs" / UNFINISHED).mkdir(parents=True)
    (folder / "runs" / UNFINISHED / "report.html").write_text("private")
    greenhouse_data().to_csv(folder / "table.csv", index=False)
    store = Store(folder / "runs")
    path = store.new_path(NAME)
    discover(folder / "table.csv", method="pc", out=store.locate(path))
    manifest = folder / "runs" / path / "run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"name": NAME}))
    (folder / "runs" / path / "notes.txt").write_text("private")
    with listen("127.0.0.1", 0, "--port") as listener, serving(store, "me:pass", listener):
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with httpx.Client(base_url=url, auth=("me", "pass"), trust_env=False) as client:
            yield client, store, path


@pytest.mark.parametrize("auth", [None, ("me", "wrong"), ("you", "pass"), ("me", "päss")])
def test_all_but_the_health_check_need_the_password(view, auth):
    client, _, run = view
    for path in ["/", f"/{run}/report.html", "/missing", "/_health/x", "/_health%3F"]:
        assert client.get(path, auth=auth).status_code == 401
    assert client.get("/_health", auth=auth).text == "ok"


def test_it_serves_a_runs_files_and_a_batchs_index_with_safe_headers(view):
    client, store, run = view
    assert client.get(f"/{run}/edges.csv").text.startswith("source,target")
    assert client.get(f"/{run}/run.json").json() == store.latest(NAME).record
    index = client.get(f"/{store.write_index('<p>batch')}")
    assert index.text == "<p>batch"
    assert index.headers["x-content-type-options"] == "nosniff"
    assert "frame-ancestors 'none'" in index.headers["content-security-policy"]
    assert client.put(f"/{run}/edges.csv").status_code == 405


@pytest.mark.parametrize(
    "path",
    [
        "%2e%2e/secret.txt",
        "{run}/..%2f..%2f..%2fsecret.txt",
        "{run}/..%5c..%5c..%5csecret.txt",
        "{run}/notes.txt",
        "{run}/report.html%00",
        "{run}/",
        f"{UNFINISHED}/report.html",
        "?dataset=..",
    ],
)
def test_it_serves_nothing_else(view, path):
    client, _, run = view
    assert client.get("/" + path.format(run=run)).status_code == 404


def test_the_index_leads_to_a_working_report(view, browser):
    trouble = []
    with browser.new_page(http_credentials={"username": "me", "password": "pass"}) as page:
        page.on("console", lambda message: trouble.append(message.text))
        page.goto(str(view[0].base_url))
        assert page.locator("td:first-child").all_inner_texts() == [NAME]
        assert page.get_by_role("cell", name="First run.").is_visible()
        page.get_by_role("link", name="History").click()
        assert page.locator("h1").inner_text() == NAME
        page.get_by_role("link", name="Report").click()
        page.locator("svg").first.wait_for()
    assert trouble == []


def test_a_password_is_made_once_and_kept_private(tmp_path, monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)
    home = tmp_path / "home"
    assert find_credentials(home) == find_credentials(home) != find_credentials(tmp_path / "other")
    assert not any(path.stat().st_mode & 0o077 for path in [home, home / "password"])
    monkeypatch.setenv(VARIABLE, "me:pass")
    assert find_credentials(home) == ("me:pass", VARIABLE)
    monkeypatch.setenv(VARIABLE, "only-a-password")
    with pytest.raises(InputError, match="user:password"):
        find_credentials(home)
