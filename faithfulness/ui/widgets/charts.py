"""Line charts of a share."""

from collections.abc import Mapping, Sequence

import streamlit as st


def share_line(points: Sequence[Mapping[str, object]], x_title: str, alt: str) -> None:
    """Each point has an `x` label and an `estimate`, and may have a `low` and a `high`."""
    percent = {
        "type": "quantitative",
        "axis": {"format": "%", "tickCount": 5},
        "scale": {"zero": False},
        "title": None,
    }
    tooltip = [{"field": "x", "title": x_title or " "}, {"field": "estimate", "format": ".0%", "title": alt}]
    st.vega_lite_chart(
        {
            "data": {"values": list(points)},
            "encoding": {
                "x": {
                    "field": "x",
                    "type": "ordinal",
                    "sort": None,
                    "title": x_title,
                    "axis": {"labelAngle": 0, "labelOverlap": True},
                }
            },
            "layer": [
                {
                    "mark": {"type": "area", "opacity": 0.18},
                    "encoding": {"y": {"field": "low", **percent}, "y2": {"field": "high"}},
                },
                {
                    "mark": {"type": "line", "point": True},
                    "encoding": {"y": {"field": "estimate", **percent}, "tooltip": tooltip},
                },
            ],
        },
        height=260,
        alt=alt,
    )
