"""A run's report, to take away."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from faithfulness import i18n
from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.store import Store, audits
from faithfulness.text import shorten
from faithfulness.usecases import advice, opinions, quality, trend, wording


@dataclass(frozen=True, slots=True)
class Report:
    quality: quality.Quality
    trends: Sequence[trend.Trend]


def of_run(store: Store, run_id: int) -> Report:
    return Report(quality.of_run(store, run_id), trend.of_run(store, run_id))


def up_to_date(store: Store, run_id: int) -> Report:
    """First let the local judge learn the latest reviews, which narrows the interval. It holds without that too."""
    if can_be_narrowed(store, run_id):
        with suppress(JudgeError):
            opinions.refresh(store, run_id)
    return of_run(store, run_id)


def can_be_narrowed(store: Store, run_id: int) -> bool:
    with store.reading() as db:
        begun = len(audits.drawn(db, run_id)) > len(audits.unfinished(db, run_id))
    return begun and not opinions.are_current(store, run_id)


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
        f"  {wording.percent(q.precision.estimate):>4}  ({wording.interval(q.precision)})  {q.tag.name}"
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
        shorten=shorten,
    )
