import os

import numpy as np
import pandas as pd
import pytest

import causal_tasks as ct
from causal_tasks.graph import Knowledge
from causal_tasks.pipeline.setting_files import MOST_BYTES, read_knowledge
from causal_tasks.pipeline.settings import Settings, parse_settings


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"methd": "pc"}, "no option 'methd'. Did you mean 'method'"),
        ({"method": "lingram"}, "no method 'lingram'. Did you mean 'lingam'"),
        ({"test": 3}, "no test 3. Choose from 'auto', 'fisher-z'"),
        ({"alpha": 5}, "5 for alpha: it should be less than 1"),
        ({"alpha": float("nan")}, "nan for alpha"),
        ({"bootstrap": "many"}, "'many' for bootstrap: it should be a valid integer"),
        ({"time_limit": 0}, "0 for time_limit: it should be greater than 0"),
        ({"bootstrap": True}, "number of resamples"),
        ({"knowledge": {"forbiden": []}}, "knowledge option 'forbiden'. Did you mean 'forbidden'"),
        ({"knowledge": {"required": ["a", "b"]}}, "'a' in knowledge.required.*as pairs"),
        ({"knowledge": {"required": [["a"]]}}, r"\['a'\] in knowledge.required.*as pairs"),
        ({"knowledge": {"tiers": ["a", "b"]}}, "'a' in knowledge.tiers. Lists of names"),
        ({"knowledge": [["a", "b"]]}, "knowledge must map 'tiers', 'required' or 'forbidden'"),
    ],
)
def test_a_mistake_is_named_in_one_line(values, message):
    with pytest.raises(ct.InputError, match=message) as refusal:
        ct.discover("never-read.csv", **values)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("values", "meant"),
    [
        ({"method": " LiNGAM", "test": "Fisher_Z"}, {"method": "lingam", "test": "fisher-z"}),
        ({"exclude": "weight, kg", "columns": None}, {"exclude": ["weight, kg"]}),
        ({"columns": pd.Index(["a", "b"])}, {"columns": ["a", "b"]}),
        ({"columns": np.arange(2), "exclude": 3}, {"columns": ["0", "1"], "exclude": ["3"]}),
        ({"seed": np.int64(3), "alpha": "0.05"}, {"seed": 3, "alpha": 0.05}),
    ],
)
def test_an_obvious_meaning_is_accepted(values, meant):
    assert parse_settings(values) == Settings(**meant)


@pytest.mark.parametrize(
    ("name", "text"),
    [("k[1].json", '{"required": [["é", "b"]]}'), ("K.TOML", 'required = [["é", "b"]]')],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_knowledge_comes_from_a_file(tmp_path, name, text, encoding):
    path = tmp_path / name
    path.write_text(f"\n{text}\n", encoding=encoding, newline="\r\n")
    for location in (path, str(path)):
        knowledge = read_knowledge(parse_settings({"knowledge": location}).knowledge)
        assert knowledge == Knowledge(required=[("é", "b")])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read the knowledge file .*k.json: No such file"),
        (b"tiers: [a]", "not valid JSON: .* line 1"),
        (b'{"tiers": [], "tiers": []}', "'tiers' more than once"),
        (b'{"tier": []}', "Did you mean 'tiers'"),
        (MOST_BYTES + 1, "over 32 MB"),
    ],
)
def test_a_bad_knowledge_file_is_refused_before_the_data_are_read(tmp_path, content, message):
    if content:
        (tmp_path / "k.json").write_bytes(bytes(content))
    with pytest.raises(ct.InputError, match=message):
        ct.discover("never-read.csv", knowledge=tmp_path / "k.json")


def test_knowledge_may_come_through_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, b'{"required": [["a", "b"]]}')
    os.close(writing)
    assert read_knowledge(f"/dev/fd/{reading}") == Knowledge(required=[("a", "b")])
    os.close(reading)


def test_the_docstring_covers_every_setting():
    lines = [line.partition(" : ") for line in ct.discover.__doc__.splitlines()]
    documented = {name.strip() for names, colon, _ in lines if colon for name in names.split(",")}
    assert documented == set(Settings.model_fields)


def test_a_name_may_differ_in_case_or_accent_form_if_one_column_fits():
    knowledge = Knowledge(required=[("CRE\N{COMBINING GRAVE ACCENT}ME", "pH ")])
    assert knowledge.constraints(["PH", "pH", "crème"]).required == {(2, 1)}
    with pytest.raises(ct.InputError, match="no column 'ph'"):
        Knowledge(tiers=[["ph"]]).constraints(["PH", "pH"])
