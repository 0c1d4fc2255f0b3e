"""What users have stored must open, whole, in every later release.

Never remake a sample to pass a test: a failure here means that their files would be misread. The
samples come from simulated data. The first release wrote `pc`, `paired`, `history` and `models`.
"""

import json
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import causal_tasks as ct
from causal_tasks.cli.program import causal
from causal_tasks.pipeline.history import History
from causal_tasks.pipeline.run import Pipeline
from causal_tasks.pipeline.settings import parse_settings
from causal_tasks.results import ColumnProfile
from causal_tasks.scm.simulate import linear_data
from causal_tasks.store import RunFolder, Store

SAMPLES = Path(__file__).parent / "format-1"
FIRST, SECOND = "20270102T180940.812590Z-15c0b5", "20270102T180940.983551Z-12eef1"


def command(*arguments):
    result = CliRunner().invoke(causal, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def edges(graph):
    return list(map(str, graph))


def test_every_file_is_as_it_was_written():
    folders = [manifest.parent for manifest in SAMPLES.rglob("run.json")]
    assert len(folders) == 7
    for folder in folders:
        names = {file.name for file in folder.iterdir()} - {"run.json"}
        assert RunFolder(folder).read(names)[1].keys() == names


def test_a_pc_run_keeps_its_graph_and_evidence():
    found = ct.load(SAMPLES / "pc").found
    assert (found.method, found.rows, found.order) == ("pc", 1000, None)
    assert found.graph.graph_class == "pdag"
    assert " ".join(found.graph.variables) == "rain wet hose =slip Größe load shift site"
    assert list(found.graph) == [
        ("rain", "wet", "directed", 0, 0.7931463229528862, 1.0, "collider"),
        ("wet", "=slip", "directed", 0, 0.8897475623062278, 1.0, "propagation"),
        ("hose", "wet", "directed", 0, 0.6865793734171168, 1.0, "collider"),
        ("Größe", "load", "undirected", 0, None, 1.0, None),
    ]
    assert [(note.kind, note.variables, note.pairs) for note in found.notes] == [
        ("set-aside", ("site",), ()),
        ("choice", (), ()),
        ("undirected", ("Größe", "load"), (("Größe", "load"),)),
    ]
    sets = [found.separating_sets.between("rain", other) for other in ("=slip", "hose", "wet")]
    assert sets == [("wet",), (), None]
    assert (found.resamples.count, len(found.resamples.tally)) == (20, 11)
    assert found.resamples.tally["Größe", "load", "undirected", 0] == 18


def test_a_run_keeps_its_record():
    run = ct.load(SAMPLES / "pc")
    assert (run.name, run.created) == ("DataFrame", datetime(2027, 1, 2, 18, 8, tzinfo=UTC))
    assert (run.key, run.changes, run.tallies) == (None, None, None)
    assert (run.versions["causal-tasks"], run.stage_seconds["bootstrap"]) == ("0.1.0", 2.3175)
    assert (run.data.source, run.data.fingerprint[:8]) == ("DataFrame", "9e4bccd1")
    rain, *_, load, shift = run.data.columns
    assert (rain.minimum, rain.maximum, sum(rain.counts), load.missing) == (-3.183, 3.175, 1000, 5)
    assert (rain.mean, rain.deviation) == pytest.approx((-0.038711, 1.005967))
    assert shift == ColumnProfile("shift", "categorical", 0, (537, 463), ("night", "day"), 2)
    settings = parse_settings(run.settings)
    assert (settings.seed, settings.bootstrap, len(settings.questions)) == (3, 20, 6)
    assert settings.knowledge.forbidden == [("shift", "rain")]


def test_a_run_keeps_its_answers():
    effect, identify, chance, what_if, verdict, refused = ct.load(SAMPLES / "pc").answers
    assert (effect.kind, effect.question) == (
        "effect",
        "Average effect of rain (per unit) on =slip",
    )
    assert effect.result["interval"] == [0.6083214435560043, 0.7747402129059136]
    assert effect.facts["Graph"] == "Your own."
    assert identify.headline == "Yes: P(=slip | do(wet)) = P(=slip | wet)"
    assert (chance.headline, chance.is_answered, refused.is_answered) == ("0.7533", True, False)
    assert what_if.result["wet"]["mean"] == pytest.approx(1.79315, abs=1e-5)
    assert verdict.headline.startswith("The data contradict the graph")


def test_clusters_from_paired_rows():
    run = ct.load(SAMPLES / "paired")
    levels = run.found.abstraction
    assert (run.found.method, run.found.order) == ("lingam", ["a", "b", "u", "c"])
    assert (levels.origin, levels.clusters) == ("paired", {"A": ["a", "b"], "C": ["u", "c"]})
    assert list(levels.graph) == [
        ct.Edge("A", "C", weight=0.7170085591770634, basis="non-gaussian")
    ]
    assert levels.tau == {"A": pytest.approx({"a": 1, "b": 1}), "C": pytest.approx({"c": 1})}
    assert run.settings["paired"]["fingerprint"].startswith("ae8a80a3")


def test_a_run_that_was_cut_short():
    run = ct.load(SAMPLES / "unfinished")
    assert [note.kind for note in run.found.notes] == ["unfinished", "choice", "conflict"]
    assert (run.found.graph.edge_count, run.found.resamples.count) == (19, 197)
    assert (run.settings["bootstrap"], run.settings["time_limit"]) == (10_000, 1.5)


def test_a_history_keeps_its_changes_and_tallies():
    second, first = (ct.load(run.location) for run in Store(SAMPLES / "history").runs("plant"))
    assert (first.changes, first.key[:8], first.tallies.count) == (None, "3d95e904", 40)
    assert first.tallies.tally["a", "c", "directed", 0] == 1
    assert second.changes.since == FIRST
    assert [
        (each.kind, str(each), each.verdict, each.share_before, each.share_after)
        for each in second.changes.edges
    ] == [("turned", "c -> b (was b -> c)", "real", 0, 1), ("appeared", "c -> d", "real", 0, 1)]


def test_a_history_goes_on(tmp_path):
    store = Store(shutil.copytree(SAMPLES / "history", tmp_path / "runs"))
    data = linear_data(ct.Graph.parse("a -> b <- c; d"), 1000)
    changes = History(store, "plant").update(Pipeline(parse_settings({})), data).run.changes
    assert (changes.since, changes.remarks) == (SECOND, ())
    assert [(each.kind, str(each)) for each in changes.real] == [("vanished", "c -> d")]
    assert [run.id for run in store.runs("plant")][1:] == [SECOND, FIRST]


def test_an_old_run_is_replaced_whole(tmp_path):
    folder = shutil.copytree(SAMPLES / "pc", tmp_path / "run")
    ct.discover(linear_data(ct.Graph.parse("a -> b"), 1000), out=folder)
    assert edges(ct.load(folder).found.graph) == ["a -> b"]
    assert not (folder / "answers.json").exists()


def test_the_commands_read_them():
    options = "--store", SAMPLES / "history", "--json"
    runs = json.loads(command("runs", "plant", *options))
    assert [(run["id"], run["edges"]) for run in runs] == [(SECOND, 3), (FIRST, 2)]
    changes = json.loads(command("diff", "plant", *options))
    assert changes == json.loads((SAMPLES / "history/plant" / SECOND / "changes.json").read_text())
    for source, edge in [
        ("pc", "Größe -- load"),
        ("pc/edges.csv", "wet -> =slip"),
        ("paired", "u -> c"),
        ("unfinished", "x0 o-o x3"),
        ("linear-factors", "heat -> flow (lag 1)"),
    ]:
        assert edge in edges(ct.read_graph(command("export", SAMPLES / source, "--format", "dot")))


def test_a_fitted_model():
    model = ct.SCM.load(SAMPLES / "models/fitted.json")
    assert [(note.kind, note.variables) for note in model.notes] == [("missing", ("water",))] * 2
    assert model.variable("water").blanks == (-9999,)
    assert str(model.query("water", do={"sun": 1})) == "water: mean 1.96867, deviation 0.966781"
    assert model.probability({"bloom": "yes"}, do={"sun": 1}) == pytest.approx(0.8875, abs=0.004)
    guess = model.probability({"pest": 1}, do={"soil": "sand", "fed": True})
    assert (guess, guess.caveats[0][:4]) == (pytest.approx(0.4866065493311604), "100%")
    row = {
        "soil": "clay",
        "fed": True,
        "pest": 1,
        "growth": 2,
        "sun": 1,
        "water": 2,
        "bloom": "yes",
    }
    changed = model.counterfactual(row, do={"sun": -0.5}).iloc[0]
    assert (changed.growth, changed.water) == pytest.approx(
        (-0.22266722967481917, -1.0440907982131566)
    )


def test_a_written_model():
    model = ct.SCM.load(SAMPLES / "models/written.json")
    assert model.probability({"season": "wet"}, given={"rain": 1}) == pytest.approx(24 / 31)
    assert model.probability({"leak": 1, "gust": -1}) == pytest.approx(0.125)
    assert model.probability({"tide": (0, 0.5)}) == pytest.approx(0.25, abs=0.005)
    assert str(model.query("level")) == "level: mean 14, deviation 2"
    assert model.query("flow", do={"rain": 1, "season": "wet"}).mean == pytest.approx(5.5, abs=0.01)


@pytest.mark.parametrize("name", ["fitted", "written"])
def test_no_field_of_a_model_is_dropped(tmp_path, name):
    sample = SAMPLES / f"models/{name}.json"
    ct.SCM.load(sample).save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(sample.read_text())


# The first observation and its factors, and the observation for heat = 1 and flow = -1.
CODES = {
    "linear": (
        {"a": -0.241027, "b": -0.541082, "c": 0.06726, "d": 0.071247},
        [0.80537, 0.03586],
        [0.43768, -0.34735, -0.57812, -0.61083],
    ),
    "nonlinear": (
        {"a": -0.067114, "b": -0.016914, "c": 0.00133},
        [-0.03617, 0.09684],
        [0.48918, 0.32743, -0.04693],
    ),
}


def test_hidden_factors_keep_their_findings():
    hidden = ct.load_representation(SAMPLES / "linear-factors")
    assert edges(hidden.graph) == [
        "heat -> heat (lag 1)",
        "heat -> flow (lag 1)",
        "flow -> flow (lag 1)",
    ]
    assert (hidden.factors.shape, hidden.untouched.shape) == ((800, 2), (800, 1))
    assert hidden.targets.sum().to_dict() == {"heat": 127, "flow": 131}
    assert hidden.evidence.loc["heat"].tolist() == pytest.approx([3.516112, 0.720817], abs=1e-6)
    assert (hidden.explained, hidden.settings["alpha"]) == (pytest.approx(0.999894), 0.01)
    assert [note.kind for note in hidden.notes] == ["choice"]


@pytest.mark.parametrize("mixing", CODES)
def test_hidden_factors_are_encoded_and_decoded_as_before(mixing):
    row, factors, decoded = CODES[mixing]
    hidden = ct.load_representation(SAMPLES / f"{mixing}-factors")
    assert hidden.mixing == mixing
    assert hidden.factors.iloc[0].tolist() == pytest.approx(factors, abs=1e-5)
    assert hidden.encode(pd.DataFrame([row])).iloc[0].tolist() == pytest.approx(factors, abs=2e-4)
    observed = hidden.decode(pd.DataFrame({"heat": [1], "flow": [-1]}))
    assert observed.iloc[0].tolist() == pytest.approx(decoded, abs=2e-4)


@pytest.mark.parametrize("mixing", CODES)
def test_the_manual_is_enough_to_use_a_stored_network(mixing):
    row, factors, decoded = CODES[mixing]
    page = (Path(__file__).parents[2] / "docs/stored-runs.md").read_text(encoding="utf-8")
    recipe = {}
    exec(re.search(r"(?s)```python\n(import numpy.*?)```", page)[1], recipe)
    with np.load(SAMPLES / f"{mixing}-factors/model.npz") as model:
        code = recipe["encode"](model, np.array(list(row.values())))
        assert code[:2] == pytest.approx(factors, abs=2e-4)
        code = np.array([1, -1, 0][: len(code)])
        assert recipe["decode"](model, code) == pytest.approx(decoded, abs=2e-4)
