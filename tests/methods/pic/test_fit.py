"""PIC as its users meet it."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from dagscope.base.errors import InputError
from dagscope.base.parallel import Runner
from dagscope.data.dataset import Dataset
from dagscope.data.simulation import simulate
from dagscope.graph.knowledge import Knowledge
from dagscope.inference.comparison import compare
from dagscope.methods.pic.fit import PicFit
from dagscope.methods.settings import Settings

PIC = Settings("pic")


def dataset_of(blocks):
    names = tuple("abcdefghijklmnopqrstuvwxyz"[: blocks[0].shape[1]])
    return Dataset(names, tuple(f"d{e}" for e in range(len(blocks))), tuple(blocks))


def learn(data, **knowledge):
    dataset = data if isinstance(data, Dataset) else dataset_of(list(data))
    return PicFit(dataset, Settings("pic", knowledge=Knowledge(**knowledge))).at()


def arrows(result):
    edges = result.edges[result.edges["directed"]]
    return {(edge.source, edge.target): edge.evidence for edge in edges.itertuples()}


def chain(noise, weight=0.8):
    """a → b → c and so on, from noise of shape (domains, rows, variables)."""
    x = noise.copy()
    for j in range(1, x.shape[2]):
        x[..., j] += weight * x[..., j - 1]
    return x


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def mean_f1(change=lambda blocks, rng: blocks, model="drift", graphs=10, **shape):
    scores = []
    for seed in range(graphs):
        drawn = simulate(model, seed=seed, **shape)
        blocks = change(drawn.dataset.blocks, np.random.default_rng(seed))
        edges = learn(replace(drawn.dataset, blocks=tuple(blocks))).edges
        scores.append(compare(edges, drawn.truth).directions.f1)
    return np.mean(scores)


@pytest.mark.parametrize(
    ("model", "least"), [("model1", 0.97), ("model2", 0.95), ("noise", 0.95), ("drift", 0.88)]
)
def test_accuracy_on_the_simulation_models(model, least):
    assert mean_f1(model=model, variables=10, graphs=20) >= least


def test_accuracy_with_two_domains_or_many_variables():
    assert mean_f1(model="model1", domains=2, graphs=20) >= 0.75
    assert mean_f1(variables=70, density=0.05, rows=400, graphs=1) >= 0.9


def test_unequal_domains_and_fewer_rows_than_variables():
    def uneven(blocks, rng):
        return [block[: rng.choice([15, 60, 1000])] for block in blocks]

    assert mean_f1(uneven, "model1") >= 0.95
    assert mean_f1(model="model1", variables=25, density=0.08, domains=30, rows=14, graphs=3) >= 0.95


@pytest.mark.parametrize(("name", "least"), [("netsim1", 0.95), ("netsim2", 0.95), ("light_tunnel", 0.69)])
def test_accuracy_on_published_data(real_data, name, least):
    table = pd.read_csv(real_data / "tables" / f"{name}.csv.gz")
    blocks = [group.to_numpy(float) for _, group in table.groupby(table.pop("domain"))]
    result = learn(Dataset(tuple(table), tuple(map(str, range(len(blocks)))), tuple(blocks)))
    assert (
        compare(result.edges, pd.read_csv(real_data / "tables" / f"{name}.truth.csv")).directions.f1 >= least
    )


def test_each_kind_of_evidence_is_named():
    rng, noise = np.random.default_rng(0), normal(12, 1000, 2)
    shifted = noise.copy()
    shifted[0, :, 0] += 5
    shifted[1, :, 1] += 5
    assert arrows(learn(chain(noise, rng.uniform(0.3, 2, (12, 1))))) == {("a", "b"): "changing weights"}
    assert arrows(learn(chain(noise * rng.uniform(1, 3, (12, 1, 2))))) == {("a", "b"): "changing noise"}
    assert arrows(learn(chain(shifted))) == {("a", "b"): "shifting means"}
    assert arrows(learn(chain(rng.random((1, 2000, 2))))) == {("a", "b"): "shape of the residuals"}
    collider = normal(3, 1000, 3) @ [[1, 0, 1], [0, 1, 1], [0, 0, 1]]
    assert arrows(learn(collider)) == dict.fromkeys([("a", "c"), ("b", "c")], "the graph around it")


def test_a_chain_in_identical_domains_is_undirected_and_has_the_datas_weights():
    result = learn(chain(normal(5, 2000, 7)) * 10.0 ** np.arange(7))
    edges = result.edges
    assert len(edges) == 6
    assert not edges["directed"].any()
    assert (edges["evidence"] == "").all()
    assert all(result.order.index(e.source) < result.order.index(e.target) for e in edges.itertuples())
    tiered = learn(result.dataset, tiers=list("abcdefg"))
    assert tiered.edges["weight"].to_numpy() == pytest.approx(8, rel=0.05)


def test_little_is_found_in_noise():
    pairs = [learn(chain(normal(10, 200, 2, seed=seed))).edges for seed in range(100)]
    assert pd.concat(pairs)["directed"].mean() <= 0.05
    for domains in (1, 10):
        series = lfilter([1], [1, -0.95], normal(domains, 400, 20), axis=1)
        assert len(learn(series).edges) <= 0.05 * 190


def test_order_of_columns_domains_and_rows_units_and_names_change_nothing():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        blocks = [b + 0.05 * b**2 for b in simulate("drift", rows=300, density=0.5, seed=seed).dataset.blocks]
        columns, units = rng.permutation(8), 10 ** rng.uniform(-6, 6, 8)
        changed = [((b[np.argsort(b[:, 0])] + 100) * units)[:, columns] for b in blocks[::-1]]
        one, other = learn(blocks).edges, learn(changed).edges
        names = {"abcdefgh"[new]: "abcdefgh"[old] for new, old in enumerate(columns)}
        other[["source", "target"]] = other[["source", "target"]].replace(names)
        pd.testing.assert_frame_equal(one.drop(columns="weight"), other.drop(columns="weight"), atol=1e-4)


def test_a_lambda_gives_one_graph_whatever_came_before_and_in_any_thread():
    dataset = simulate("drift", variables=12, rows=200, density=0.5).dataset
    first, shared = PicFit(dataset, PIC), PicFit(dataset, PIC)
    lambdas = list(first.lambdas)
    assert first.default_lambda in lambdas
    assert lambdas == sorted(lambdas, reverse=True)
    curves = [first.edges_at(lam) for lam in lambdas]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(shared.at, lambdas[::-1] * 2))[::-1]
    for lam, curve, result in zip(lambdas, curves, results, strict=False):
        pd.testing.assert_frame_equal(result.edges, first.at(lam).edges)
        pd.testing.assert_frame_equal(result.edges[["source", "target"]], curve[["source", "target"]])
    drawn = [set(arrows(result)) for result in results]
    assert all(edge[::-1] not in other for one in drawn for edge in one for other in drawn)
    assert len(curves[0]) < len(curves[10]) < len(curves[-1])
    first.at().edges.pop("margin")
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(first)).at().edges, shared.at().edges)
    assert first.nbytes > dataset.nbytes


def test_a_large_lambda_does_not_turn_arrows_the_wrong_way():
    right = wrong = 0
    for seed in range(15):
        drawn = simulate("drift", variables=10, seed=seed)
        true, found = (
            set(drawn.truth.itertuples(index=False, name=None)),
            arrows(PicFit(drawn.dataset, PIC).at(0.2)),
        )
        right += sum(edge in true for edge in found)
        wrong += sum(edge[::-1] in true for edge in found)
    assert wrong <= 0.04 * right > 0


def test_progress_rises_and_can_cancel():
    dataset, shares = simulate("drift", variables=20).dataset, []
    found = PicFit(dataset, PIC, Runner(progress=lambda share, _: shares.append(share)))
    assert len(shares) > 10
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1

    def cancel(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        found.at(0.1, Runner(progress=cancel))
    pd.testing.assert_frame_equal(found.at(0.1).edges, PicFit(dataset, PIC).at(0.1).edges)


def test_knowledge_directs_an_edge_and_those_that_follow_from_it():
    result = learn(chain(normal(3, 1000, 3)), forbidden=[("b", "a")])
    assert arrows(result) == {("a", "b"): "background knowledge", ("b", "c"): "the graph around it"}
    assert result.edges.set_index("source")["margin"]["a"] == np.inf


@pytest.mark.parametrize("seed", range(10))
def test_knowledge_always_holds_even_against_the_data(seed):
    dataset = simulate("model2", rows=200, density=0.5, seed=seed).dataset
    a, b, c, d, e, f, g, h = np.random.default_rng(seed).permutation(dataset.variables)
    required = [(a, g), (g, e), (h, b)]
    knowledge = Knowledge([[a, b], [c, d], [e, f]], [1], [(a, c), (f, e), (h, g)], required)
    found, allowed = (
        PicFit(dataset, Settings("pic", knowledge=knowledge)),
        knowledge.allowed_mask(dataset.variables),
    )
    for result in found.at(), found.at(0.8):
        assert all(arrows(result)[edge] == "background knowledge" for edge in required)
        for edge in result.edges.itertuples():
            i, j = dataset.variables.index(edge.source), dataset.variables.index(edge.target)
            assert allowed[i, j]
            assert edge.directed or allowed[j, i]


@pytest.mark.parametrize(
    ("record", "note"),
    [
        (lambda x, rng: (x - x.mean(axis=0)) / x.std(axis=0), "standardised"),
        (lambda x, rng: x * rng.lognormal(0, 0.5, 4), "own gain"),
        (lambda x, rng: x + 20 * rng.normal() + rng.normal(size=4), "shift together"),
        (lambda x, rng: x * rng.lognormal(0, 0.5), ""),
        (lambda x, rng: x - x.mean(axis=0), ""),
    ],
)
def test_how_identical_domains_were_recorded_gives_no_arrows(record, note):
    results = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        results.append(learn([record(x, rng) for x in chain(normal(24, 400, 4, seed=seed))]))
    assert pd.concat(result.edges for result in results)["directed"].mean() <= 0.1
    assert note in " ".join(results[0].notes)


@pytest.mark.parametrize("power", [0, 1])
def test_an_effect_that_was_centred_or_standardised_alone_does_not_pass_for_the_cause(power):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        x = chain(normal(12, 500, 2, seed=seed) * rng.uniform(1, 3, (12, 1, 2)) + normal(12, 1, 2, seed=9))
        effect = x[..., 1]
        x[..., 1] = (effect - effect.mean(axis=1, keepdims=True)) / effect.std(axis=1, keepdims=True) ** power
        assert ("b", "a") not in arrows(learn(x))


def test_the_same_stimulus_in_every_domain_is_a_cause():
    noise = normal(9, 200, 2) + normal(9, 1, 2, seed=1)
    noise[..., 0] = noise[0, :, 0] - noise[0, :, 0].mean()
    assert arrows(learn(chain(noise))) == {("a", "b"): "shifting means"}


def test_spikes_in_all_variables_are_left_out_but_rare_causes_are_not():
    def spiked(blocks, rng):
        return [b + (rng.random((len(b), 1)) < 0.01) * rng.normal(0, 6, b.shape) for b in blocks]

    assert mean_f1(spiked) >= mean_f1() - 0.05
    noise = normal(4, 1000, 3)
    noise[..., 0] = 10 * (noise[..., 0] > 2.3) + 0.1 * normal(4, 1000, seed=1)
    result = learn(chain(noise))
    assert set(arrows(result)) == {("a", "b"), ("b", "c")}
    assert not result.notes


def test_notes_tell_of_one_domain_a_time_series_stray_domains_and_the_limit_on_causes():
    blocks = list(chain(normal(3, 500, 6)))
    assert "one domain" in learn(blocks[:1]).notes[0]
    assert "time series" in learn(lfilter([1], [1, -0.8], blocks, axis=1)).notes[0]
    result = learn([*blocks, blocks[0][:1], blocks[0][:7]])
    assert result.notes == ("PIC left out “d3” and “d4”: too few rows.",)
    assert len(result.edges) == 5
    crowded = normal(100, 6, 6)
    crowded[..., 5] += crowded[..., :5].sum(axis=2)
    assert "3 causes at most" in learn(crowded, tiers=[list("abcde"), "f"]).notes[-1]


@pytest.mark.parametrize("rows", [7, 100])
@pytest.mark.parametrize(
    ("column", "message"),
    [
        (lambda x: 0 * x[:, 0], "“i” is constant"),
        (lambda x: -2 * x[:, 1], "“i” is a copy or multiple of “b”"),
        (lambda x: x[:, 0] + x[:, 2], "“i” is a sum or weighted sum of “a” and “c”"),
    ],
)
def test_a_column_that_says_nothing_new_is_refused(rows, column, message):
    with pytest.raises(InputError, match=message):
        learn([np.column_stack([x, column(x)]) for x in normal(4, rows, 8)])


def test_other_refusals():
    with pytest.raises(InputError, match=r"needs 6 rows.* pool all rows"):
        learn(normal(9, 5, 2))
    with pytest.raises(InputError, match="too wide"):
        learn(Dataset(tuple(map(str, range(1001))), ("all",), (normal(10, 1001),)))
    with pytest.raises(InputError, match="cycle"):
        learn(normal(2, 50, 2), required=[("a", "b"), ("b", "a")])
    with pytest.raises(InputError, match="requires 4 causes of “e”"):
        learn(normal(9, 6, 5), required=[(cause, "e") for cause in "abcd"])
    for lam in -1, np.nan:
        with pytest.raises(InputError, match="λ must be"):
            PicFit(dataset_of(list(normal(2, 50, 2))), PIC).at(lam)
