import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import causal_tasks as ct
from tests.representation.sequences import draw

HOSTILE = {"heat": "<b>heat</b>", "flow": "=1+1", "load": "負荷 'x'"}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    sensors, targets, _ = draw()
    sensors = sensors.add_suffix("<img src=x>")
    folder = tmp_path_factory.mktemp("factors")
    return ct.represent(sensors, targets.rename(columns=HOSTILE), out=folder), sensors, folder


def test_all_of_it_opens_again(stored):
    hidden, sensors, folder = stored
    again = ct.load_representation(folder)
    for table in ("factors", "targets", "evidence"):
        pd.testing.assert_frame_equal(getattr(again, table), getattr(hidden, table))
    for part in ("graph", "notes", "mixing", "explained", "settings", "name"):
        assert getattr(again, part) == getattr(hidden, part)
    pd.testing.assert_frame_equal(again.encode(sensors), hidden.encode(sensors))
    assert ct.read_graph(folder) == hidden.graph
    assert "'=1+1" in pd.read_csv(folder / "factors.csv")


def test_a_discovery_and_a_representation_never_replace_each_other(stored, tmp_path):
    _, sensors, folder = stored
    with pytest.raises(ct.InputError, match="holds a representation"):
        ct.discover(folder / "factors.csv", out=folder)
    with pytest.raises(ct.InputError, match="load_representation"):
        ct.load(folder)
    ct.discover(folder / "factors.csv", out=tmp_path)
    with pytest.raises(ct.InputError, match="holds a discovery"):
        ct.represent(sensors, draw().targets, out=tmp_path)
    with pytest.raises(ct.InputError, match="holds a discovery"):
        ct.load_representation(tmp_path)


def test_the_report_shows_the_evidence_and_keeps_names_as_text(stored, browser):
    hidden, _, folder = stored
    page, faults = browser.new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.goto((folder / "report.html").as_uri())
    assert page.locator("b, img").count() == 0
    assert page.locator("#time h3").all_inner_texts() == list(HOSTILE.values())
    assert page.locator("#time circle").count() == hidden.targets.head(150).to_numpy().sum()
    own = [f"{ratio:.2f}" for ratio in np.diag(hidden.evidence)]
    assert [text[:-1] for text in page.locator(".own").all_inner_texts()] == own
    assert page.locator("#graph .edge").count() == hidden.graph.edge_count
    assert not faults


def test_the_command_recovers_what_it_simulated(tmp_path):
    def causal(words):
        command = [sys.executable, "-m", "causal_tasks.cli", *words.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    causal("simulate --sequence linear --variables 4 --edges-each 1 --rows 3000 --out .")
    printed = causal("represent data.csv targets.csv --dimensions factor0=1 --out found").stdout
    assert "4 factors behind 3,000 observations, with 4 edges" in printed
    assert ct.compare(*(ct.read_graph(tmp_path / name) for name in ("found", "truth.csv"))).shd == 0
    found, truth = (pd.read_csv(tmp_path / name) for name in ("found/factors.csv", "factors.csv"))
    assert found.corrwith(truth).abs().min() > 0.99
    causal("simulate --sequence scenes --rows 20 --out scenes")
    assert np.load(tmp_path / "scenes/frames.npy").shape == (20, 32, 32, 3)
