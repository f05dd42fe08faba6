"""The user's words for their data."""

import numpy as np
import pandas as pd
import pytest

from dagscope.reading import read


def numbers(seed, rows=40):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 3)), columns=["a", "b", "c"])


def words_for(source):
    nouns = read(source).dataset.nouns
    return nouns.variable.many, nouns.domain.many


@pytest.mark.parametrize(
    ("column", "word"),
    [("SubjectID", "subjects"), ("mouse", "mice"), ("condition", "conditions"), ("id", "domains")],
)
def test_domains_are_called_after_their_column(tmp_path, column, word):
    numbers(0, 120).assign(**{column: np.repeat(["x", "y", "z"], 40)}).to_csv(tmp_path / "t.csv", index=False)
    assert words_for(tmp_path / "t.csv") == ("variables", word)


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("sub-0{}_bold.csv", ("regions", "people")),
        ("sub-01_run-{}_bold.csv", ("regions", "scans")),
        ("NYU_{}_rois_cc200.csv", ("regions", "scans")),
        ("sub-0{}_diary.csv", ("variables", "people")),
        ("factory {}.csv", ("variables", "domains")),
    ],
)
def test_the_names_of_files_tell_what_they_hold_without_an_atlas(tmp_path, pattern, words):
    for number in range(1, 4):
        numbers(number).to_csv(tmp_path / pattern.format(number), index=False)
    assert words_for(tmp_path) == words
