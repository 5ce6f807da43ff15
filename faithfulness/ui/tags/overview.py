"""The tag list as a tree, with what each tag has and lacks."""

from collections import Counter
from collections.abc import Iterator, Sequence

import streamlit as st
from markupsafe import Markup

from faithfulness.i18n import _, ngettext
from faithfulness.library import reasons, tag_list, track_record, tree
from faithfulness.project import Project
from faithfulness.runs import status
from faithfulness.store import rules, unlisted
from faithfulness.text import shorten
from faithfulness.ui.widgets import actions, links, run_controls, show, tag_links

_PER_PAGE = 250
_ROW = Markup(
    '<tr><th scope="row" style="padding-left: {}rem">{}<div class="tf-quiet">{}</div></th>'
    "<td>{:,}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>"
)


def draw(project: Project, entries: Sequence[tag_list.Entry], words: str) -> None:
    kinds = tree.by_kind([entry.tag for entry in entries], words)
    if not kinds:
        show.notice(_("No tag holds these words."))
        return
    table = st.container()
    shown = actions.paged(
        [(kind, b) for kind, each in kinds.items() for b in each], _PER_PAGE, f"tree {words}"
    )
    header = [_("Tag"), _("Rows"), _("Right"), _("Missed"), _("Examples"), _("Rules"), _("Lacks")]
    rows = _rows(project, {entry.tag.id: entry for entry in entries}, shown)
    table.html(show.framed(header, rows, _("Tags"), "tf-tree"))
    show.text(
        _("“Right” and “Missed” count reviews, which favour the hard rows. Quality has estimates."), "quiet"
    )


def out_of_date(project: Project) -> None:
    stale_runs, stale_reviews = tag_list.out_of_date(project)
    for run in stale_runs:
        if not status.is_going(project, run.id):
            with st.container(horizontal=True, vertical_alignment="center"):
                show.notice(
                    _("The run {name} was judged under an earlier definition.", name=run.name), "warning"
                )
                run_controls.judge_button(project, run, _("Judge these again"), "outdated")
    another_look(stale_reviews)


def another_look(outdated: int, tag_id: int | None = None) -> None:
    if outdated:
        label = ngettext(
            "{n} review was made under an earlier definition: take another look",
            "{n} reviews were made under an earlier definition: take another look",
            outdated,
        )
        links.link("examples", label, "history", shelf="outdated", tag=tag_id)


def _rows(
    project: Project, entries: dict[int, tag_list.Entry], shown: Sequence[tuple[str, tree.Branch]]
) -> Iterator[Markup]:
    found, current = (
        track_record.of_project(project),
        [w for w in project.read(rules.history) if not w.ended_at],
    )
    ruled, flagged = Counter(w.rule.tag_id for w in current), {w.rule.tag_id for w in current if w.flagged}
    offered, above = {reason.tag_id for reason in reasons.offered(project)}, ""
    made_up = project.read(unlisted.made_up)
    for kind, (tag, depth) in shown:
        if kind != above:
            limit = show.quiet(_("one a row")) if tag.one_a_row else ""
            yield Markup('<tr class="tf-kind"><td colspan="7">{} {}</td></tr>').format(
                kind or _("No kind"), limit
            )
        entry, reviewed, above = entries[tag.id], found.right[tag.id] + found.wrong[tag.id], kind
        lacks = [
            tag.id in made_up and show.pill(_("not on your list"), "warning"),
            not tag.definition and show.pill(_("definition")),
            not entry.yes_examples and show.pill(_("✓ example")),
            not entry.no_examples and show.pill(_("✗ example")),
            tag.id in offered and show.pill(_("a rule on offer"), "info"),
            tag.id in flagged and show.pill(_("a rule to reword"), "warning"),
        ]
        taught = f"✓ {entry.yes_examples:,} · ✗ {entry.no_examples:,}"
        yield _ROW.format(
            0.5 + 1.5 * depth,
            tag_links.tag(tag),
            shorten(tag.definition, 200),
            entry.uses,
            _("{right:,} of {all:,}", right=found.right[tag.id], all=reviewed) if reviewed else "–",
            f"{found.missed[tag.id]:,}" if found.missed[tag.id] else "–",
            tag_links.to(taught, tag=tag.id, view="examples")
            if entry.yes_examples + entry.no_examples
            else "–",
            ruled[tag.id] or "–",
            Markup(" ").join(pill for pill in lacks if pill),
        )
