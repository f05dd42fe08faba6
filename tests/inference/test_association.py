from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.multitest import multipletests

from dagscope import Dataset, InputError, Result, associate
from dagscope.data.simulation import draw_rows
from dagscope.graph.edges import edge_table
from dagscope.inference.contrast import between_groups

PEOPLE, WIDTH = 36, 9


@pytest.fixture(scope="module")
def result():
    """A chain, in people who differ and have two runs. Patients differ in v0 → v1, and tasks in v1 → v2."""
    rng = np.random.default_rng(0)
    people = pd.DataFrame(
        {
            "person": [f"p{number}" for number in range(PEOPLE)],
            "group": ["patient", "control"] * (PEOPLE // 2),
            "age": rng.uniform(20, 60, PEOPLE),
            "sex": rng.choice(["F", "M"], PEOPLE),
            "site": rng.choice([1.0, 2.0, 3.0], PEOPLE),
        }
    )
    facts = people.loc[people.index.repeat(2)].assign(
        task=["rest", "memory"] * PEOPLE, mean_fd=rng.uniform(0.05, 0.3, 2 * PEOPLE)
    )
    facts.index = pd.Index(facts["person"] + " " + facts["task"]).rename(None)
    chain = np.arange(WIDTH - 1)
    weights = np.zeros((len(facts), WIDTH, WIDTH))
    weights[:, chain, chain + 1] = rng.normal(0.5, 0.15, (PEOPLE, WIDTH - 1)).repeat(2, axis=0)
    weights[:, 0, 1] += 0.3 * (facts["group"] == "patient")
    weights[:, 1, 2] += 0.1 * (facts["task"] == "memory")
    blocks = draw_rows(weights, np.ones((len(facts), WIDTH)), 200, rng)
    names = tuple(f"v{number}" for number in range(WIDTH))
    dataset = Dataset(names, tuple(facts.index), tuple(blocks), domain_facts=facts)
    return Result(
        dataset, "pic", 0.01, list(names), edge_table(dataset, chain, chain + 1, [0.5] * len(chain))
    )


def with_facts(result, **columns):
    facts = result.dataset.domain_facts.assign(**columns)
    changed = replace(result, dataset=replace(result.dataset, domain_facts=facts))
    vars(changed)["parameters"] = result.parameters
    return changed


def scans_by_edge(result):
    weights = result.parameters.weights.join(result.dataset.domain_facts, on="domain")
    return [weights[weights["source"] == source] for source in result.edges["source"]]


def by_person(scans):
    return (
        scans.groupby(["person", "group", "sex", "site"])[["weight", "age", "mean_fd"]].mean().reset_index()
    )


def assert_equal(table, fits, term):
    for column, theirs in {"estimate": "params", "standard_error": "bse", "p_value": "pvalues"}.items():
        np.testing.assert_allclose(table[column], [getattr(fit, theirs)[term] for fit in fits], rtol=1e-8)
    np.testing.assert_allclose(table["q_value"], multipletests(table["p_value"], method="fdr_bh")[1])


@pytest.mark.parametrize(
    ("test", "adjust", "formula", "term"),
    [
        ("group", [], "group", "group[T.patient]"),
        (
            "group",
            ["age", "sex", "mean_fd", "site"],
            "group + age + sex + mean_fd + C(site)",
            "group[T.patient]",
        ),
        ("age", "group", "age + group", "age"),
    ],
)
def test_groups_and_scores_equal_statsmodels(result, test, adjust, formula, term):
    fits = [smf.ols(f"weight ~ {formula}", by_person(scans)).fit() for scans in scans_by_edge(result)]
    assert_equal(associate(result, test, adjust), fits, term)


def test_paired_conditions_equal_statsmodels_with_a_level_for_each_person(result):
    formula = "weight ~ C(task, Treatment('rest')) + mean_fd + person"
    fits = [smf.ols(formula, scans).fit() for scans in scans_by_edge(result)]
    table = associate(result, "task", ["age", "mean_fd"])
    assert_equal(table, fits, "C(task, Treatment('rest'))[T.memory]")
    assert table.set_index("source")["q_value"]["v1"] < 0.001
    assert "No adjustment for “age”" in table.attrs["notes"][0]


def test_conditions_stay_paired_when_most_people_came_only_once(result):
    facts = result.dataset.domain_facts
    number = np.arange(PEOPLE).repeat(2)
    # Ten did both tasks, three only the memory task, and the others only rested.
    came = (number < 10) | (facts["task"] == np.where(number < 13, "memory", "rest"))
    table = associate(with_facts(result, task=facts["task"].where(came)), "task")
    own = scans_by_edge(result)[0]["weight"].to_numpy()[:20]
    assert table["p_value"][0] == pytest.approx(stats.ttest_rel(own[1::2], own[::2]).pvalue)
    converted = facts["group"].mask((number == 0) & (facts["task"] == "rest"), "control")
    assert associate(with_facts(result, group=converted), "group")["people"][0] == PEOPLE - 1


def test_three_groups_get_an_f_test_and_two_of_them_a_t_test(result):
    people = by_person(scans_by_edge(result)[0])
    full, reduced = (smf.ols(f"weight ~ age{site}", people).fit() for site in (" + C(site)", ""))
    assert associate(result, "site", "age")["p_value"][0] == pytest.approx(full.compare_f_test(reduced)[1])
    pair = stats.ttest_ind(*(people.query("site == @site")["weight"] for site in (3, 1)))
    chosen = associate(result, "site", groups=(3, 1)).iloc[0]
    assert chosen.estimate / chosen.standard_error == pytest.approx(pair.statistic)
    assert chosen.contrast == "3 − 1"


def test_the_planted_difference_is_found(result):
    found = associate(result, "group", ["age", "mean_fd"]).query("q_value < 0.05")
    assert found[["source", "contrast", "people"]].to_numpy().tolist() == [
        ["v0", "patient − control", PEOPLE]
    ]
    assert found["estimate"].item() > 0


def test_labels_permuted_by_person_rarely_find_anything(result):
    rng, domains, finds = np.random.default_rng(1), np.array(result.dataset.domains), 0
    for _ in range(500):
        first = rng.permutation(np.arange(PEOPLE) % 2 == 0).repeat(2)
        table = associate(with_facts(result, label=first), "label")
        finds += (table["q_value"] < 0.05).any()
    assert finds <= 0.07 * 500
    view = between_groups(result, list(domains[first]), list(domains[~first]))
    np.testing.assert_allclose(view.set_index("source").p_value[table["source"]], table["p_value"])


def test_people_without_a_value_are_named_and_left_out(result):
    age = result.dataset.domain_facts["age"].mask(result.dataset.domain_facts["person"] == "p3")
    gappy = with_facts(result, age=age)
    table = associate(gappy, "group", "age")
    fits = [smf.ols("weight ~ group + age", by_person(scans)).fit() for scans in scans_by_edge(gappy)]
    assert_equal(table, fits, "group[T.patient]")
    assert table.attrs["notes"] == ("Left out, with no value of “age”: “p3”.",)


def test_a_scan_too_short_to_fit_costs_only_its_person(result):
    kept = [np.arange(200) < (2 if domain == 0 else 200) for domain in range(2 * PEOPLE)]
    table = associate(replace(result, dataset=result.dataset.keep_rows(kept)), "group")
    assert (table["people"] == PEOPLE - 1).all() and table["p_value"].notna().all()


@pytest.mark.parametrize(
    ("test", "adjust", "message"),
    [
        ("grup", [], "no column “grup”. It has .*“group”"),
        ("group", ["age", "ill"], "“ill” repeats “group”"),
        ("group", ["group"], "“group” is what is tested"),
        ("lone", [], "“yes” of “lone” has only “p0”"),
        ("same", [], "needs two groups"),
        ("group", ["typed"], "“typed” holds numbers, but also “89\\+”"),
        ("age", ["person"], "Too few people"),
    ],
)
def test_a_test_that_cannot_be_made_says_why(result, test, adjust, message):
    facts = result.dataset.domain_facts
    first = facts["person"] == "p0"
    odd = with_facts(
        result,
        ill=1.0 * (facts["group"] == "patient"),
        lone=np.where(first, "yes", "no"),
        same="x",
        typed=facts["age"].astype(str).mask(first, "89+"),
    )
    with pytest.raises(InputError, match=message):
        associate(odd, test, adjust)


def test_without_participants_the_message_asks_for_them(result):
    with pytest.raises(InputError, match="add a participants table"):
        associate(replace(result, dataset=replace(result.dataset, domain_facts=None)), "group")
