"""A tag's examples, the right ones beside the wrong ones."""

from collections.abc import Sequence
from functools import partial
from typing import get_args

import streamlit as st

from faithfulness.domain import Example, Tag, Verdict
from faithfulness.i18n import _, ngettext
from faithfulness.library import curating, prompt_use, tweaks
from faithfulness.project import Project
from faithfulness.store import examples, tags
from faithfulness.text import shorten
from faithfulness.ui.examples import editor, shelf
from faithfulness.ui.tags import trial
from faithfulness.ui.widgets import actions, grids, links, show
from faithfulness.ui.widgets.actions import on


def draw(project: Project, tag: Tag) -> None:
    with project.reading() as db:
        known = examples.of_tags(db, [tag.id], tags.by_id(db))
    own = [example for example in known if not example.retired]
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    chosen = _columns(project, tag, own) if own else []
    with bar:
        if own:
            shelf.buttons(project, chosen)
            name = f"few {tag.id}"
            st.button(
                _("Keep the best few"), icon=":material/filter_alt:", on_click=on(actions.open_dialog, name)
            )
            actions.dialog(name, _("Keep the best few"), partial(_keep_few, project, tag, own))
        editor.write_button(project, tag)
        if retired := len(known) - len(own):
            label = ngettext("{n} retired", "{n} retired", retired)
            links.link("examples", label, "archive", tag=tag.id, shelf="retired")
    if not own:
        show.notice(
            _(
                "No examples yet. Each verdict that you confirm or override becomes one, and teaches the judge."
            )
        )
    editor.edit_dialog(project)


def _columns(project: Project, tag: Tag, own: Sequence[Example]) -> list[Example]:
    with st.spinner(_("Choosing examples…")):
        use = prompt_use.of_tag(project, tag)

    def note(example: Example) -> str:
        share = f"{use.examples[example.id]}/{use.prompts}" if use.examples[example.id] else ""
        pin = (
            _("pinned, no room") if example.id in use.crowded_pins else _("pinned") if example.pinned else ""
        )
        return " ".join(filter(None, (share, pin)))

    if use.crowded_pins:
        message = ngettext(
            "{n} pinned example does not fit in every prompt. Unpin some, or pin shorter ones.",
            "{n} pinned examples do not fit in every prompt. Unpin some, or pin shorter ones.",
            len(use.crowded_pins),
        )
        show.notice(message, "warning")
    chosen = []
    for column, verdict in zip(st.columns(2), get_args(Verdict), strict=True):
        side = sorted(
            (e for e in own if e.verdict == verdict), key=lambda e: (not e.pinned, -use.examples[e.id])
        )
        with column, st.container(gap="xsmall"):
            show.line(show.verdict(verdict), show.quiet(f"{len(side):,}" if side else _("none yet")))
            if side:
                lines = [" — ".join(filter(None, (shorten(e.feedback, 300), e.reason))) for e in side]
                cells = {_("Feedback and reason"): lines, _("In prompts"): list(map(note, side))}
                chosen += grids.pick(
                    side, cells, shelf.key_of(side, verdict), show.verdict_word(verdict), [330, 90]
                )
    show.text(
        _("“In prompts” counts what a language model would be sent for some of this tag's latest rows."),
        "quiet",
    )
    return chosen


def _keep_few(project: Project, tag: Tag, own: Sequence[Example]) -> None:
    with st.spinner(_("Choosing examples…")):
        kept = tweaks.best_few(own, project.embed)
    ids = {example.id for example in kept}
    if not (rest := [example for example in own if example.id not in ids]):
        show.notice(_("This tag has only a few examples, so all stay."))
        return
    with st.expander(
        _("The {count} that stay: the pinned ones, and a varied few", count=len(kept)), type="compact"
    ):
        rows = [(shorten(e.feedback, 200), show.verdict(e.verdict)) for e in kept]
        show.table([_("Feedback"), _("Verdict")], rows, _("Examples"))
    tested = trial.panel(project, tweaks.keeping_few(tag, own, project.embed))
    if tested and st.button(_("Retire the other {count:,}", count=len(rest)), icon=":material/archive:"):
        shelf.tell_state(len(rest), curating.set_state(project, rest, "retired"), "retired")
        actions.close_dialog()
