"""The reader's plan: every file and column with its role, which the user can change in place."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from dagscope.reading import COLUMN_ROLES, FILE_ROLES, LAYOUTS, Reading, column_table, corrected, file_table
from dagscope_dashboard import text

#: Past this many rows a table scrolls, at this height in pixels.
MOST_ROWS, HEIGHT = 7, 283
#: Longer names of files, as BIDS has them, need the page's whole width.
SHORT_NAME = 20


def show(reading: Reading, options: Mapping[str, Any], correct: Callable[..., None]) -> None:
    """``correct`` takes the reader's options that are to change, as keywords."""
    plan = reading.plan

    def give(option: str, roles: dict[str, str]) -> None:
        correct(**corrected(options, {option: roles}))

    side_by_side = max(len(file.source) for file in plan.files) <= SHORT_NAME
    files, columns = st.columns([3, 2], gap="medium") if side_by_side else (st.container(), st.container())
    with files, st.container(key="plan-file"):
        _show_roles(file_table(plan), FILE_ROLES, lambda roles: give("file_roles", roles))
    with columns, st.container(key="plan-column"):
        _show_roles(column_table(plan), COLUMN_ROLES, lambda roles: give("roles", roles))
    st.caption(f"Read as {LAYOUTS[plan.layout]}. Double-click a role to change it.")


def _show_roles(
    table: pd.DataFrame, meanings: Mapping[str, str], give: Callable[[dict[str, str]], None]
) -> None:
    """``table`` has the names first, and then their ``role`` and ``why``."""
    noun, counts = table.columns[0], Counter(table["role"])
    tally = " · ".join(f"{role}: {count:,}" for role, count in counts.most_common())
    st.markdown(f"**{text.counted(len(table), noun)}** :gray[:small[{tally}]]")
    if len(table) > MOST_ROWS:
        # The few exceptions matter more than hundreds of scans or regions, so they come first.
        table = table.sort_values(
            "role", key=lambda roles: roles.map(counts), kind="stable", ignore_index=True
        )
    # The editor keeps its edits for as long as its key, so each plan has a key of its own.
    key = f"plan {noun} {hash(table.to_csv())}"

    def take_edits() -> None:
        edits = st.session_state.pop(key)["edited_rows"]
        if roles := {table[noun][int(row)]: edit["role"] for row, edit in edits.items() if edit.get("role")}:
            give(roles)

    legend = "\n".join(f"- **{role}**: {meaning}" for role, meaning in meanings.items())
    st.data_editor(
        table,
        key=key,
        on_change=take_edits,
        hide_index=True,
        height=HEIGHT if len(table) > MOST_ROWS else "auto",
        placeholder="",
        disabled=[name for name in table.columns if name != "role"],
        column_config={
            "role": st.column_config.SelectboxColumn(
                "role", options=list(meanings), required=True, help=legend, width=105, pinned=True
            )
        },
    )
