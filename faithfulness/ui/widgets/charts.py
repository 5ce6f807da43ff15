"""Line charts of shares."""

from collections.abc import Mapping, Sequence

import streamlit as st

from faithfulness.i18n import _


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
            "encoding": {"x": _along(x_title)},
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


def share_lines(points: Sequence[Mapping[str, object]], tags: Sequence[str], alt: str) -> None:
    """A line for each tag. Each point has an `x` label, a `tag`, its `share`, and its `count` in words."""
    # Shapes tell the lines apart for readers who cannot tell the colours.
    by_tag = {"field": "tag", "type": "nominal", "sort": list(tags), "title": None}
    st.vega_lite_chart(
        {
            "data": {"values": list(points)},
            "encoding": {
                "x": _along(""),
                "y": {
                    "field": "share",
                    "type": "quantitative",
                    "axis": {"format": "~%", "tickCount": 5},
                    "title": None,
                },
                "color": by_tag | {"scale": {"scheme": "tableau10"}},
            },
            "layer": [
                {"mark": "line"},
                {
                    "mark": {"type": "point", "filled": True, "size": 80, "opacity": 1},
                    "encoding": {
                        "shape": by_tag,
                        "tooltip": [
                            {"field": "tag", "title": _("Tag")},
                            {"field": "share", "format": ".1%", "title": _("Share of rows")},
                            {"field": "count", "title": _("True count")},
                        ],
                    },
                },
            ],
        },
        height=320,
        alt=alt,
    )


def _along(title: str) -> dict[str, object]:
    axis = {"labelAngle": 0, "labelOverlap": True}
    return {"field": "x", "type": "ordinal", "sort": None, "title": title, "axis": axis}
