"""`neural` beside `cam` and `anm`: `python -m benchmarks.neural`."""

from functools import partial
from statistics import mean
from time import perf_counter

import causal_tasks as ct
from benchmarks.discovery import Rows
from benchmarks.harness import main, standardised
from causal_tasks.scm.simulate import interacting_data, nonlinear_data, random_dag

FAMILIES = {
    "random networks": partial(interacting_data, mechanism="network"),
    "products": partial(interacting_data, mechanism="product"),
    "additive curves": nonlinear_data,
}


def accuracy(seed: int) -> Rows:
    """Directed F1 and warm seconds on 1,000 rows, as means over five seeds."""
    dags = {number: random_dag(20, 2, seed=number) for number in range(seed, seed + 5)}
    for family, draw in FAMILIES.items():
        cases = [(standardised(draw(dag, 1000, seed=number)), dag) for number, dag in dags.items()]
        row = {"20 variables, 40 edges": family}
        for method in ("neural", "cam", "anm"):
            ct.discover(cases[0][0].iloc[:100], method=method)
            start = perf_counter()
            found = [(ct.discover(data, method=method).graph, dag) for data, dag in cases]
            seconds = (perf_counter() - start) / len(cases)
            row[f"`{method}` F1"] = mean(ct.compare(*pair).directed.f1 for pair in found)
            row[f"`{method}` seconds"] = seconds
        yield row


if __name__ == "__main__":
    main({"accuracy": accuracy})
