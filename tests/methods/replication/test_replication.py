"""The rule that an arrow must come back in half-samples, on made-up votes and on real methods."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dagscope import learn
from dagscope.base.errors import InputError
from dagscope.base.parallel import IN_PROCESS, Runner
from dagscope.data.dataset import PERSON, Dataset
from dagscope.data.simulation import simulate
from dagscope.graph.edges import MARKS, edge_labels, edge_table
from dagscope.graph.fit import Fit
from dagscope.graph.knowledge import Knowledge
from dagscope.graph.result import Result
from dagscope.methods.fitting import fit
from dagscope.methods.replication.fit import ReplicatedFit
from dagscope.methods.replication.halves import Splits
from dagscope.methods.replication.relearning import Relearner, drawn
from dagscope.methods.settings import Settings

KIND_OF = {mark: kind for kind, mark in MARKS.items()}


def numbered_rows(domains, rows=400):
    noise = np.random.default_rng(0).standard_normal((domains, rows, 3))
    blocks = tuple(np.column_stack([np.arange(rows), block]) for block in noise)
    return Dataset(tuple("abcd"), tuple(map(str, range(domains))), blocks)


DATA = numbered_rows(1)


def graph(text):
    """From text such as "a→b c↔d a→a1", where a last digit is a lag."""
    words = text.split()
    ends = (["abcd".index(word[end]) for word in words] for end in (0, 2))
    kinds, lags = [KIND_OF[word[1]] for word in words], [int(word[3:] or 0) for word in words]
    return edge_table(DATA, *ends, np.ones(len(words)), kinds, lags)


def voted(whole, halves, **settings):
    """The result where all the data gives ``whole`` and the halves give theirs. None is a refusal."""

    class Whole(Fit):
        def at(self, lam=None, runner=None):
            return Result(DATA, "pic", None, list(DATA.variables), graph(whole))

    class Scripted(Relearner):
        dataset = DATA

        def learn(self, half, lambdas, runner):
            if halves[half.number] is None:
                raise InputError("Too short.")
            return [drawn(graph(halves[half.number]), DATA.variables)]

    return ReplicatedFit(Whole(), Scripted(), Settings("pic", **settings)).at(None, IN_PROCESS)


def shares(result):
    return dict(zip(edge_labels(result.edges), (12 * result.edges["replication"]).round(), strict=True))


def test_an_arrow_needs_four_votes_in_five_and_a_plain_line_reports_how_often_it_is_joined():
    result = voted("a→b c→d b—c", ["a→b c→d b→c"] * 9 + ["a→b d→c", "c—d", "d→a"])
    assert shares(result) == {"a → b": 10, "c — d": 11, "b — c": 9}
    assert result.edges.set_index("source")["doubt"].to_dict() == {
        "a": "",
        "b": "",
        "c": "the direction does not replicate",
    }
    table = result.replication.edges.set_index(["source", "target"])
    assert (12 * table.iloc[:, :4]).round().T.to_dict("list") == {
        ("c", "d"): [11, 9, 1, 1],
        ("a", "b"): [10, 10, 0, 0],
        ("b", "c"): [9, 9, 0, 0],
        ("d", "a"): [1, 1, 0, 0],
    }
    assert table["in_graph"].tolist() == [True, True, True, False]


@pytest.mark.parametrize(("others", "kept"), [(["b→c c→d"] * 12, True), (["b→c c→d", "c→b d→c"] * 6, False)])
def test_one_half_against_an_arrow_withdraws_it_only_where_halves_often_disagree(others, kept):
    halves = [f"{own} {rest}" for own, rest in zip(["b→a", *["a→b"] * 11], others, strict=True)]
    assert voted("a→b", halves).edges["directed"].tolist() == [kept]


def test_the_summary_compares_only_halves_that_share_no_data():
    result = voted("a→b c→d", ["a→b c→d b→c", "a→b d→c"] * 6)
    assert result.notes[0] == (
        "In 6 random splits of the rows, 80% of one half's edges were also found in the other half, and 50% "
        "of the arrows that both proposed pointed the same way; 1 of the graph's 2 edges has an arrow that "
        "came back in at least 80% of the halves."
    )
    assert "none of the edges" in voted("a→b", ["a→b", "b→a"] * 6).notes[1]


@pytest.mark.parametrize(
    ("halves", "expected"),
    [
        (["a→b b→a"] * 12, {"a → b": 12, "b → a": 12}),
        (["a→b b→a", "b→a"] * 6, {"b → a": 12}),
        (["a→b", "b→a"] * 6, {"a — b": 12}),
    ],
)
def test_each_way_of_a_loop_must_replicate(halves, expected):
    result = voted("a→b b→a", halves)
    assert shares(result) == expected
    assert (result.replication.edges["frequency"] == 1).all()


def test_a_hidden_cause_must_replicate_and_time_and_knowledge_need_no_votes():
    knowledge = Knowledge(tiers=[["a"], ["d"]])
    result = voted("a↔b c↔d b→a1 a→d", ["b↔a c→d b→a1", "a↔b c↔d a→b1"] * 6, knowledge=knowledge)
    assert shares(result) == {"a ↔ b": 12, "c — d": 12, "b → a (lag 1)": 6, "a → d": 0}


def test_refused_halves_do_not_vote_and_too_many_leave_no_arrow():
    assert shares(voted("a→b", ["a→b"] * 7 + [None] * 5)) == {"a → b": 12}
    result = voted("a→b", ["a→b"] * 5 + [None] * 7)
    assert result.edges["doubt"].tolist() == ["too little data to check"]
    assert result.edges["replication"].isna().all()
    assert "Too short." in " ".join(result.notes)


def test_a_split_keeps_each_persons_runs_together():
    dataset = numbered_rows(27, 20)
    people = pd.DataFrame({PERSON: [f"p{e % 9}" for e in range(27)]}, index=list(dataset.domains))
    dataset = replace(dataset, domain_facts=people)
    splits = Splits(dataset, "auto", 0)
    sides = [splits.half(number).of(dataset) for number in range(12)]
    assert splits.subject == "the 9 people"
    for one, other in zip(sides[::2], sides[1::2], strict=True):
        assert (len(one.domains), len(other.domains)) == (15, 12)
        assert not set(one.people) & set(other.people)
    assert len({side.domains for side in sides}) > 9


def test_rows_are_split_in_runs_and_remember_their_gaps():
    dataset = numbered_rows(2)
    splits = Splits(dataset, "auto", 0)
    for split in range(6):
        one, other = (splits.half(2 * split + side).of(dataset) for side in (0, 1))
        rows = one.blocks[0][:, 0]
        assert sorted([*rows, *other.blocks[0][:, 0]]) == list(range(400))
        assert len(rows) == 200 and one.unbroken(0).mean() > 0.85
        assert (one.numbers_of_rows(0) == rows).all()


@pytest.mark.parametrize("domains", [6, 17])
def test_the_order_of_columns_and_domains_and_the_units_change_no_vote(domains):
    dataset = simulate("drift", variables=6, domains=domains, rows=80, density=0.5).dataset
    other = dataset.select(variables=dataset.variables[::-1], domains=dataset.domains[::-1])
    other = replace(other, blocks=tuple(block * 10.0 ** np.arange(6) for block in other.blocks))
    ours, theirs = (learn(data, n_jobs=1).edges.drop(columns="weight") for data in (dataset, other))
    assert ours["replication"].min() < 1
    pd.testing.assert_frame_equal(ours, theirs, atol=1e-4)


def test_edges_come_first_and_every_stop_is_then_ready_with_the_same_answer():
    dataset, progress = simulate("drift", variables=8, rows=100, density=0.4).dataset, []
    prepared, asked = (fit(dataset, Settings("pic")) for _ in range(2))
    draft = prepared.draft()
    assert not prepared.is_ready() and not draft.edges["directed"].any()
    prepared.prepare(Runner(1, progress=lambda share, _: progress.append(share)))
    assert progress == sorted(progress) and progress[-1] > 0.9
    assert all(map(prepared.is_ready, [*prepared.lambdas, 0.0123])) and not prepared.is_ready(0.0001)
    assert "at λ = 0.01." in prepared.at(0.0123).replication.notes[0]
    assert draft.edges[["source", "target"]].equals(prepared.at().edges[["source", "target"]])
    for lam in 0.0123, 0.0001, 0.1, 0.001, None:
        edges = prepared.at(lam, IN_PROCESS).edges
        pd.testing.assert_frame_equal(edges, asked.at(lam, IN_PROCESS).edges)
        assert edges["replication"].notna().all() and edges["replication"][edges["directed"]].min() >= 0.8


def test_other_methods_replicate_on_request_and_the_columns_order_needs_no_votes():
    dataset = simulate("drift", variables=5, rows=100, density=0.6).dataset
    plain, checked = (learn(dataset, "mc", arrows=arrows, n_jobs=1) for arrows in ("auto", "replicated"))
    assert plain.replication is None and plain.edges["replication"].isna().all()
    assert checked.edges["directed"].sum() < plain.edges["directed"].sum()
    assert len(checked.edges) == len(plain.edges)
    assert learn(dataset, "cscs", arrows="replicated", n_jobs=1).edges["directed"].all()
    assert learn(dataset, arrows="all").replication is None
