"""What several of the tabs show alike."""

from collections.abc import Iterable

import pandas as pd
import streamlit as st

from dagscope.forecast import Forecast, wording
from dagscope_dashboard import text

RIGHT_ALIGNED = [{"selector": "td, th.col_heading", "props": "text-align: right !important"}]


def total(label: str, ranges: pd.Series) -> None:
    numbers = {
        name: wording.calls_number(value) for name, value in ranges.items() if isinstance(value, float)
    }
    with st.container(horizontal=True, gap="medium"):
        st.metric(text.markdown(label), numbers["forecast"], width="content")
        for level in (80, 95):
            st.metric(
                f"{level}% range", f"{numbers[f'low_{level}']} to {numbers[f'high_{level}']}", width="content"
            )


def table(shown: pd.DataFrame) -> None:
    """A small table of text. Its index may hold a user's names."""
    st.table(shown.rename(index=text.markdown).style.set_table_styles(RIGHT_ALIGNED), border="horizontal")


def assumptions(forecast: Forecast, queue: str) -> None:
    """What the forecast of the days to come rests on."""
    notes(forecast.notes)
    if special := wording.special_days(forecast, queue):
        notes([f"{special} To overrule that, add an event under “Hours and events”."])


def notes(texts: Iterable[str]) -> None:
    for note in texts:
        st.info(text.markdown(note), icon=":material/info:")
