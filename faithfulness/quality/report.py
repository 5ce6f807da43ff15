"""A run's report, to take away."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from faithfulness import i18n
from faithfulness.errors import JudgeError
from faithfulness.i18n import _, percent
from faithfulness.project import Project
from faithfulness.quality import advice, precision, trend, wording
from faithfulness.runs import opinions
from faithfulness.runs.status import row_counts
from faithfulness.store import audits
from faithfulness.text import shorten


@dataclass(frozen=True, slots=True)
class Report:
    quality: precision.Quality
    trends: Sequence[trend.Trend]


def of_run(project: Project, run_id: int) -> Report:
    return Report(precision.of_run(project, run_id), trend.of_run(project, run_id))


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
    found = report.quality
    return {
        "run": found.run.name,
        "rows": found.run.rows,
        "tags": found.tags,
        "unjudged": found.unjudged,
        "judge_supports": found.supported,
        "precision": found.precision and asdict(found.precision),
        "audit": {
            "drawn": found.audit.drawn,
            "reviewed": found.audit.reviewed,
            "disputed": found.audit.disputed,
            "outdated": found.audit.outdated,
            "used": len(found.audit.usable),
        },
        "by_tag": [
            {
                "tag": q.tag.name,
                "rows": q.rows,
                "audited": q.audited,
                "precision": q.precision and asdict(q.precision),
            }
            for q in found.by_tag
        ],
    }


def as_text(report: Report) -> str:
    found = report.quality
    tags = [
        f"  {percent(q.precision.estimate):>4}  ({wording.interval(q.precision)})  {q.tag.name}"
        for q in found.by_tag
        if q.precision
    ]
    steps = [f"  - {step.text}" for step in advice.next_steps(found)]
    return "\n".join(
        [
            f"{found.run.name}: {advice.headline(found)}",
            advice.footing(found),
            *advice.caveats(found),
            *(["", _("By tag, worst first"), *tags] if tags else []),
            "",
            _("What to do next"),
            *steps,
        ]
    )


def as_html(report: Report) -> str:
    """One file with no script and nothing to fetch."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        quality=report.quality,
        trends=report.trends,
        language=i18n.language.get(),
        today=date.today().isoformat(),
        _=_,
        advice=advice,
        wording=wording,
        percent=percent,
        row_counts=row_counts,
        shorten=shorten,
    )
