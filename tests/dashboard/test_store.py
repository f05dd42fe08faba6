import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from dagscope import InputError, simulate
from dagscope_dashboard import store
from dagscope_dashboard.store import Abandoned, Store


def get(cache, key, compute):
    with cache.waiting_for(key, compute) as job:
        return job.outcome.result(60)


def test_sessions_that_ask_together_share_one_computation():
    cache, calls, everyone_waits = Store(10**6, 10), [], threading.Barrier(9)

    def compute(progress):
        calls.append(everyone_waits.wait(60))
        return "graph"

    def session(_):
        with cache.waiting_for("key", compute) as job:
            everyone_waits.wait(60)
            return job.outcome.result(60)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(session, range(8))) == ["graph"] * 8
    assert len(calls) == 1


def test_the_outcome_unused_for_longest_goes_first():
    cache = Store(max_bytes=25_000, max_entries=100)
    for key in "abc":
        get(cache, key, lambda _: {"nested": [np.zeros(1000)]})
    assert cache.finished("a")
    get(cache, "d", lambda _: np.zeros(1000))
    assert [key for key in "abcd" if cache.finished(key)] == ["a", "c", "d"]
    assert 24_000 <= cache.nbytes <= 25_000


def test_an_outcome_past_the_bound_is_kept_alone():
    cache = Store(max_bytes=1000, max_entries=3)
    get(cache, "small", lambda _: 1)
    get(cache, "huge", lambda _: np.zeros(1000))
    assert cache.finished("huge") and not cache.finished("small")


def test_the_number_of_outcomes_is_bounded():
    cache = Store(max_bytes=10**6, max_entries=3)
    for key in range(10):
        get(cache, key, lambda _: 1)
    assert [key for key in range(10) if cache.finished(key)] == [7, 8, 9]


def test_a_data_set_shared_by_outcomes_counts_once():
    cache, dataset = Store(10**9, 10), simulate().dataset
    for key in range(5):
        get(cache, key, lambda _: (dataset, "graph"))
    assert dataset.nbytes <= cache.nbytes < 1.01 * dataset.nbytes


def test_a_failure_is_raised_and_not_kept():
    def refuse(progress):
        raise InputError("the cluster is down")

    cache = Store(10**6, 10)
    with pytest.raises(InputError, match="cluster"):
        get(cache, "key", refuse)
    assert get(cache, "key", lambda _: "back") == "back"


def test_work_ends_once_its_last_waiter_has_left(monkeypatch):
    monkeypatch.setattr(store, "GRACE_SECONDS", -1)
    cache, steps = Store(10**6, 10), threading.Barrier(2)

    def compute(progress):
        for share in (0.25, 0.5):
            steps.wait(60)
            progress(share, "Working")
            steps.wait(60)

    with cache.waiting_for("key", compute) as job:
        with cache.waiting_for("key", compute):
            pass
        steps.wait(60)
        steps.wait(60)
        assert job.share == 0.25
    steps.wait(60)
    with pytest.raises(Abandoned):
        job.outcome.result(60)
