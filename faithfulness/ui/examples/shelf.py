"""Finding examples, and pinning or retiring many at once."""

from collections.abc import Sequence
from typing import cast

import streamlit as st

from faithfulness.domain import Example, ExampleState, Verdict
from faithfulness.i18n import _, ngettext
from faithfulness.library import curating
from faithfulness.project import Project
from faithfulness.store import examples, tags
from faithfulness.store.examples import Shelf
from faithfulness.text import shorten
from faithfulness.ui import session
from faithfulness.ui.examples import editor
from faithfulness.ui.widgets import actions, grids, links, show, tag_links
from faithfulness.ui.widgets.actions import on

_LISTED = 2_000


def browse(project: Project) -> None:
    listed = {str(id): tag for id, tag in project.read(tags.by_id).items()}
    shelves = {
        "in use": _("In use"),
        "pinned": _("Pinned"),
        "overrides": _("Overrides"),
        "outdated": _("Needs another look"),
        "retired": _("Retired"),
    }
    with st.container(horizontal=True):
        text = links.search(_("Search"), "text")
        tag = links.select(_("Tag"), "tag", {"": _("Any")} | {id: each.name for id, each in listed.items()})
        verdict = links.select(_("Verdict"), "verdict", {"": _("Any"), "yes": _("Right"), "no": _("Wrong")})
        shelf = links.select(_("Show"), "shelf", shelves, "in use")
    found, total = project.read(
        examples.search,
        cast(Shelf, shelf),
        text,
        int(tag) if tag else None,
        cast(Verdict, verdict) or None,
        _LISTED,
    )
    if found:
        bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        chosen = grids.pick(
            found, _cells(found), key_of(found, shelf), _("Examples"), [320, 140, 100, 240, 100]
        )
        with bar:
            if shelf == "outdated":
                renew = on(_renew, project, chosen)
                st.button(_("Still holds"), icon=":material/check:", disabled=not chosen, on_click=renew)
            buttons(project, chosen, retired=shelf == "retired")
            more = _("The newest {count} are listed.", count=len(found)) if total > len(found) else ""
            about = {example.tag for example in chosen or found}
            show.line(
                show.quiet(ngettext("{n} example.", "{n} examples.", total) + f" {more}"),
                tag_links.tag(*about) if len(about) == 1 else "",
            )
    elif text or tag or verdict or shelf != "in use":
        show.notice(_("No examples match these filters."))
    else:
        show.notice(
            _(
                "No examples yet. Each verdict that you confirm or override becomes one, and teaches the judge."
            )
        )
        links.link("check", _("Check some feedback"))


def buttons(project: Project, chosen: Sequence[Example], *, retired: bool = False, place: str = "") -> None:
    """`place` tells apart several sets of them on one page."""

    def button(label: str, icon: str, state: ExampleState) -> None:
        def change() -> None:
            asked = [e for e in chosen if not (e.pinned and state == "pinned")]
            tell_state(len(asked), curating.set_state(project, asked, state), state)

        st.button(
            label, f"{icon} {place}", icon=f":material/{icon}:", disabled=not chosen, on_click=on(change)
        )

    if retired:
        button(_("Restore"), "restore", "active")
    else:
        if chosen and all(example.pinned for example in chosen):
            button(_("Unpin"), "keep_off", "active")
        else:
            button(_("Pin"), "keep", "pinned")
        button(_("Retire"), "archive", "retired")
    edit = on(editor.open_edit, chosen[0].id if chosen else 0)
    st.button(_("Edit"), f"edit {place}", icon=":material/edit:", disabled=len(chosen) != 1, on_click=edit)


def tell_state(asked: int, changed: int, state: ExampleState) -> None:
    done = {
        "pinned": ngettext(
            "Pinned {n}. The judge looks at it first.", "Pinned {n}. The judge looks at them first.", changed
        ),
        "retired": ngettext(
            "Retired {n}. The judge no longer learns from it.",
            "Retired {n}. The judge no longer learns from them.",
            changed,
        ),
        "active": ngettext("{n} is an ordinary example again.", "{n} are ordinary examples again.", changed),
    }
    if changed:
        actions.tell(done[state])
    if changed < asked:
        left = ngettext(
            "{n} example changed meanwhile, and was left as it is.",
            "{n} examples changed meanwhile, and were left as they are.",
            asked - changed,
        )
        actions.tell(left, "warning")


def key_of(listed: Sequence[Example], place: str) -> str:
    return f"{place} {[(example.id, example.pinned) for example in listed]}"


def _cells(found: Sequence[Example]) -> dict[str, list[str]]:
    pinned, override = _("pinned"), _("override")
    words = {verdict: show.verdict_word(verdict) for verdict in ("yes", "no")}
    return {
        _("Feedback"): [shorten(e.feedback, 300) for e in found],
        _("Tag"): [e.tag.name for e in found],
        _("Verdict"): [
            " · ".join(filter(None, (words[e.verdict], override * e.override, pinned * e.pinned)))
            for e in found
        ],
        _("Reason"): [e.reason for e in found],
        _("Who"): [e.reviewer for e in found],
    }


def _renew(project: Project, chosen: Sequence[Example]) -> None:
    curating.revise(project, [(example, example) for example in chosen], session.reviewer())
    actions.tell(_("Saved."))
