"""Reading and checking a CSV file of 1 GB, and of a tenth of its rows, beside Arrow's reader.

python -m benchmarks.reading [numeric] [mixed]

The targets are 1.5 times Arrow's time, three times the table's size in memory, and ten times the
cost for ten times the rows. Both readers have every core, and a fresh process for each file.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
import pyarrow.csv

from benchmarks.harness import CORES, bytes_held, in_fresh_process, main, use_cores
from causal_tasks.data import check, load
from causal_tasks.scm.simulate import discrete_data, linear_data, random_dag

FILE_BYTES = 10**9
BLOCK_ROWS = 10_000


def numeric(seed):
    """50 measurements."""
    return linear_data(random_dag(50, seed=seed), BLOCK_ROWS, seed=seed).round(6)


def mixed(seed):
    """An id, a time, 40 measurements with 2% of their cells empty, and 8 categories."""
    numbers = numeric(seed).iloc[:, :40]
    numbers = numbers.mask(np.random.default_rng(seed).random(numbers.shape) < 0.02)
    states = discrete_data(random_dag(8, seed=seed), BLOCK_ROWS, seed=seed)
    labels = {
        "id": [f"block-{row:05}" for row in range(BLOCK_ROWS)],
        "time": pd.date_range("2024-01-01", periods=BLOCK_ROWS, freq="min"),
    }
    words = ("state " + states.astype(str)).add_prefix("kind_")
    return pd.concat([pd.DataFrame(labels), numbers, words], axis=1)


def write(path, frame, size):
    """The frame over and over, with new ids each time."""
    header, rows = frame.to_csv(index=False).encode().split(b"\n", 1)
    blocks = 10 * round(FILE_BYTES / len(rows) / 10) * size // FILE_BYTES
    with path.open("wb") as file:
        file.write(header + b"\n")
        file.writelines(rows.replace(b"block", b"%05d" % block) for block in range(blocks))


def ours(path):
    """All that precedes a method. Returns the table's size in bytes."""
    return check(load(path)).table.values.nbytes


def arrow(path):
    return pyarrow.csv.read_csv(path).nbytes


def measure(read, warm_up, path):
    read(warm_up)
    before, start = bytes_held("VmRSS"), perf_counter()
    size = read(path)
    return perf_counter() - start, bytes_held("VmHWM") - before, size


def compare(draw, seed):
    use_cores(len(CORES))
    frame, tenth = draw(seed), None
    with TemporaryDirectory() as folder:
        small, path = Path(folder, "small.csv"), Path(folder, "large.csv")
        frame.to_csv(small, index=False)
        for size in (FILE_BYTES // 10, FILE_BYTES):
            write(path, frame, size)
            # Arrow runs before and after, since the first to touch fresh memory can pay for it.
            first, (seconds, peak, table), last = (
                in_fresh_process(measure, read, small, path) for read in (arrow, ours, arrow)
            )
            theirs = min(first[0], last[0])
            tenth = tenth or seconds
            yield {
                "file, GB": path.stat().st_size / 1e9,
                "Arrow, s": theirs,
                "ours, s": seconds,
                "times Arrow": seconds / theirs,
                "times the tenth": seconds / tenth,
                "table, GB": table / 1e9,
                "peak added, GB": peak / 1e9,
                "times the table": peak / table,
            }


if __name__ == "__main__":
    main({draw.__name__: partial(compare, draw) for draw in (numeric, mixed)})
