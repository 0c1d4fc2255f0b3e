"""Large tables, and more workers: `python -m benchmarks.cluster`.

SCALE=0.1 in the environment shrinks the rows to a tenth.
"""

import heapq
import os
import pickle
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from math import log2
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import dask.dataframe as dd
import numpy as np
from distributed import Client, LocalCluster

import causal_tasks as ct
from benchmarks.harness import main, standardised, use_cores
from causal_tasks.compute import Runner, connect
from causal_tasks.data import check, load
from causal_tasks.discovery import Problem, method_named
from causal_tasks.discovery.checks.bootstrap import bootstrap
from causal_tasks.graph import Constraints
from causal_tasks.scm.simulate import discrete_data, linear_data, random_dag

SCALE = float(os.environ.get("SCALE", 1))
FILE_ROWS = 500_000
BYTES_PER_SECOND = 125e6  # assumed for the estimate: a link of 1 Gbit/s
SUBNET = "10.0.0"  # seen only inside the namespaces


@contextmanager
def workers(count):
    """Fresh processes of one thread, which Dask restarts if they near 2 GB."""
    with (
        LocalCluster(
            n_workers=count,
            threads_per_worker=1,
            memory_limit="2GB",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def clocked(data, **settings):
    start = perf_counter()
    return ct.discover(data, **settings), perf_counter() - start


def peak_gigabytes():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def rows(seed):
    use_cores(2)
    dag = random_dag(50, 1.5, seed=seed)
    links = {frozenset(edge[:2]) for edge in dag}
    with TemporaryDirectory() as folder, workers(2) as client:
        settings = {"method": "pc", "scheduler": client.scheduler.address}
        processes, written = client.run(os.getpid), 0
        for files in (10, max(round(100 * SCALE), 20)):
            for part in range(written, files):
                frame = linear_data(dag, FILE_ROWS, seed=seed + part).astype("float32")
                frame.to_parquet(
                    f"{folder}/{part:04}.parquet", compression=None, use_dictionary=False
                )
            if not written:
                ct.discover(folder, **settings)  # imports and compiles
            written = files
            found, seconds = clocked(folder, **settings)
            yield {
                "rows used": f"{found.rows:,}",
                "seconds": seconds,
                "seconds per million rows": seconds / found.rows * 1e6,
                "largest worker, GB": max(client.run(peak_gigabytes).values()),
                "driver, GB": peak_gigabytes(),
                "workers restarted": client.run(os.getpid) != processes,
                "wrong links": len(links ^ {frozenset(edge[:2]) for edge in found.graph}),
            }


def workloads(seed):
    linear = standardised(linear_data(random_dag(100, 2, seed=seed), int(5000 * SCALE), seed=seed))
    yield "LiNGAM, 100 variables, 200 resamples", linear, "lingam", 200
    # Many weak links survive many tests, which is what makes PC slow.
    dense = random_dag(300, 8, weights=(0.1, 0.3), seed=seed)
    yield (
        "PC, 300 variables, 8 edges each",
        linear_data(dense, int(50_000 * SCALE), seed=seed),
        "pc",
        0,
    )


def two_workers(seed):
    use_cores(2)
    for name, data, method, resamples in workloads(seed):
        runs = []
        for count in (1, 2):
            with workers(count) as client:
                client.run(lambda *given, **named: ct.discover(*given, **named).rows,
                           data[:500], method=method, threads=1)  # fmt: skip
                ct.discover(data[:500], method=method, threads=1)
                address = client.scheduler.address
                runs.append(clocked(data, method=method, bootstrap=resamples, scheduler=address))
        (first, one), (second, two) = runs
        yield {
            "workload": name,
            "one worker, s": one,
            "two workers, s": two,
            "speed-up": one / two,
            "same result": first == second,
        }


def namespaces(seed):
    """A bridge in the scheduler's namespace joins the others. The host's network is untouched."""
    use_cores(2)
    roles = ("scheduler", "driver", "worker1", "worker2")
    spaces = {role: f"causal-{os.getpid()}-{role}" for role in roles}
    hosts = {role: f"{SUBNET}.{number}" for number, role in enumerate(roles, 1)}
    address = f"tcp://{hosts['scheduler']}:8786"

    def ip(role, words):
        subprocess.run(["ip", "-n", spaces[role], *words.split()], check=True)

    def inside(role, *command):
        return ["ip", "netns", "exec", spaces[role], *command]

    def dask(role, program, *options):
        listening = [f"--host={hosts[role]}", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        return [sys.executable, "-m", f"distributed.cli.dask_{program}", *listening, *options]

    def start(command):
        process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)

    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        for role in roles:
            subprocess.run(["ip", "netns", "add", spaces[role]], check=True)
            stack.callback(subprocess.run, ["ip", "netns", "delete", spaces[role]], check=True)
            if role == "scheduler":
                ip(role, "link add lan type bridge")
            else:
                ip("scheduler", f"link add {role} type veth peer name lan netns {spaces[role]}")
                ip("scheduler", f"link set {role} master lan up")
            for words in (
                f"addr add {hosts[role]}/24 dev lan",
                "link set lan up",
                "link set lo up",
            ):
                ip(role, words)
        start(inside("scheduler", *dask("scheduler", "scheduler", "--port=8786")))
        # Each worker has its own mounts, in which an empty disk covers the driver's folder.
        hiding = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', folder]
        for role in roles[2:]:
            worker = dask(role, "worker", address, "--no-nanny", "--nthreads=1")
            start(inside(role, *hiding, *worker))
        script = f"from benchmarks import cluster; cluster.drive({address!r}, {folder!r}, {seed})"
        driver = inside("driver", sys.executable, "-c", script)
        subprocess.run(driver, cwd=Path(__file__).parents[1], check=True)
        yield from pickle.loads(Path(folder, "rows.pickle").read_bytes())


def drive(address, folder, seed):
    """The driver's side of `namespaces`."""
    with Client(address, timeout=60, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)
    dag = random_dag(50, 1.5, seed=seed)
    large = dd.from_map(lambda part: linear_data(dag, 150_000, seed=part), range(8))
    large.to_parquet(f"{folder}/rows", write_index=False)
    table = []
    for name, data, settings in (
        ("LiNGAM, 50 resamples", linear_data(dag, 5000), {"method": "lingam", "bootstrap": 50}),
        ("PC, G-squared", discrete_data(dag, 50_000), {"method": "pc"}),
        ("PC, a Dask DataFrame of 1.2 million rows", large, {"method": "pc"}),
        ("PC, the same as Parquet on the driver's disk", f"{folder}/rows", {"method": "pc"}),
    ):
        remote = ct.discover(data, scheduler=address, **settings)
        table.append(
            {
                "workload": name,
                "the local graph": remote.graph == ct.discover(data, **settings).graph,
                "fell back to the driver": any("could not read" in str(n) for n in remote.notes),
            }
        )
    Path(folder, "rows.pickle").write_bytes(pickle.dumps(table))


@dataclass
class Step:
    """One call of `Runner.map`: each batch's CPU seconds, and the bytes that would travel."""

    costs: list[float]
    shared_bytes: int
    batch_bytes: int

    def seconds(self, count, per_task, round_trip):
        loads = [0.0] * count
        for cost in self.costs:
            heapq.heapreplace(loads, loads[0] + cost)
        # Workers pass shared data on to each other, which doubles its copies in each round.
        sharing = self.shared_bytes / BYTES_PER_SECOND * (2 + log2(count))
        feeding = per_task * len(self.costs) + self.batch_bytes / BYTES_PER_SECOND
        return round_trip + sharing + max(*loads, feeding)


class Recorder(Runner):
    inline_seconds = 0.05

    def __init__(self):
        super().__init__()
        self.record, self.sent, self.own_seconds = [], {}, 0.0

    def _spread(self, function, shared, batches, report):
        began, results, costs = process_time(), [], []
        for batch in batches:
            start = process_time()
            results.append(function(shared, batch))
            costs.append(process_time() - start)
        size = 0 if id(shared) in self.sent else len(pickle.dumps(shared))
        self.sent[id(shared)] = shared
        self.record.append(Step(costs, size, len(pickle.dumps((batches, results)))))
        self.own_seconds += process_time() - began
        return results


def scheduler_costs():
    """Seconds for each task, and for a step of next to nothing."""
    with workers(2) as client, connect(client.scheduler.address) as runner:
        times = []
        for count in (2, 2, 1000):
            start = perf_counter()
            runner.map(np.add, 0, range(count), label="", seconds=1)
            times.append(perf_counter() - start)
    return times[2] / 1000, times[1]


def estimate(seed):
    use_cores(2)
    overheads = scheduler_costs()
    use_cores(1)
    for name, data, method, resamples in workloads(seed):
        ct.discover(data[:500], method=method, threads=1)
        recorder, start = Recorder(), process_time()
        table = check(load(data)).table
        problem = Problem(table, Constraints.none(len(table.names)))
        method_named(method)(problem, recorder)
        if resamples:
            bootstrap(method_named(method), problem, resamples, recorder)
        serial, steps = process_time() - start - recorder.own_seconds, recorder.record
        work = sum(sum(step.costs) for step in steps)
        row = {
            "workload": name,
            "on the driver, s": serial,
            "in batches, s": work,
            "batches": sum(len(step.costs) for step in steps),
            "shared, MB": sum(step.shared_bytes for step in steps) / 1e6,
            "other traffic, MB": sum(step.batch_bytes for step in steps) / 1e6,
            "ms per task": 1000 * overheads[0],
        }
        for count in (2, 10, 100):
            seconds = serial + sum(step.seconds(count, *overheads) for step in steps)
            row[f"estimated speed-up on {count}"] = (serial + work) / seconds
        yield row


if __name__ == "__main__":
    main({"rows": rows, "workers": two_workers, "namespaces": namespaces, "estimate": estimate})
