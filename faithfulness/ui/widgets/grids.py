"""A grid from which people tick many lines."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import streamlit as st

T = TypeVar("T")

_VISIBLE = 8


def pick(
    items: Sequence[T], columns: Mapping[str, Sequence[object]], key: str, label: str, row_height: int = 35
) -> list[T]:
    """Ticks are kept by position, so `key` must change whenever the items do. The first column is the wide one."""
    ticked = st.dataframe(
        dict(columns),
        height=38 + row_height * min(len(items), _VISIBLE),
        row_height=row_height,
        column_config={next(iter(columns)): st.column_config.TextColumn(width=340)},
        key=f"grid {hash(key)}",
        on_select="rerun",
        alt=label,
    )
    return [items[place] for place in ticked.selection.rows]
