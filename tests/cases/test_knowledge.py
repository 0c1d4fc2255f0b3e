"""Prior knowledge that disagrees with the data or with itself, or is misspelt."""

import pytest

import causal_tasks as ct
from tests.cases.chain import SEEDS, chain, every_method, links, with_gaps
from tests.truth import shape

gaps_or_none = pytest.mark.parametrize("share", [0, 0.1])


@every_method
@gaps_or_none
def test_an_unsupported_required_edge_is_drawn_with_a_note(method, share):
    for seed in SEEDS[:1]:
        data = with_gaps(chain(seed), share, seed)
        found = ct.discover(data, method=method, knowledge={"required": [("a", "c")]})
        assert "a -> c" in shape(found.graph)
        assert [note.variables for note in found.notes if note.kind == "knowledge"] == [("a", "c")]


@every_method
@gaps_or_none
def test_a_forbidden_edge_is_not_drawn(method, share):
    for seed in SEEDS[:1]:
        data = with_gaps(chain(seed), share, seed)
        one_way = ct.discover(data, method=method, knowledge={"forbidden": [("a", "b")]})
        assert not shape(one_way.graph) & {"a -> b", "a -- b", "a o-> b"}
        both = ct.discover(data, method=method, knowledge={"forbidden": [("a", "b"), ("b", "a")]})
        assert links(both) == {"bc"}


def test_a_stray_space_is_forgiven():
    found = ct.discover(chain(noise="gaussian"), knowledge={"required": [("a ", " b")]})
    assert shape(found.graph) == {"a -> b", "b -> c"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"knowledge": {"required": [("a", "bb")]}}, "'bb'.*Did you mean 'b'"),
        ({"knowledge": {"required": [("a", "b")], "forbidden": [("a", "b")]}}, "a -> b"),
        ({"knowledge": {"required": [("a", "b"), ("b", "c"), ("c", "a")]}}, "cycle.*c -> a"),
        ({"knowledge": {"tiers": [["a"], ["b"]], "required": [("b", "a")]}}, "tiers: b -> a"),
        ({"knowledge": {"forbiden": [("a", "b")]}}, "forbiden"),
        ({"alpah": 0.05}, "alpah"),
        ({"method": "lignam"}, "lignam"),
    ],
)
def test_a_mistake_is_refused_by_name(options, message):
    with pytest.raises(ct.InputError, match=message):
        ct.discover(chain(), **options)
