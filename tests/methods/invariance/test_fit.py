"""IB, MC, HSIC and the baselines, from data to graph."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from dagscope.base.errors import InputError
from dagscope.base.parallel import Runner
from dagscope.data.dataset import Dataset
from dagscope.data.simulation import draw_rows, simulate
from dagscope.graph.knowledge import Knowledge
from dagscope.inference.comparison import compare
from dagscope.methods.fitting import fit
from dagscope.methods.invariance import greedy
from dagscope.methods.settings import Settings

FROM_CHANGES = ["ib", "mc", "hsic"]
BASELINES = ["pc", "ges", "lingam"]
VARIANTS = [
    *(Settings(method) for method in FROM_CHANGES + BASELINES),
    *(Settings(method, peel="sources", edge_rule="threshold") for method in FROM_CHANGES),
    *(Settings(method, search="exhaustive", edge_rule="threshold", vote="60") for method in FROM_CHANGES),
    Settings("ib", boundaries="second", start="pc"),
    Settings("mc", start="ges"),
]


def label(settings):
    return "-".join([settings.method, *map(str, settings.changed_options().values())])


def learn(dataset, settings, lam=0.1):
    return fit(dataset, settings).at(None if settings.method in BASELINES else lam)


def edges_of(result):
    """Arrows as tuples, and undirected edges as sets."""
    rows = result.edges[["source", "target", "directed"]].to_numpy()
    return {
        (source, target) if directed else frozenset((source, target)) for source, target, directed in rows
    }


def system(edges, width, domains=10, varying=(), rows=600, seed=0):
    """Variables A, B, ... with weight 0.8 on ``edges``; the noise of those in ``varying`` changes."""
    rng, names = np.random.default_rng(seed), tuple("ABCDEF"[:width])
    weights, variances = np.zeros((domains, width, width)), np.ones((domains, width))
    for source, target in edges:
        weights[:, names.index(source), names.index(target)] = 0.8
    for name in varying:
        variances[:, names.index(name)] = rng.uniform(0.5, 4, domains)
    return Dataset(names, tuple(map(str, range(domains))), tuple(draw_rows(weights, variances, rows, rng)))


@pytest.mark.parametrize("settings", VARIANTS, ids=label)
@pytest.mark.parametrize("domains", [2, 7])
def test_columns_domains_units_and_means_change_nothing(settings, domains):
    rng = np.random.default_rng(domains)
    dataset = simulate("model2", variables=5, domains=domains, rows=400, density=0.5, seed=domains).dataset
    dataset = replace(dataset, blocks=tuple(block[40 * e :] for e, block in enumerate(dataset.blocks)))
    units = dict(zip(dataset.variables, 10 ** rng.uniform(-4, 4, 5) * rng.choice([-1, 1], 5), strict=True))
    blocks = tuple((block + rng.normal(0, 30, 5)) * list(units.values()) for block in dataset.blocks)
    other = replace(dataset, blocks=blocks).select(
        variables=rng.permutation(dataset.variables).tolist(), domains=dataset.domains[::-1]
    )
    # Names must not matter either: an array's columns are named by position.
    renamed = dict(zip(dataset.variables, other.variables, strict=True))
    first = learn(dataset, settings)
    second = learn(replace(other, variables=dataset.variables), settings)
    assert [renamed[name] for name in second.order] == first.order
    edges = second.edges.replace({"source": renamed, "target": renamed})
    assert edges_of(replace(second, edges=edges)) == edges_of(first) != set()
    weights = edges["weight"] * edges["source"].map(units) / edges["target"].map(units)
    np.testing.assert_allclose(weights, first.edges["weight"], rtol=1e-5)


def test_mc_recovers_sparse_graphs():
    scores = []
    for seed in range(20):
        simulation = simulate("model2", variables=8, domains=10, seed=seed)
        scores.append(
            compare(learn(simulation.dataset, Settings("mc"), None).edges, simulation.truth).directions.f1
        )
    assert np.mean(scores) >= 0.75


@pytest.mark.parametrize("method", FROM_CHANGES)
@pytest.mark.parametrize("edge_rule", ["cscs", "threshold"])
@pytest.mark.parametrize("case", ["one", "copies", "alike", "autocorrelated"])
def test_without_changes_there_are_no_arrows(method, edge_rule, case):
    dataset = system(["AB", "BC"], 3, domains=1 if case == "one" else 8)
    if case == "copies":
        dataset = replace(dataset, blocks=dataset.blocks[:1] * 8)
    if case == "autocorrelated":
        dataset = replace(dataset, blocks=tuple(lfilter([1], [1, -0.95], b, axis=0) for b in dataset.blocks))
    result = learn(dataset, Settings(method, edge_rule=edge_rule))
    assert len(result.edges) >= 2 and not result.edges["directed"].any()
    assert "cannot tell direction" in result.notes[0]


@pytest.mark.parametrize("method", FROM_CHANGES)
def test_a_part_of_the_graph_that_never_changes_gets_no_arrow(method):
    result = learn(system(["AB", "CD"], 4, domains=30, varying="A"), Settings(method), 0.3)
    assert {frozenset(edge) for edge in edges_of(result)} == {frozenset("AB"), frozenset("CD")}
    assert frozenset("CD") in edges_of(result) and frozenset("AB") not in edges_of(result)


@pytest.mark.parametrize("method", FROM_CHANGES)
def test_a_tie_is_not_an_arrow(method):
    """Scaled to unit variance in each domain, two variables look exactly alike both ways."""
    dataset = system(["AB"], 2, varying="A")
    dataset = replace(dataset, blocks=tuple(block / block.std(axis=0) for block in dataset.blocks))
    assert edges_of(learn(dataset, Settings(method))) == {frozenset("AB")}


def test_hsic_says_that_two_domains_are_too_few():
    result = learn(system(["AB", "BC"], 3, domains=2, varying="ABC"), Settings("hsic"))
    assert not result.edges["directed"].any() and "two domains" in result.notes[0]


@pytest.mark.parametrize("vote", ["80", "60"])
def test_the_threshold_rule_is_the_papers(vote):
    dataset = simulate("model1", variables=5, domains=10, rows=200, density=0.6, seed=4).dataset
    result = fit(dataset, Settings("mc", edge_rule="threshold", vote=vote)).at()
    ordered, expected = dataset.select(variables=result.order), set()
    for k in range(1, 5):
        scaled = [(block - block.mean(axis=0)) / ordered.pooled_deviation for block in ordered.blocks]
        large = [np.abs(np.linalg.lstsq(block[:, :k], block[:, k])[0]) > 0.1 for block in scaled]
        expected |= {
            (result.order[j], result.order[k]) for j in range(k) if 10 * np.sum(large, 0)[j] > int(vote)
        }
    assert set(zip(result.edges["source"], result.edges["target"], strict=True)) == expected != set()


@pytest.mark.parametrize("edge_rule", ["cscs", "threshold"])
def test_another_lambda_does_not_search_again(monkeypatch, edge_rule):
    fitted = fit(simulate("drift", variables=6, seed=1).dataset, Settings("mc", edge_rule=edge_rule))
    monkeypatch.delattr(greedy, "minimise_changes")
    first = fitted.at(0.05)
    fitted.prepare()
    assert len(fitted.at(fitted.lambdas[0]).edges) < len(first.edges)
    assert edges_of(fitted.at(0.05)) == edges_of(first)
    assert fitted.default_lambda in fitted.lambdas and fitted.nbytes > 0


@pytest.mark.parametrize("method", ["pc", "ges"])
@pytest.mark.parametrize("domains", [1, 6])
def test_pc_and_ges_find_the_essential_graph(method, domains):
    result = learn(system(["AB", "BD", "CD", "DE"], 5, domains, rows=2000), Settings(method))
    assert edges_of(result) == {frozenset("AB"), ("B", "D"), ("C", "D"), ("D", "E")}
    np.testing.assert_allclose(result.edges.loc[result.edges["directed"], "weight"], 0.8, atol=0.06)


@pytest.mark.parametrize("method", ["pc", "ges"])
def test_an_edge_whose_sign_varies_is_found(method):
    block = system(["AB"], 3, domains=1).blocks[0]
    dataset = Dataset(tuple("ABC"), ("plus", "minus"), (block, block * [1, -1, 1]))
    assert edges_of(learn(dataset, Settings(method))) == {frozenset("AB")}


@pytest.mark.parametrize("seed", range(3))
def test_on_one_domain_pc_and_ges_are_causal_learns_own(seed):
    from causallearn.search.ConstraintBased.PC import pc
    from causallearn.search.ScoreBased.GES import ges

    dataset = simulate("noise", variables=6, domains=1, rows=500, seed=seed).dataset
    rows, names = dataset.blocks[0], dataset.variables
    for method, ends in [("pc", pc(rows, show_progress=False).G.graph), ("ges", ges(rows)["G"].graph)]:
        found = {frozenset(edge) for edge in edges_of(learn(dataset, Settings(method)))}
        assert found == {frozenset((names[i], names[j])) for i, j in np.argwhere(ends)}


def test_lingam_directs_a_non_gaussian_chain():
    rows = np.random.default_rng(0).uniform(size=(3000, 3)) @ np.triu(np.ones((3, 3)))
    result = learn(Dataset(("C", "B", "A"), ("all",), (rows[:, ::-1],)), Settings("lingam"))
    assert edges_of(result) == {("A", "B"), ("B", "C")}


@pytest.mark.parametrize("start", ["pc", "ges"])
def test_a_start_leaves_only_the_chain_components_to_the_changes(start):
    edges = ["AB", "BD", "CD", "DE", "DF", "EF"]
    result = learn(
        system(edges, 6, varying="ABCDEF", seed=1), Settings("mc", start=start, search="exhaustive")
    )
    assert edges_of(result) == set(map(tuple, edges))
    alone = learn(system(edges, 6, domains=1, rows=3000), Settings("mc", start=start), 0.01)
    assert {edge for edge in edges_of(alone) if isinstance(edge, frozenset)} == {
        frozenset("AB"),
        frozenset("EF"),
    }


TAKERS = [settings for settings in VARIANTS if "ges" not in (settings.method, settings.start)]


@pytest.mark.parametrize("settings", TAKERS, ids=label)
def test_random_knowledge_is_obeyed(settings):
    for seed in range(4):
        dataset = simulate("model2", variables=6, domains=5, rows=200, density=0.6, seed=seed).dataset
        a, b, c, d, e, f = np.random.default_rng(seed).permutation(dataset.variables).tolist()
        knowledge = Knowledge([[a, b], [c]], [0], [(d, e), (a, f), (f, a)], [(c, d), (f, b)])
        result = learn(dataset, replace(settings, knowledge=knowledge))
        assert edges_of(result) >= set(knowledge.required)
        banned = {*knowledge.forbidden, (a, b), (b, a), (c, a), (c, b)}
        assert not banned & set(result.to_networkx().edges)
        place = result.order.index
        assert max(place(a), place(b)) < place(c)
        assert (result.edges["source"].map(place) < result.edges["target"].map(place)).all()


@pytest.mark.parametrize("method", [*FROM_CHANGES, "pc", "lingam"])
@pytest.mark.parametrize("banned", ["AB", "BA"])
def test_forbidding_one_direction_turns_the_edge_round(method, banned):
    settings = Settings(method, knowledge=Knowledge(forbidden=[tuple(banned)]))
    assert edges_of(learn(system(["AB"], 2, varying="A"), settings)) == {tuple(banned[::-1])}


@pytest.mark.parametrize("settings", [Settings("ges"), Settings("ib", start="ges")], ids=label)
def test_ges_refuses_knowledge(settings):
    with pytest.raises(InputError, match="GES cannot use background knowledge"):
        fit(system(["AB"], 2), replace(settings, knowledge=Knowledge(forbidden=[("A", "B")])))


@pytest.mark.parametrize("method", FROM_CHANGES + BASELINES)
def test_bad_data_is_named(method):
    dataset = system(["AB"], 3)
    for spoilt, message in [
        (lambda block: block * [1, 1, 0], "“C” is constant"),
        (lambda block: block @ [[1, 0, 1], [0, 1, 1], [0, 0, 0]], "“C” is a sum"),
        (lambda block: block[:3], "too few rows"),
    ]:
        with pytest.raises(InputError, match=message):
            fit(replace(dataset, blocks=(spoilt(dataset.blocks[0]), *dataset.blocks[1:])), Settings(method))


@pytest.mark.parametrize(
    ("settings", "variables", "domains", "message"),
    [
        (Settings("ib", search="exhaustive"), 9, 2, "up to 8 variables"),
        (Settings("hsic", search="exhaustive"), 8, 300, "up to 220 domains"),
        (Settings("pc"), 201, 1, "up to 200 variables"),
        (Settings("mc"), 2, 3001, "up to 3,000"),
    ],
)
def test_limits_are_refused_before_the_data_is_read(settings, variables, domains, message):
    dataset = Dataset(
        tuple(map(str, range(variables))),
        tuple(map(str, range(domains))),
        (np.zeros((1, variables)),) * domains,
    )
    with pytest.raises(InputError, match=message):
        fit(dataset, settings)


@pytest.mark.parametrize("settings", VARIANTS, ids=label)
def test_searches_report_progress_and_can_be_cancelled(settings):
    def cancel(share, activity):
        assert 0 <= share <= 1 and activity
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(system(["AB", "BC"], 3, varying="A"), settings, Runner(progress=cancel))
