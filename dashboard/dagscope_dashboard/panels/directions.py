"""An edge's scatter plots, with the sentence and scores that go with them."""

import pandas as pd
import streamlit as st

from dagscope.graph import Result
from dagscope.inference import Pair, compare_directions, other_causes
from dagscope.methods import FEWEST_ROWS, METHODS
from dagscope_dashboard import cache, state, text
from dagscope_dashboard.figures.directions import both_directions, explanation
from dagscope_dashboard.panels.chart import chart

_MEANINGS = {
    "ib": "Gap between the two diamonds; smaller wins",
    "mc": "Pairs of points needing fewest changes; larger wins",
    "hsic": "Dependence over all the points; smaller wins",
}


def pair_of(result: Result, source: str, target: str, adjusted: bool = True) -> Pair:
    """The edge read both ways; if ``adjusted``, with the other causes of both ends held fixed."""
    dataset = result.held_fixed if adjusted else result.dataset
    # One stub of a domain must not take the others' plots away.
    long = [name for name, size in zip(dataset.domains, dataset.sizes, strict=True) if size >= FEWEST_ROWS]
    if 1 < len(long) < len(dataset.domains):
        dataset = dataset.select(domains=long)
    # Short domains can spare rows for the strongest causes only.
    given = other_causes(result.edges, source, target)[: dataset.sizes.min() // 3] if adjusted else []
    key = ("pair", dataset.fingerprint, source, target, tuple(given))
    return cache.cached(key, lambda _: compare_directions(dataset, source, target, given), "Reading the edge")


def show_plots(pair: Pair, key: str) -> None:
    st.info(text.markdown(explanation(pair, state.nouns().domain)), icon=":material/lightbulb:")
    chart(both_directions(pair, height=460), key)


def show_scores(pair: Pair) -> None:
    cause, effect = map(text.shortened, (pair.forward.cause, pair.forward.effect))
    verdicts = {"forward": f"{cause} → {effect}", "backward": f"{effect} → {cause}", "neither": "Neither"}
    table = pd.DataFrame(
        {
            "Method": [METHODS[method].label for method in pair.scores.index],
            f"Left: {verdicts['forward']}": list(map(_number, pair.scores["forward"])),
            f"Right: {verdicts['backward']}": list(map(_number, pair.scores["backward"])),
            "Favours": [verdicts[side] for side in pair.scores["favours"]],
            "What it measures": [_MEANINGS[method] for method in pair.scores.index],
        }
    )
    with st.expander("How IB, MC and HSIC score these plots"):
        st.dataframe(table, hide_index=True)


def _number(score: float) -> str:
    return f"{score:,.0f}" if score >= 100 else f"{score:.3g}"
