import numpy as np
import pytest

from dagscope import compare
from dagscope.base.parallel import Runner
from dagscope.teaching import TRIPLES, Flawed, judgements, triple
from dagscope.teaching.accuracy import DOMAIN_COUNTS, accuracy_by_domains
from dagscope.teaching.direction import VOTERS, TwoVariables, repeated_votes
from dagscope.teaching.sparsity import rival_paths, slides_factor, sparse_model, timings


@pytest.mark.parametrize(
    ("model", "verdict"),
    [
        (TwoVariables(("cause",)), "forward"),
        (TwoVariables(("weight",)), "forward"),
        (TwoVariables(()), "neither"),
        (TwoVariables((), confounding=1.5), "backward"),
    ],
)
def test_the_votes_bear_out_what_the_page_says(model, verdict):
    votes = repeated_votes(model, range(10), Runner(1))
    assert tuple(votes) == VOTERS and (votes == verdict).mean().min() >= 0.8


def test_only_the_chosen_parameter_varies():
    covariances = TwoVariables(("noise",), rows=20_000).draw(0).covariances
    assert np.allclose(covariances[:, 0], 1, atol=0.06)
    assert np.ptp(covariances[:, 1, 1]) > 1


def test_the_factor_starts_as_the_slides_matrix_and_loses_its_weakest_edge_first():
    printed = [[4.29, 0.65, 0.76, 0.8], [0.65, 4.25, 0.76, 0.8], [0.76, 0.76, 4.16, 0.8], [0.8, 0.8, 0.8, 4]]
    assert np.allclose(slides_factor(0).T @ slides_factor(0), printed)
    assert np.argwhere(np.tril(slides_factor(0.1) == 0)).tolist() == [[1, 0]]
    assert np.count_nonzero(slides_factor(0.16)) == 4


def test_sparse_cholesky_collapses_only_with_few_rows():
    few, many = rival_paths(60, 30), rival_paths(30, 300)
    assert few[few["collapses"]]["method"].tolist() == ["sparse-cholesky"]
    assert not many["collapses"].any() and many["true"].max() == 1


def test_the_divergence_of_the_empty_graph():
    truth, rows = sparse_model(30, 300)
    ratio = np.linalg.inv(truth.T @ truth) / rows.var(axis=0)
    expected = (np.trace(ratio) - 30 - np.linalg.slogdet(ratio)[1]) / 2
    assert rival_paths(30, 300)["divergence"][0] == pytest.approx(expected)


def test_accuracy_is_measured_for_every_method_and_count():
    table = accuracy_by_domains("model1", 3, 2, runner=Runner(1)).pivot_table("f1", "domains", "method")
    assert table.shape == (len(DOMAIN_COUNTS), len(VOTERS))
    assert table.loc[20, "pic"] == 1 > table.loc[2].min()


def test_both_timed_runs_give_one_answer():
    table = timings([20, 40], 2, "path")
    assert table["variables"].tolist() == [20, 40] and table["same"].all()


@pytest.mark.parametrize(
    ("shape", "by_pc"), [("chain", "undirected"), ("fork", "undirected"), ("collider", "directed")]
)
def test_independence_finds_only_the_collider_and_changes_find_all(shape, by_pc):
    drawn = triple(shape, 0.9, 500, changing=True)
    alone, given = (abs(np.corrcoef(rows.T)[0, 1]) for rows in (drawn.as_recorded, drawn.given_y))
    assert (alone < 0.15 < given) if shape == "collider" else (given < 0.15 < alone)
    assert drawn.learned["pc"]["kind"].tolist() == [by_pc] * 2
    assert compare(drawn.learned["pic"], list(TRIPLES[shape])).shd == 0


@pytest.mark.parametrize(
    ("flaw", "replicated", "default"),
    [
        ("none", {"forward"}, {"forward", "neither"}),
        ("chance", {"neither"}, {"neither"}),
        ("hidden", {"backward"}, {"backward", "neither"}),
        ("noisy", {"backward"}, {"backward", "neither"}),
        ("binary", {"backward"}, {"forward", "neither"}),
    ],
)
def test_replication_catches_luck_and_no_bias(flaw, replicated, default):
    votes = judgements(Flawed(flaw), range(3), Runner(1))
    assert votes["LiNGAM, replicated"].mode()[0] in replicated and set(votes["PIC, the default"]) <= default
