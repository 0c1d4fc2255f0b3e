"""Every feature through Python, the command and a flow: `python -m benchmarks.wide [FEATURE...]`.

Each route has a fresh process and every core. A cell gives the seconds for the small input, the
seconds for the large one, and the peak memory in GB. The command's time is its whole process.
Python's and a flow's are the call, from a file, after one untimed call. The flows share a server.

"First run" is the command on the small input, with a kernel cache that is empty at the top of the
table. A row pays only for kernels that no row above it used: name it alone to see its whole cost.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from causal_tasks.flows.server import temporary_server

import causal_tasks as ct
from benchmarks.harness import (
    CAUSAL,
    arguments,
    bytes_held,
    in_fresh_process,
    print_table,
    run_measured,
)
from benchmarks.wide_features import FEATURES, TRUTH, Feature
from benchmarks.wide_inputs import shaped_dag

Figures = tuple[float, float, float]


def row(name: str, seed: int) -> dict[str, Any]:
    feature = FEATURES[name]
    with TemporaryDirectory() as folder, chdir(folder):
        for size, (variables, rows) in (("small", feature.small), ("large", feature.large)):
            Path(size).mkdir()
            with chdir(size):
                dag = shaped_dag(feature.shape, variables, seed)
                ct.write_graph(dag, TRUTH)
                feature.write(dag, rows, seed)
        return {
            "feature": name,
            "graph": feature.shape,
            "small / large": f"{_size(*feature.small)} / {_size(*feature.large)}",
            "first run": _command(feature, "small")[0] if feature.command else "",
            "Python": _cell(partial(_calls_apart, name, "python")) if feature.python else "",
            "command": _cell(partial(_commands, feature)) if feature.command else "",
            "flow": _cell(partial(_calls_apart, name, "flow")) if feature.flow else "",
        }


def _size(variables: int, rows: int) -> str:
    return f"{variables:,} by {rows:,}" if rows else f"{variables:,}"


def _cell(measure: Callable[[], Figures]) -> str:
    """Measured again if a kernel had still to be compiled."""
    cache = Path(os.environ["NUMBA_CACHE_DIR"])
    compiled, figures = set(cache.rglob("*.nbc")), measure()
    if compiled != set(cache.rglob("*.nbc")):
        figures = measure()
    return "{:.3g} / {:.3g} / {:.2f}".format(*figures)


@contextmanager
def _copy_of(size: str) -> Iterator[None]:
    """So that no route finds what another one stored."""
    with TemporaryDirectory() as folder, chdir(shutil.copytree(size, Path(folder, size))):
        yield


def _command(feature: Feature, size: str) -> tuple[float, float]:
    with _copy_of(size):
        return run_measured([*CAUSAL, *feature.command.split()])


def _commands(feature: Feature) -> Figures:
    return _command(feature, "small")[0], *_command(feature, "large")


def _calls_apart(name: str, route: str) -> Figures:
    return in_fresh_process(_calls, name, route)


def _calls(name: str, route: str) -> Figures:
    seconds = []
    for size in ("small", "small", "large"):
        with _copy_of(size):
            start = perf_counter()
            getattr(FEATURES[name], route)()
            seconds.append(perf_counter() - start)
    return *seconds[1:], bytes_held("VmHWM") / 1e9


if __name__ == "__main__":
    names, seed = arguments(FEATURES)
    with temporary_server() as server, TemporaryDirectory() as kernels:
        environment = server.client_environment()
        os.environ.clear()
        os.environ.update(environment, NUMBA_CACHE_DIR=kernels, PREFECT_LOGGING_LEVEL="ERROR")
        server.wait_until_ready()
        print("Sizes are variables by rows; the usual size is a tenth of the large one.")
        print("A route's cell is: small, s / large, s / peak, GB.\n")
        print_table(row(name, seed) for name in names)
