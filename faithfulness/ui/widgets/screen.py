"""The window's width, for a grid: it is a canvas, which no style sheet can lay out."""

import streamlit as st

_KEY = "narrow-screen"
_SCRIPT = """export default function ({ data, setStateValue }) {
  const query = matchMedia("(max-width: 40rem)");
  const report = () => query.matches !== data.narrow && setStateValue("narrow", query.matches);
  report();
  query.addEventListener("change", report);
  return () => query.removeEventListener("change", report);
}"""


def is_narrow() -> bool:
    """No, until the browser says otherwise, so that only a phone pays for a second run."""
    narrow = bool(st.session_state.get(_KEY, {}).get("narrow"))
    st.components.v2.component("narrow_screen", js=_SCRIPT)(
        key=_KEY, data={"narrow": narrow}, on_narrow_change=lambda: None
    )
    return narrow
