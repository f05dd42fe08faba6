"""What holds of every method."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from dagscope import InputError, learn, simulate
from dagscope.data.nouns import Noun, Nouns
from dagscope.methods import METHODS

ONE_SERIES = lfilter([1], [1, -0.5], np.random.default_rng(0).normal(size=(3, 200, 1)), axis=1)


@pytest.mark.parametrize("method", METHODS)
def test_one_variable_is_refused(method):
    with pytest.raises(InputError, match="only one variable"):
        learn(ONE_SERIES, method)


def test_one_variable_and_its_own_past_make_a_graph():
    edges = learn(ONE_SERIES, "pic", lags=1).edges
    assert edges["lag"].tolist() == [1]
    assert edges["weight"].item() == pytest.approx(0.5, abs=0.1)


def test_the_notes_use_the_users_words():
    scans = simulate("drift", variables=15, density=0.1, domains=16, rows=200, hidden_causes=1, seed=3)
    nouns = Nouns(Noun("region", "regions"), domain=Noun("person", "people"))
    notes = " ".join(learn(replace(scans.dataset, nouns=nouns)).notes)
    assert "of the 16 people" in notes and "of many regions" in notes
    assert "domain" not in notes and "variable" not in notes
