import fsspec
import numpy as np
import pandas as pd
import pytest

import causal_tasks as ct
from causal_tasks.pipeline.settings import parse_settings
from causal_tasks.pipeline.stages import read
from causal_tasks.scm.simulate import linear_data

DATA = linear_data(ct.Graph.parse("a -> b -> c -> d -> e -> f"), 600)
JOINT = DATA.assign(early=DATA.a + 2 * DATA.b, late=DATA.e - DATA.f)


def inputs_for(data=DATA, paired=None, **settings):
    return read(data, parse_settings(settings), paired)


def notes_of(inputs):
    return " ".join(map(str, inputs.dataset.notes))


def assert_holds(inputs, joint):
    rows = inputs.hints.paired
    assert rows.names == ("early", "late")
    np.testing.assert_allclose(rows.concrete.T, joint[list(inputs.dataset.table.names)])
    np.testing.assert_allclose(rows.abstract.T, joint[["early", "late"]])


def test_groups_number_each_analysed_column_once():
    data = DATA.assign(copy=DATA.a * 2, ones=1)
    groups = {"f": ["b ", "a", "a", "copy"], "idle": "ones", "rest": ("d", "e", "c")}
    inputs = inputs_for(data, groups=groups, exclude="c")
    assert inputs.dataset.table.names == ("a", "b", "d", "e", "f")
    assert inputs.hints.groups == {"f": [0, 1], "rest": [2, 3], "f (column)": [4]}
    assert "none of its columns is analysed: 'idle'" in notes_of(inputs)
    assert "a group of its own: 'f'" in notes_of(inputs)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("groups.toml", 'early = ["a", "b", "c"]\nlate = ["d", "e", "f"]'),
        ("groups.json", '{"early": ["a", "b", "c"], "late": ["d", "e", "f"]}'),
    ],
)
def test_groups_from_a_file_are_stored_by_content(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    found = ct.discover(DATA, groups=tmp_path / name, out=tmp_path / "run")
    run = ct.load(tmp_path / "run")
    assert run.settings["groups"] == {"early": ["a", "b", "c"], "late": ["d", "e", "f"]}
    assert run.found == found == ct.discover(DATA, **run.settings)


@pytest.mark.parametrize("rows", [3, 12, 600])
@pytest.mark.parametrize("saved", [None, {}, {"sep": ";", "decimal": ","}])
def test_paired_rows_keep_their_sums_and_lose_their_labels(tmp_path, rows, saved):
    joint = JOINT[:rows].iloc[:, ::-1][[*"fedcba", "early", "late"]]
    paired = joint.assign(
        sample_id=np.arange(rows) * 7 + 100,
        tube=[f"tube {row}x" for row in range(rows)],
        day=pd.date_range("2024-01-01", periods=rows),
        site="north",
    )
    if saved is not None:
        paired.to_csv(tmp_path / "paired.csv", **saved)
        paired = tmp_path / "paired.csv"
    inputs = inputs_for(paired=paired)
    assert_holds(inputs, joint)
    assert all(repr(name) in notes_of(inputs) for name in ("sample_id", "tube", "day", "site"))


@pytest.mark.parametrize("repeated", [[], ["copy", "ones", "c"]])
def test_columns_that_the_table_leaves_out_are_neither_needed_nor_abstract(repeated):
    data = DATA.assign(copy=DATA.a * 2, ones=1)
    paired = JOINT.drop(columns="c").join(data[repeated])
    assert_holds(inputs_for(data, paired, exclude="c"), JOINT)


def test_incomplete_paired_rows_are_dropped_and_the_input_is_spared():
    paired = JOINT[:30].copy()
    paired.loc[0, "a"], paired.loc[1, "late"], paired.loc[2, "c"] = np.nan, np.inf, -9999
    before = paired.copy()
    inputs = inputs_for(paired=paired)
    assert_holds(inputs, JOINT[3:30])
    assert "3 of the 30 paired rows were left out" in notes_of(inputs)
    pd.testing.assert_frame_equal(paired, before)


@pytest.mark.parametrize("states", [("off", "running"), (1, 2), (False, True)])
def test_a_category_is_coded_as_in_the_table_even_if_one_state_is_paired(states):
    switch = pd.Series(np.where(DATA.a + DATA.f > 0, states[1], states[0]))
    paired = JOINT.assign(switch=switch)[switch == states[1]]
    concrete = inputs_for(DATA.assign(switch=switch), paired).hints.paired.concrete
    assert concrete[-1].tolist() == [1] * len(paired)


def test_paired_rows_may_be_a_dask_frame():
    import dask.dataframe as dd

    found = ct.discover(DATA, paired=dd.from_pandas(JOINT, 2))
    assert found.abstraction == ct.discover(DATA, paired=JOINT).abstraction


def test_a_paired_array_begins_with_the_columns_of_the_data():
    data = np.column_stack([np.ones(len(DATA)), DATA])
    rows = inputs_for(data, np.column_stack([data, JOINT[["early", "late"]]])[:4]).hints.paired
    assert rows.names == ("y0", "y1")
    np.testing.assert_array_equal(np.vstack([rows.concrete, rows.abstract]).T, JOINT[:4])


def test_a_run_records_where_its_paired_rows_came_from_and_what_they_were(tmp_path):
    def recorded(paired):
        ct.discover(DATA, paired=paired, out=tmp_path)
        return ct.load(tmp_path).settings["paired"]

    url = "memory://me:hunter2@hints/joint.parquet"
    fsspec.filesystem("memory").pipe(url, JOINT.to_parquet())
    assert recorded(url) == recorded(JOINT) | {"source": "memory://hints/joint.parquet"}
    assert recorded(JOINT[1:])["fingerprint"] != recorded(JOINT)["fingerprint"]
    with pytest.raises(ct.InputError, match="Give the rows themselves"):
        ct.discover(DATA, **ct.load(tmp_path).settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"groups": {"g": "a"}, "paired": JOINT}, "Give only one"),
        ({"groups": {"g": "a"}, "abstraction": "none"}, "'groups' asks for clusters"),
        ({"paired": JOINT, "abstraction": "none"}, "'paired' asks for clusters"),
        ({"groups": {"g": ["a", "B"]}}, "group 'g'.*no column 'B'. Did you mean 'b'"),
        ({"groups": {"g": ["a"], "h": ["b", "a"]}}, "'a' is in the groups 'g' and 'h'"),
        ({"groups": [["a", "b"]]}, "must map each group's name"),
        ({"groups": {"groups": {"g": ["a"]}}}, "'groups' must list its columns"),
        ({"groups": "absent.toml"}, "Cannot read the groups file absent.toml"),
        ({"paired": "absent.csv"}, "paired rows: Cannot read 'absent.csv'"),
        ({"paired": JOINT.drop(columns="b")}, "lack 'b'"),
        ({"paired": JOINT.rename(columns={"b": "B"})}, "lack 'b'.*they have 'B'"),
        ({"paired": DATA}, "no abstract variable"),
        ({"paired": JOINT[:1]}, "at least two"),
        ({"paired": JOINT.to_numpy()}, "Give them as a DataFrame"),
        ({"paired": JOINT.assign(b=np.nan)}, "gaps in 'b'"),
        ({"paired": JOINT.assign(b="high")}, "'b' should hold numbers"),
        ({"paired": JOINT.assign(mood=["up", "down"] * 300)}, "'mood' would be an abstract"),
        ({"paired": JOINT[:5].assign(late=["1.5", "2.5", "x", "4.1", "7"])}, "row 3.*'x'"),
    ],
)
def test_a_mistake_is_named(settings, message):
    with pytest.raises(ct.InputError, match=message):
        ct.discover(DATA, **settings)
