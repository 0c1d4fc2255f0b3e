"""The rows of `benchmarks.wide`: each feature's input, and how each route asks for it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

import causal_tasks as ct
from benchmarks import wide_inputs as inputs
from benchmarks.wide_inputs import Write

Size = tuple[int, int]

SMALL = (8, 300)
DATA, TRUTH = "data.csv", "truth.csv"
ROLES = {"treatment": "cause", "outcome": "outcome"}
DO = {"cause": 1.0}


class Feature(NamedTuple):
    """Sizes are (variables, rows). The large one is ten times what counts as usual here."""

    write: Write
    shape: str
    large: Size
    python: Callable[[], object] | None
    command: str | None
    flow: Callable[[], object] | None = None
    small: Size = SMALL


def _options(settings: dict[str, Any]) -> str:
    return " ".join(f"--{name} {value}" for name, value in settings.items())


def _discover_flow(**settings: Any) -> None:
    from causal_tasks.flows.launch import run_discover

    from causal_tasks.pipeline.settings import parse_settings

    run_discover(DATA, parse_settings(settings), "out")


def _represent_flow(**settings: Any) -> None:
    from causal_tasks.flows.launch import run_represent

    from causal_tasks.pipeline.factor_settings import FactorSettings

    run_represent(DATA, "targets.csv", FactorSettings(**settings), "out")


def _batch_flow() -> None:
    from causal_tasks.flows.launch import run_batch

    run_batch("all.toml", None)


def _question(kind: str, **fields: Any) -> Callable[[], None]:
    """A flow answers questions after a search, for which PC is the quickest."""
    return partial(
        _discover_flow, method="pc", questions=[{"kind": kind, "graph": TRUTH, **fields}]
    )


def _report() -> str:
    from causal_tasks.report import render_html

    return render_html(ct.load("after"))


def _changes() -> object:
    from causal_tasks.results.comparison import compare_runs

    return compare_runs(ct.load("before"), ct.load("after"), since="before")


def _simulate() -> None:
    from causal_tasks.scm.simulate import linear_data

    linear_data(ct.read_graph(TRUTH), 1000).to_csv("out.csv", index=False)


def discovery(
    write: Write, shape: str, large: Size, small: Size = SMALL, **settings: Any
) -> Feature:
    command = f"discover {DATA} --out out {_options(settings)}"
    flow = partial(_discover_flow, **settings)
    return Feature(write, shape, large, lambda: ct.discover(DATA, **settings), command, flow, small)


def representation(layers: int, large: Size, **settings: Any) -> Feature:
    return Feature(
        inputs.sensors(layers), "scale-free", large,
        lambda: ct.represent(DATA, "targets.csv", **settings),
        f"represent {DATA} targets.csv --out out {_options(settings)}",
        partial(_represent_flow, **settings), small=(3, 500),
    )  # fmt: skip


# fmt: off
FEATURES = {
    "auto": discovery(inputs.linear, "small-world", (200, 2000)),
    "order": discovery(inputs.gaussian, "layered", (200, 2000), method="order"),
    "pc": discovery(inputs.gaussian, "scale-free", (500, 2000), method="pc"),
    "discrete": discovery(inputs.discrete, "small-world", (30, 50_000), method="pc"),
    "fci": discovery(inputs.gaussian, "layered", (200, 2000), method="fci"),
    "lingam": discovery(inputs.linear, "scale-free", (20, 50_000), method="lingam"),
    "clusters": discovery(inputs.linear, "layered", (500, 2000), abstraction="cluster"),
    "continuous": discovery(inputs.gaussian, "small-world", (100, 3000), method="continuous"),
    "equal-variance": discovery(inputs.gaussian, "layered", (500, 2000), method="equal-variance"),
    "cam": discovery(inputs.curved, "scale-free", (30, 3000), method="cam"),
    "anm": discovery(inputs.curved, "small-world", (8, 3000), method="anm"),
    "neural": discovery(inputs.products, "layered", (8, 3000), method="neural"),
    "var-lingam": discovery(inputs.series, "layered", (10, 20_000), method="var-lingam"),
    "rcd": discovery(inputs.linear, "scale-free", (4, 600), small=(3, 50), method="rcd"),
    "cam-uv": discovery(inputs.curved, "scale-free", (4, 600), small=(3, 50), method="cam-uv"),
    "bootstrap": discovery(inputs.linear, "small-world", (20, 10_000), bootstrap=40),
    "gaps": discovery(inputs.linear_gaps, "scale-free", (100, 1000)),
    "curved-gaps": discovery(inputs.curved_gaps, "layered", (10, 5000)),
    "mixed": discovery(inputs.mixed, "small-world", (15, 10_000)),
    "mixed-test": discovery(inputs.mixed, "layered", (15, 5000), method="pc"),
    "identify": Feature(
        inputs.graph_alone, "scale-free", (1000, 0), lambda: ct.identify(TRUTH, **ROLES),
        f"identify {TRUTH} {_options(ROLES)}", small=(8, 0),
    ),
    "effect": Feature(
        inputs.curved, "small-world", (10, 100_000), lambda: ct.effect(DATA, TRUTH, **ROLES),
        f"effect {DATA} {TRUTH} {_options(ROLES)}", _question("effect", **ROLES),
    ),
    "query": Feature(
        inputs.discrete, "layered", (30, 50_000),
        lambda: ct.fit(DATA, TRUTH).query("outcome", do={"cause": "s0"}),
        f"query {DATA} --graph {TRUTH} --outcome outcome --do cause=s0",
        _question("probability", event={"outcome": "s0"}, do={"cause": "s0"}),
    ),
    "counterfactual": Feature(
        inputs.linear, "scale-free", (20, 50_000),
        lambda: ct.fit(DATA, TRUTH).counterfactual(pd.read_csv(DATA), do=DO),
        f"counterfactual {DATA} --graph {TRUTH} --do cause=1 --out out.csv",
        _question("counterfactual", observed={"cause": 0, "outcome": 0}, do=DO),
    ),
    "evaluate": Feature(
        inputs.linear, "small-world", (100, 2000), lambda: ct.evaluate(DATA, TRUTH),
        f"evaluate {DATA} {TRUTH}", _question("evaluate"),
    ),
    "export": Feature(
        inputs.graph_alone, "layered", (200, 0), lambda: ct.write_graph(TRUTH, "out.png"),
        f"export {TRUTH} --out out.png", small=(8, 0),
    ),
    "import": Feature(
        inputs.graph_alone, "scale-free", (1000, 0), lambda: ct.read_graph("truth.graphml"),
        "export truth.graphml --format edges", small=(8, 0),
    ),
    "simulate": Feature(
        inputs.graph_alone, "small-world", (500, 1000), _simulate, f"simulate {TRUTH} --out out",
        small=(8, 1000),
    ),
    "represent": representation(0, (6, 50_000), mixing="linear"),
    "represent-curved": representation(1, (3, 5000), mixing="nonlinear", restarts=1),
    "report": Feature(inputs.two_runs, "small-world", (500, 1000), _report, None),
    "history": Feature(inputs.two_runs, "layered", (500, 1000), _changes, "diff before after"),
    "batch": Feature(inputs.many_files, "layered", (8, 6000), None, "run all.toml", _batch_flow),
}
# fmt: on
