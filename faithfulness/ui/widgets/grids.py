"""A grid from which people tick many lines."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import streamlit as st

T = TypeVar("T")


_LINE, _WRAPPING = 35, 70  # The heights of a row. Text wraps only in a high one.


def pick(
    items: Sequence[T],
    columns: Mapping[str, Sequence[object]],
    key: str,
    label: str,
    widths: Sequence[int],
    *,
    wrap: bool = True,
) -> list[T]:
    """Ticks are kept by position, so `key` must change whenever the items do. `widths` are the first columns'."""
    row_height = _WRAPPING if wrap else _LINE
    ticked = st.dataframe(
        dict(columns),
        height=38 + row_height * min(len(items), 7),
        row_height=row_height,
        column_config={
            name: st.column_config.TextColumn(width=w) for name, w in zip(columns, widths, strict=False)
        },
        key=f"grid {hash(key)}",
        on_select="rerun",
        alt=label,
    )
    return [items[place] for place in ticked.selection.rows]
