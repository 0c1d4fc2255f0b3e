"""Whatever is typed, our parsers give a result or an InputError."""

import json
import os
from contextlib import suppress

import pandas as pd
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

import causal_tasks as ct
from causal_tasks.data import check, load, read_frame
from causal_tasks.data.spelling import read_numbers
from causal_tasks.pipeline.config import DatasetConfig, read_config
from causal_tasks.pipeline.questions import parse_questions
from causal_tasks.pipeline.setting_files import read_groups, read_knowledge
from causal_tasks.pipeline.settings import Settings
from causal_tasks.scm import Discrete, Equation, Normal, ProbabilityTable

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 40)))


def joined(pieces, most=8, between=""):
    return st.lists(st.sampled_from(pieces), max_size=most).map(between.join)


NUMBERS = joined([*"0159.,' -+()e$€%\N{MINUS SIGN}\xa0\u0663\uff11²", "000", "inf", "e999", "kg"])
DATES = joined([*"-/.: TZ", "2024", "0000", "9999", "1", "02", "31", "Feb", "Q1", "pm", "+99:00"])
DATES |= st.from_regex(
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}(\+[0-9]{4})?)?", fullmatch=True
)
CELLS = NUMBERS | DATES | st.sampled_from(["", "NA", "Total", "#", '"', "a", "true", "é", "\0"])
WORDS = ["a", "b", "A ", "", "pc", "a -> b", "* * * * *", "0 2 30 2 *", "~no one/x", "\0", "x://["]
LEAVES = st.sampled_from([*WORDS, True, 0, -1, 10**30, 0.5, float("inf"), float("nan")])
QUESTION_KEYS = ["graph", "treatment", "outcome", "treated", "given", "event", "do", "observed"]


def nested(keys, leaves=LEAVES):
    def grow(inner):
        return st.lists(inner, max_size=3) | st.dictionaries(
            st.sampled_from(keys), inner, max_size=3
        )

    return st.recursive(leaves, grow, max_leaves=8)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {as_toml(each)}' for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value)


def written(factory, name, content):
    path = factory.getbasetemp() / name
    path.write_bytes(content)
    return str(path)


@fuzz
@given(
    st.lists(st.lists(CELLS, min_size=1, max_size=4), max_size=4),
    st.integers(0, 14),
    st.sampled_from(",;\t| "),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
    st.integers(0, 3),
)
def test_layouts(tmp_path_factory, odd_rows, at, separator, encoding, cut):
    rows = [["a", "b", "c"], *([f"{n * n % 7}.5", str(n**3), "xy"[n % 2]] for n in range(13))]
    rows[at:at] = odd_rows
    content = "\n".join(map(separator.join, rows)).encode(encoding, "replace")
    path = written(tmp_path_factory, "layout.csv", content[: len(content) - cut])
    with suppress(ct.InputError):
        assert len(read_frame(path)[0]) <= len(rows)
        check(load(path))


@fuzz
@given(st.lists(NUMBERS, min_size=1, max_size=4), st.sampled_from([None, ".", ","]))
def test_numbers(texts, decimal):
    with suppress(ct.InputError):
        numbers = read_numbers("a", pa.array(texts), decimal)
        assert (pd.notna(numbers.values) == numbers.valid).all()


@fuzz
@given(st.lists(DATES, min_size=1, max_size=5))
def test_dates(texts):
    with suppress(ct.InputError):
        assert load(pd.DataFrame({"when": texts * 3})).columns == ("when",)


@fuzz
@given(
    st.dictionaries(
        st.sampled_from([*DatasetConfig.model_fields, *Settings.model_fields]),
        nested(["tiers", "required", "kind", "a"]),
        max_size=2,
    ),
    st.sampled_from([*WORDS, 3]),
)
def test_configs(tmp_path_factory, table, store):
    text = f"store = {as_toml(store)}\ndatasets.plant = {as_toml({'path': 'a.csv'} | table)}"
    with suppress(ct.InputError):
        config = read_config(written(tmp_path_factory, "causal.toml", text.encode()))
        assert config.datasets["plant"].is_batch in (True, False)


@fuzz
@given(
    nested(["tiers", "required", "forbidden", "a"], LEAVES | st.sampled_from([["a", "b"], None])),
    st.binary(max_size=1),
)
def test_knowledge_and_groups(tmp_path_factory, content, stray):
    path = written(tmp_path_factory, "knowledge.json", json.dumps(content).encode() + stray)
    with suppress(ct.InputError):
        assert len(read_knowledge(path).constraints(["a", "b"]).tier) == 2
    with suppress(ct.InputError):
        assert all(read_groups(path).values())


@fuzz
@given(
    st.sampled_from(
        [
            {"kind": "effect", "treatment": "a", "outcome": "b"},
            {"kind": "identify", "treatment": "a", "outcome": "b"},
            {"kind": "probability", "event": {"a": 1}},
            {"kind": "counterfactual", "observed": {"a": 1}, "do": {"a": 0}},
            {"kind": "evaluate"},
        ]
    ),
    st.dictionaries(st.sampled_from(["kind", *QUESTION_KEYS]), nested(["a", "b"]), max_size=2),
)
def test_questions(sound, changes):
    with suppress(ct.InputError):
        assert str(parse_questions([sound | changes])[0])


TERMS = st.sampled_from(["x", "k", "noise", "0", "2.5", "1e999", "9" * 400, "'p'", "True", "1j"])
FORMS = ["({} + {})", "({} ** {})", "({} / {})", "({} == {})", "({} and {})", "(not {} < {})"]
FORMS += ["min({}, {})", "log(-{} % {})", "({} if {} else x)", "{}[{}]", "{} {}"]
EXPRESSIONS = st.recursive(
    TERMS, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=5
)


@fuzz
@given(
    EXPRESSIONS | st.text(max_size=6),
    st.sampled_from([None, Normal(), Discrete((0, 1), (0.5, 0.5))]),
)
def test_equations(text, noise):
    causes = {"x": Normal(), "k": ProbabilityTable([], {(): {"p": 0.5, "q": 0.5}})}
    with suppress(ct.InputError):
        model = ct.SCM(causes | {"y": Equation(text, noise)})
        rows = model.sample(5)
        assert rows["y"].notna().all()
        model.counterfactual(rows, do={"x": 1})
