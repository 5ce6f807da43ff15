"""A run's report, to take away."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from faithfulness import i18n
from faithfulness.errors import JudgeError
from faithfulness.i18n import _, ngettext, percent
from faithfulness.project import Project
from faithfulness.quality import advice, changes, counts, digest, precision, trend, wording
from faithfulness.quality.changes import Changes
from faithfulness.quality.counts import TrueCounts
from faithfulness.quality.scope import Scope
from faithfulness.quality.wording import ends
from faithfulness.runs import opinions
from faithfulness.runs.status import row_counts
from faithfulness.stats.intervals import Estimate
from faithfulness.store import audits
from faithfulness.text import shorten

_TAGS_IN_TEXT = 15
_COUNTS_IN_A_CHAT = 5


@dataclass(frozen=True, slots=True)
class Report:
    counts: TrueCounts
    changes: Changes | None
    quality: precision.Quality
    trends: Sequence[trend.Trend]


def of_run(project: Project, run_id: int) -> Report:
    scope = Scope(run_id)
    return Report(
        counts.of_scope(project, scope),
        changes.since_last(project, scope),
        precision.of_run(project, run_id),
        trend.of_run(project, run_id),
    )


def up_to_date(project: Project, run_id: int) -> Report:
    """First let the local judge learn the latest reviews, which narrows the interval. It holds without that too."""
    if can_be_narrowed(project, run_id):
        with suppress(JudgeError):
            opinions.refresh(project, run_id)
    return of_run(project, run_id)


def can_be_narrowed(project: Project, run_id: int) -> bool:
    with project.reading() as db:
        begun = any(row.reviewed for row in audits.rows(db, run_id))
    return begun and not opinions.are_current(project, run_id)


def as_record(report: Report) -> dict[str, object]:
    found, counted = report.quality, digest.as_record(report.counts, report.changes)
    return {
        "run": found.run.name,
        "rows": found.run.rows,
        "tags": found.tags,
        "unjudged": found.unjudged,
        "judge_supports": found.supported,
        "precision": ends(found.precision),
        "recall": ends(found.recall),
        "audit": {
            "drawn": found.audit.drawn,
            "reviewed": found.audit.reviewed,
            "disputed": found.audit.disputed,
            "outdated": found.outdated,
            "used": found.audited,
        },
        "by_tag": [
            {
                "tag": q.tag.name,
                "rows": q.rows,
                "audited": q.audited,
                "precision": ends(q.precision),
                "recall": ends(q.recall),
            }
            for q in found.by_tag
        ],
        **{key: counted[key] for key in ("against", "counts")},
    }


def as_text(report: Report) -> str:
    found = report.quality
    tags = [f"  {_cell(q.precision)}  {_cell(q.recall)}  {q.tag.name}" for q in found.scored[:_TAGS_IN_TEXT]]
    steps = [f"  - {step.text}" for step in advice.next_steps(found)]
    return "\n".join(
        [
            _title(report),
            "",
            *digest.lines(report.counts, report.changes, _TAGS_IN_TEXT),
            "",
            advice.headline(found),
            advice.footing(found),
            advice.recall_headline(found),
            advice.recall_footing(found),
            *advice.caveats(found),
            *(["", _("Precision and recall by tag, worst first"), *tags] if tags else []),
            *(["", _("What to do next"), *steps] if steps else []),
        ]
    )


def as_chat(report: Report) -> str:
    """A few plain lines, which read the same in any chat."""
    found, moved = report.quality, report.changes
    largest = [count for count in report.counts.in_use if not count.depth][:_COUNTS_IN_A_CHAT]
    said = [_title(report)]
    if moved:
        said.append(digest.verdict(moved))
        said += map(digest.mover, moved.movers[:_COUNTS_IN_A_CHAT])
    said.append(_("Largest: {tags}", tags=" · ".join(f"{c.tag.name} {digest.figure(c)}" for c in largest)))
    if found.precision:
        said.append(
            " · ".join([advice.headline(found), *([advice.recall_headline(found)] if found.recall else [])])
        )
    return "\n".join([*said, *digest.footing(report.counts), *advice.caveats(found)])


def as_html(report: Report) -> str:
    """One file with no script and nothing to fetch."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        counts=report.counts,
        changes=report.changes,
        quality=report.quality,
        trends=report.trends,
        language=i18n.language.get(),
        today=date.today().isoformat(),
        _=_,
        advice=advice,
        digest=digest,
        wording=wording,
        percent=percent,
        row_counts=row_counts,
        shorten=shorten,
    )


def _title(report: Report) -> str:
    return f"{report.counts.run.name} · " + ngettext("{n} row", "{n} rows", report.counts.rows)


def _cell(share: Estimate | None) -> str:
    return f"{f'{percent(share.estimate):>4} ({wording.interval(share)})' if share else '   –':<18}"
