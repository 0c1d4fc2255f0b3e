import os
import socket
import threading
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

import causal_tasks as ct
from causal_tasks.compute import Deadline, OutOfTime, Runner, connect, until
from causal_tasks.compute.cluster import ClusterRunner
from causal_tasks.errors import ServiceError
from causal_tasks.scm.simulate import discrete_data, linear_data, random_dag


@pytest.fixture(scope="module")
def scheduler():
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(params=["serial", "threads", "cluster"])
def where(request):
    if request.param == "cluster":
        return {"scheduler": request.getfixturevalue("scheduler")}
    return {"threads": 1 if request.param == "serial" else 2}


def test_results_keep_their_order_and_progress_is_reported(where):
    seen = []
    with connect(**where, progress=lambda *step: seen.append(step)) as runner:
        results = runner.map(np.multiply, 3, range(20), label="Tripling", seconds=1)
    assert results == list(range(0, 60, 3))
    assert seen == [("Tripling", done, 20) for done in range(21)]


def test_an_error_in_a_batch_reaches_the_caller(where):
    with connect(**where) as runner, pytest.raises(ZeroDivisionError):
        runner.map(divmod, 1, [1, 0, 2], label="", seconds=1)


def test_even_a_few_batches_reach_every_worker(scheduler):
    def meet(folder, batch):
        (folder / str(os.getpid())).touch()
        return any(time.sleep(0.05) or len(list(folder.iterdir())) == 2 for _ in range(200))

    with connect(scheduler) as runner, TemporaryDirectory() as folder:
        assert all(runner.map(meet, Path(folder), range(2), label="", seconds=1))


def test_shared_data_is_serialised_once(scheduler):
    trips = []

    class Counted:
        def __reduce__(self):
            trips.append(1)
            return np.ones, (3,)

    shared = Counted()
    with connect(scheduler) as runner:
        runner.map(np.multiply, shared, range(10), label="", seconds=1)
        after_first = len(trips)
        runner.map(np.multiply, shared, range(50), label="", seconds=1)
    assert len(trips) == after_first < 10


@pytest.mark.parametrize(
    ("draw", "method"), [(linear_data, "pc"), (discrete_data, "pc"), (linear_data, "lingam")]
)
def test_a_cluster_gives_the_local_result(scheduler, draw, method, monkeypatch):
    monkeypatch.setattr(ClusterRunner, "inline_seconds", 0)
    monkeypatch.setattr("causal_tasks.compute.runner.BATCH_SECONDS", 1e-4)
    data = draw(random_dag(25, 2), 1000)
    local = ct.discover(data, method=method, bootstrap=6, threads=1)
    assert ct.discover(data, method=method, bootstrap=6, scheduler=scheduler) == local


def test_an_interrupt_stops_batches_that_are_running(where, tmp_path):
    def work(folder, batch):
        if batch == 0:
            while not (folder / "started").exists():
                time.sleep(0.01)
            return
        (folder / "started").touch()
        try:
            for _ in Runner().steps(6000, ""):
                time.sleep(0.01)
        finally:
            (folder / "stopped").touch()

    def interrupt(label, done, total):
        if done:
            raise KeyboardInterrupt

    if where.get("threads") == 1:
        pytest.skip("a serial runner has nothing else running")
    with pytest.raises(KeyboardInterrupt), connect(**where, progress=interrupt) as runner:
        runner.map(work, tmp_path, [0, 1], label="", seconds=1)
    assert any(time.sleep(0.05) or (tmp_path / "stopped").exists() for _ in range(200))


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("causal_tasks.compute.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(ServiceError, match=address), connect(address):
            pass


def test_the_deadline_reaches_batches_and_finished_ones_are_kept(where):
    def work(_, batch):
        try:
            while batch:
                Runner().check()
                time.sleep(0.01)
        except OutOfTime:
            return "partial"
        return "whole"

    with connect(**where) as runner:
        runner.map(work, None, [0, 0], label="", seconds=1)  # the workers load the code
        with until(Deadline(0.5)):
            results = runner.map_in_time(work, None, range(50), label="", seconds=1)
            with pytest.raises(OutOfTime):
                runner.map(work, None, [0], label="", seconds=1)
    assert results[0] == "whole"
    assert set(results[1:]) == {"partial"}
    assert len(results) < 50


def test_a_batch_that_ignores_the_deadline_is_left_behind(where, tmp_path, monkeypatch):
    def work(folder, batch):
        while batch and not (folder / "released").exists():
            time.sleep(0.01)
        return batch

    if where.get("threads") == 1:
        pytest.skip("a serial runner has nobody to leave it")
    monkeypatch.setattr("causal_tasks.compute.deadline._LINGER_SECONDS", 0)
    try:
        with connect(**where) as runner, until(Deadline(0.5)):
            assert 1 not in runner.map_in_time(work, tmp_path, [0, 1], label="", seconds=1)
    finally:
        (tmp_path / "released").touch()


def test_code_that_never_checks_can_be_watched():
    def spin():
        while True:
            (lambda: None)()

    with pytest.raises(OutOfTime), until(Deadline(0.01)), Runner().watching():
        spin()


def test_a_long_step_is_foretold_before_it_starts(where, capsys):
    with connect(**where) as runner:
        runner.map(np.multiply, 3, range(4), label="Tripling", seconds=6 * 86400)
    days = 6 if where.get("threads") == 1 else 3
    assert f"Tripling needs about {days} days." in capsys.readouterr().err


def test_a_step_that_proves_slow_is_foretold_once(monkeypatch):
    seen = []
    monkeypatch.setattr("causal_tasks.compute.progress.monotonic", lambda: 60 * seen[-1][1])
    list(Runner(lambda *step: seen.append(step)).steps(65, "Ordering"))
    [sentence] = [label for label, _, total in seen if not total]
    assert sentence.startswith("Ordering needs about 60 minutes more.")


def test_a_client_that_fails_to_start_leaves_no_thread():
    before = set(threading.enumerate())
    with pytest.raises(ct.InputError, match="needs a key"), connect("tls://127.0.0.1:1"):
        pass
    assert "IO loop" not in {thread.name for thread in set(threading.enumerate()) - before}
