import errno
import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

import causal_tasks as ct
from causal_tasks.cli import main
from causal_tasks.cli.program import COMMANDS
from causal_tasks.cli.summary import print_summary
from causal_tasks.data import ColumnNames
from causal_tasks.pipeline.example import GREENHOUSE, greenhouse_data
from causal_tasks.pipeline.settings import Settings
from causal_tasks.results.abstraction import Abstraction
from causal_tasks.scm.simulate import linear_data, random_dag
from causal_tasks.store.location import LocalDirectory


@pytest.fixture
def causal(monkeypatch, capsys, tmp_path):
    """Call the command in a folder that holds data.csv. Returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    greenhouse_data().to_csv("data.csv", index=False)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["causal", *arguments])
        try:
            main()
            status = 0
        except SystemExit as end:
            status = end.code
        return status, *capsys.readouterr()

    return call


def test_discover_stores_and_summarises_what_the_python_call_finds(causal, tmp_path):
    status, output, errors = causal("discover", "data.csv", "--out", "run")
    assert (status, errors) == (0, "")
    found = ct.load("run").found
    assert found == ct.discover("data.csv")
    assert [edge[:3] for edge in found.graph] == [edge[:3] for edge in GREENHOUSE]
    assert all(str(line) in output for line in (*found.graph, *found.notes))
    assert output.endswith(f"Report: {tmp_path}/run/report.html\n")


def test_the_summary_shows_the_clusters(causal, capsys):
    causal("discover", "data.csv", "--out", "run")
    run, names = ct.load("run"), list(GREENHOUSE.variables)
    clusters = {"weather": names[:2], "inside": names[2:]}
    abstraction = Abstraction("groups", clusters, ct.Graph.parse("weather -> inside"))
    print_summary(replace(run, found=replace(run.found, abstraction=abstraction)), "run")
    output = capsys.readouterr().out
    assert "Clusters: 2, from the groups given\n  inside: 'heating', " in output
    assert "  weather: 'sunlight' and 'outside_temperature'\n" in output
    assert "Edges between clusters: 1\n  weather -> inside\n" in output


def test_options_reach_the_settings(causal):
    greenhouse_data().rename(columns={"heating": "heat, kW"}).to_csv("data.csv", index=False)
    options = ["--method", "PC", "--alpha", "0.05", "--exclude", "heat, kW,humidity"]
    assert causal("discover", "data.csv", "--out", "run", *options, "--exclude", "sunlight")[0] == 0
    run = ct.load("run")
    assert (run.found.method, run.settings["alpha"]) == ("pc", 0.05)
    assert run.settings["exclude"] == ["heat, kW,humidity", "sunlight"]
    assert len(run.found.graph.variables) == 7


@pytest.mark.parametrize(
    ("text", "names"),
    [("a,b", ["a,b"]), ("b,a", ["b", "a"]), ("b, a,b,", ["b", "a,b"]), (" a ", ["a"])],
)
def test_a_name_that_holds_a_comma_wins_over_its_parts(text, names):
    assert ColumnNames(["a", "b", "a,b"]).find(text) == names


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("discovr", "Did you mean 'discover'?"),
        ("discover data.csv", "--out"),
        ("discover data.csv --out run --alhpa 0.1", "--alpha"),
        ("discover data.csv --out run --alpha 2", "less than 1"),
        ("discover data.csv --out run --method lingram", "Did you mean 'lingam'?"),
        ("discover data.csv --out run --exclude heating,humidty", "Did you mean 'humidity'?"),
        ("discover data.csv --out run --knowledge none.toml", "none.toml"),
        ("discover data.csv --out run --groups none.toml", "groups file none.toml"),
        ("discover data.csv --out run --paired data.csv", "no abstract variable"),
        ("discover data.csv --out data.csv", "is a file"),
        ("discover data.csv --out data.csv --flow", "is a file"),
        ("discover missing.csv --out run", "missing.csv"),
    ],
)
def test_a_mistake_gets_one_message_and_writes_nothing(causal, tmp_path, line, message):
    status, output, errors = causal(*line.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


def test_a_full_disk_gets_status_1_and_spares_the_earlier_run(causal, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    causal("discover", "data.csv", "--out", "run")
    earlier = ct.load("run")
    monkeypatch.setattr(LocalDirectory, "write", full)
    status, _, errors = causal("discover", "data.csv", "--out", "run", "--seed", "1")
    assert status == 1
    assert errors.endswith("No space left on device.\n")
    assert ct.load("run") == earlier


def test_help_shows_every_command_and_setting(causal):
    assert all(name in causal()[1] and causal(name, "--help")[0] == 0 for name in COMMANDS)
    output = causal("discover", "--help")[1]
    names = Settings.model_fields.keys() - {"questions"}
    assert all(f"--{name.replace('_', '-')}" in output for name in names)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "causal_tasks.cli", "--help"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "click" in imported
    assert not imported & {"numpy", "pandas", "pydantic", "numba", "dask", "prefect", "fsspec"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal and POSIX signals")
def test_ctrl_c_stops_long_work_and_leaves_no_run(tmp_path):
    import pty
    import termios

    linear_data(random_dag(30), 3000).to_csv(tmp_path / "data.csv", index=False)
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    line = "-m causal_tasks.cli discover data.csv --out run --method lingam --bootstrap 100000"
    with subprocess.Popen([sys.executable, *line.split()], cwd=tmp_path, stderr=terminal) as job:
        os.close(terminal)
        try:
            shown = b""
            while b"%|" not in shown:  # the progress bar
                shown += os.read(screen, 4096)
            job.send_signal(signal.SIGINT)
            assert job.wait(timeout=30) == 130
            while b"Stopped." not in shown:
                shown += os.read(screen, 4096)
        finally:
            job.kill()
            os.close(screen)
    assert b"Traceback" not in shown
    assert not (tmp_path / "run").exists()
