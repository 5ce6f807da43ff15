"""Links to a tag's page that open in this tab, and keep its session."""

import streamlit as st
from markupsafe import Markup

from faithfulness.domain import Tag
from faithfulness.ui.widgets import links

# Streamlit follows the browser's history without loading the page again. Its own links are an element each.
_FOLLOW = """<script>
window.followInside ??= (event) => {
  const link = event.target.closest("a.tf-inside");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  dispatchEvent(new PopStateEvent("popstate"));
  document.querySelector(".stMain").scrollTo(0, 0);
};
document.addEventListener("click", window.followInside);
</script>"""


def enable() -> None:
    st.html(_FOLLOW, unsafe_allow_javascript=True)


def to(words: str, **params: object) -> Markup:
    return Markup('<a class="tf-inside" href="{}">{}</a>').format(links.address("tags", **params), words)


def tag(target: Tag) -> Markup:
    return to(target.name, tag=target.id)
