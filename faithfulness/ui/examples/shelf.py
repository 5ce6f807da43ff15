"""Finding examples, and pinning or retiring them."""

from functools import partial
from typing import cast

import streamlit as st

from faithfulness.domain import Example, ExampleState, Verdict
from faithfulness.i18n import _, ngettext
from faithfulness.library import curating
from faithfulness.project import Project
from faithfulness.store import examples, reviews, tags
from faithfulness.store.examples import Aftermath, Shelf
from faithfulness.text import shorten
from faithfulness.ui import session
from faithfulness.ui.examples import editor
from faithfulness.ui.widgets import actions, links, show
from faithfulness.ui.widgets.actions import on

_PER_PAGE = 10


def browse(project: Project) -> None:
    names = {str(id): tag.name for id, tag in project.read(tags.by_id).items()}
    shelves = {
        "in use": _("In use"),
        "pinned": _("Pinned"),
        "overrides": _("Overrides"),
        "outdated": _("Needs another look"),
        "retired": _("Retired"),
    }
    with st.container(horizontal=True):
        text = links.search(_("Search"), "text")
        tag = links.select(_("Tag"), "tag", {"": _("Any")} | names)
        verdict = links.select(_("Verdict"), "verdict", {"": _("Any"), "yes": _("Right"), "no": _("Wrong")})
        shelf = links.select(_("Show"), "shelf", shelves, "in use")
    found, total = project.read(
        examples.search, cast(Shelf, shelf), text, int(tag) if tag else None, cast(Verdict, verdict) or None
    )
    if found:
        listed = _("The newest {count} are listed.", count=len(found)) if total > len(found) else ""
        show.line(show.quiet(ngettext("{n} example.", "{n} examples.", total) + f" {listed}"))
        outcomes, rows = project.read(examples.aftermaths), st.container(gap="xsmall")
        for example in actions.paged(found, _PER_PAGE, key=f"page {text} {tag} {verdict} {shelf}"):
            with rows.container(border=True):
                row(project, example, outcomes.get(example.id), outdated=shelf == "outdated")
    elif text or tag or verdict or shelf != "in use":
        show.notice(_("No examples match these filters."))
    else:
        show.notice(
            _(
                "No examples yet. Each verdict that you confirm or override becomes one, and teaches the judge."
            )
        )
        links.link("check", _("Check some feedback"))


def row(
    project: Project,
    example: Example,
    outcome: Aftermath | None = None,
    *,
    outdated: bool = False,
    place: str = "",
) -> None:
    """`place` tells apart the rows of an example that a page shows more than once."""
    key = f"{place} {example.feedback_id} {example.tag.id}"

    def state_button(label: str, icon: str, state: ExampleState, done: str) -> None:
        def change() -> None:
            project.write(reviews.curate, [(example.id, state)])
            actions.tell(done)

        st.button(label, f"{state} {key}", icon=f":material/{icon}:", size="medium", on_click=on(change))

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _summary(example, outcome)
        if outdated:
            unchanged = (example.verdict, example.reason, example.statement)
            renew = on(curating.edit, project, example, session.reviewer(), *unchanged)
            st.button(
                _("Still holds"), f"renew {key}", icon=":material/check:", size="medium", on_click=renew
            )
        if example.retired:
            state_button(_("Restore"), "restore", "active", _("Restored."))
        else:
            if example.pinned:
                state_button(_("Unpin"), "keep_off", "active", _("Unpinned."))
            else:
                state_button(
                    _("Pin"), "keep", "pinned", _("Pinned. The judge looks at pinned examples first.")
                )
            state_button(_("Retire"), "archive", "retired", _("Retired. The judge no longer learns from it."))
        edit = f"edit {key}"
        st.button(
            _("Edit"), edit, icon=":material/edit:", size="medium", on_click=on(actions.open_dialog, edit)
        )
    actions.dialog(edit, _("Example"), partial(editor.edit, project, example))


def _summary(example: Example, outcome: Aftermath | None) -> None:
    record = outcome and _(
        "After it was shown, people agreed with the judge on {agreed} and overrode {overrode}.",
        agreed=outcome.agreed,
        overrode=outcome.overrode,
    )
    show.lines(
        [shorten(example.feedback, 200)],
        [
            show.verdict(example.verdict),
            show.strong(example.tag.name),
            show.pill(_("pinned"), "info") if example.pinned else "",
            show.pill(_("override"), "info") if example.override else "",
            show.quiet(" · ".join(filter(None, (example.reviewer, example.reason, record)))),
        ],
    )
