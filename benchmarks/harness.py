"""What every benchmark shares: one core, warm timings, data sets, and a Markdown table."""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from causal_tasks.graph import Edge, Graph

T = TypeVar("T")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
CAUSAL = [sys.executable, "-m", "causal_tasks.cli"]
CORES = sorted(os.sched_getaffinity(0))


def main(parts: Mapping[str, Callable[[int], Iterable[Mapping[str, Any]]]]) -> None:
    """Run the parts named on the command line, or all. Each takes a seed and yields rows."""
    names, seed = arguments(parts)
    for name in names:
        use_cores(1)
        print(f"\n## {name}\n")
        print_table(parts[name](seed))


def arguments(known: Collection[str]) -> tuple[list[str], int]:
    """The parts named on the command line, or else all, and the seed."""
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", help=", ".join(known))
    parser.add_argument("--seed", type=int, default=1000, help="seeds below 100 were tuned on")
    options = parser.parse_args()
    if unknown := [name for name in options.parts if name not in known]:
        parser.error(f"no part {unknown[0]}; choose from {', '.join(known)}")
    return options.parts or list(known), options.seed


def print_table(rows: Iterable[Mapping[str, Any]]) -> None:
    header = None
    for row in rows:
        if list(row) != header:
            header = list(row)
            print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row.values())
        print("| " + " | ".join(cells) + " |", flush=True)


def use_cores(count: int) -> None:
    """Confine this process, its threads and its children."""
    for thread in Path("/proc/self/task").iterdir():
        with suppress(ProcessLookupError):  # it has just ended
            os.sched_setaffinity(int(thread.name), CORES[:count])
    threadpool_limits(count)


def timed(call: Callable[..., T], *args: Any, **keywords: Any) -> tuple[T, float]:
    """The result and the best time of up to five calls. A slow call runs once: warm it first."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:
        start = perf_counter()
        result = call(*args, **keywords)
        times.append(perf_counter() - start)
    return result, min(times)


def run_measured(command: list[str]) -> tuple[float, float]:
    """A command's seconds and peak memory in GB."""
    # A fresh parent, because a child starts with the peak of the process that forked it.
    script = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    seconds, kibibytes = subprocess.check_output([sys.executable, "-c", script, *command]).split()
    return float(seconds), int(kibibytes) * 1024 / 1e9


def in_fresh_process(call: Callable[..., T], *args: Any) -> T:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(call, *args).result()


def bytes_held(field: str) -> int:
    """VmRSS is the memory held now, and VmHWM its peak."""
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def standardised(data: pd.DataFrame) -> pd.DataFrame:
    return (data - data.mean()) / data.std()


def public_set(name: str) -> tuple[pd.DataFrame, Graph]:
    """A shared data set and its true graph."""
    folder = SHARED_DATA / name
    data = pd.read_csv(next(folder.glob("data.csv*")), keep_default_na=False)
    truth = pd.read_csv(folder / "truth.csv", dtype=str)
    return data, UncheckedGraph(data.columns, (Edge(*pair) for pair in truth.to_numpy()[:, :2]))


def graph_of(marks: np.ndarray, names: Iterable[str]) -> Graph:
    """From a matrix where `[i, j]` alone is i -> j, and both ways is an undirected edge."""
    names, marks = list(names), np.asarray(marks) != 0
    edges = [Edge(names[i], names[j]) for i, j in np.argwhere(marks & ~marks.T)]
    edges += [
        Edge(names[i], names[j], "undirected") for i, j in np.argwhere(np.triu(marks & marks.T))
    ]
    return UncheckedGraph(names, edges)


class UncheckedGraph(Graph):
    """Some peers' answers and some true graphs have cycles, which are scored as they stand."""

    def _check_pairs(self) -> None:
        pass

    def causal_order(self) -> tuple[str, ...]:
        return self.variables
