"""Links to a tag's page that open in this tab, and keep its session. `history.js` follows them."""

from markupsafe import Markup

from faithfulness.domain import Tag
from faithfulness.ui.widgets import links


def to(words: str, **params: object) -> Markup:
    return Markup('<a class="tf-inside" href="{}">{}</a>').format(links.address("tags", **params), words)


def tag(target: Tag) -> Markup:
    return to(target.name, tag=target.id)
