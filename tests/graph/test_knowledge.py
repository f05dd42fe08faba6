from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dagscope
from dagscope.base.errors import InputError
from dagscope.graph.knowledge import Knowledge
from dagscope.methods.catalogue import METHODS

NAMES = ("a", "b", "c", "d")


def test_lists_tables_and_bare_names_make_the_same_hashable_knowledge():
    table = pd.DataFrame({"source": [1], "target": ["dose"], "weight": [0.5]})
    loose = Knowledge(tiers=["age", ["dose", 1]], forbidden=[["age", "dose"]] * 2, required=table)
    strict = Knowledge((("age",), ("dose", "1")), (), (("age", "dose"),), (("1", "dose"),))
    assert len({loose, strict}) == 1
    assert loose and not Knowledge(tiers=[[]])


@pytest.mark.parametrize("wrong", [{"required": ("ab", "cd")}, {"forbidden": [NAMES]}, {"tiers": "ab"}])
def test_a_wrong_shape_shows_the_right_one(wrong):
    with pytest.raises(InputError, match="such as"):
        Knowledge(**wrong)


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        (Knowledge(forbidden=[("A", "b")]), "names “A”, which the data does not have. Did you mean “a”"),
        (Knowledge(tiers=[["a"], ["b", "a"]]), "“a” is in both tier 1 and tier 2"),
        (Knowledge(tiers=["a"], closed_tiers=[1]), "counted from 0"),
        (Knowledge(required=[("a", "b")], forbidden=[("a", "b")]), "both required and forbidden"),
        (Knowledge(required=[("a", "a")]), "cycle: “a” → “a”"),
        (Knowledge(required=[("a", "b"), ("b", "c"), ("c", "a")]), "cycle: .*“a” → “b”"),
        (Knowledge([["a", "b"]], [0], required=[("a", "b")]), "inside tier 1 are forbidden"),
        (Knowledge(["a", "b"], required=[("b", "a")]), "“b” → “a” is required, but runs from tier 2"),
        (Knowledge(["a", "b"], required=[("b", "c"), ("c", "a")]), "“b” → “c” → “a” is required"),
    ],
)
def test_each_contradiction_is_named(knowledge, message):
    with pytest.raises(InputError, match=message):
        knowledge.check(NAMES)


edge_lists = st.lists(st.sampled_from(list(permutations(NAMES, 2))), max_size=4)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.integers(0, 3), min_size=4, max_size=4), st.sets(st.integers(0, 2)), edge_lists, edge_lists
)
def test_knowledge_passes_exactly_when_some_graph_obeys_it(places, closed, forbidden, required):
    tiers = [[name for name, place in zip(NAMES, places, strict=True) if place == tier] for tier in range(3)]
    knowledge = Knowledge(tiers, closed, forbidden, required)
    before = knowledge.precedence_mask(NAMES)
    ordered = any(not np.tril(before[np.ix_(order, order)]).any() for order in permutations(range(4)))
    if ordered and not (knowledge.required_mask(NAMES) & ~knowledge.allowed_mask(NAMES)).any():
        knowledge.check(NAMES)
    else:
        with pytest.raises(InputError):
            knowledge.check(NAMES)


def test_restricting_keeps_a_closed_tier_closed():
    knowledge = Knowledge(["x", ["a", "b"], "c"], [0, 1], [("x", "a"), ("a", "c")], [("b", "x")])
    assert knowledge.restricted_to(NAMES) == Knowledge([["a", "b"], "c"], [0], [("a", "c")])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("method", [method for method in METHODS if method != "ges"])
def test_every_method_obeys_knowledge_that_goes_against_the_data(method, seed):
    dataset = dagscope.simulate("drift", variables=6, domains=4, rows=200, density=0.7, seed=seed).dataset
    a, b, c, d, e, f = np.random.default_rng(seed).permutation(dataset.variables)
    knowledge = Knowledge([[a, b], [c, d]], [0], [(e, f), (f, e), (a, e), (c, d)], [(b, d)])
    learned = dagscope.learn(dataset, method, knowledge=knowledge, n_jobs=1)
    # An edge without a direction runs both ways here.
    found = set(learned.to_networkx().edges)
    banned = {(a, b), (b, a), (c, a), (c, b), (d, a), (d, b), (e, f), (f, e), (a, e), (c, d)}
    assert (b, d) in found and not banned & found
