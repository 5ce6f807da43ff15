"""Links to a tag's page. `history.js` follows those that open in this tab, so that it keeps its session."""

from markupsafe import Markup

from faithfulness.domain import Tag
from faithfulness.ui.widgets import links, show


def to(words: str, **params: object) -> Markup:
    return Markup('<a class="tf-inside" href="{}">{}</a>').format(links.address("tags", **params), words)


def tag(target: Tag) -> Markup:
    return to(target.name, tag=target.id)


def aside(name: str, tag_id: int) -> Markup:
    """In a new tab, so that the review in hand stays on screen."""
    return show.anchor(name, links.address("tags", tag=tag_id))
