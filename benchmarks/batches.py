"""What a batch costs for each data set, and how well changes are told from noise."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.harness import CAUSAL, main, use_cores
from causal_tasks.graph import Graph
from causal_tasks.pipeline.run import Pipeline
from causal_tasks.pipeline.settings import Settings
from causal_tasks.results.comparison import compare_runs
from causal_tasks.scm.simulate import linear_data, random_dag


def analysed(data):
    pipeline = Pipeline(Settings(threads=1))
    return pipeline.complete(data, pipeline.read(data), with_tallies=True)


def orchestration(seed, count=200):
    """The whole command, its server's start and the analyses included: an upper bound."""
    use_cores(2)
    with TemporaryDirectory() as folder:
        for number in range(count):
            data = linear_data(random_dag(6, 1, seed=seed + number), 300, seed=seed + number)
            data.to_csv(Path(folder, f"{number}.csv"), index=False)
        Path(folder, "all.toml").write_text('store = "runs"\n[datasets.all]\npath = "*.csv"\n')
        for case in ("first", "repeated"):
            start = perf_counter()
            subprocess.run([*CAUSAL, "run", f"{folder}/all.toml"], check=True, capture_output=True)
            yield {"batch": case, "data sets": count, "s each": (perf_counter() - start) / count}


def changes(seed, trials=40):
    """Each trial draws one model twice, and then once more without one of its edges."""
    for noise in ("gaussian", "uniform"):
        for variables, rows in ((10, 300), (10, 2000), (16, 1000)):
            differing = alarms = found = 0
            for trial in range(seed, seed + trials):
                dag = random_dag(variables, 1.5, seed=trial)
                lost, *kept = dag
                old, same, new = (
                    analysed(linear_data(model, rows, noise=noise, seed=3 * trial + draw))
                    for draw, model in enumerate((dag, dag, Graph(dag.variables, kept)))
                )
                redrawn = compare_runs(old, same, since="")
                differing += bool(redrawn.edges)
                alarms += bool(redrawn.real)
                found += any(
                    change.kind == "vanished" and set(change.before[:2]) == set(lost[:2])
                    for change in compare_runs(old, new, since="").real
                )
            yield {
                "noise": noise,
                "variables": variables,
                "rows": rows,
                "graphs differ": f"{differing}/{trials}",
                "false alarms": f"{alarms}/{trials}",
                "lost edge called real": f"{found}/{trials}",
            }


if __name__ == "__main__":
    main({"orchestration": orchestration, "changes": changes})
