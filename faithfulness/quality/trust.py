"""Whether the judge agrees with people."""

from faithfulness.project import Project
from faithfulness.quality.precision import AuditSample
from faithfulness.stats.agreement import Agreement, agreement


def agreement_in(project: Project, run_id: int) -> tuple[Agreement, Agreement]:
    """On the audit's rows, and on the others that were reviewed. No judge sees a row's own reviews."""
    with project.reading() as db:
        sample = AuditSample(db, run_id)
    audited = {row.feedback_id for row in sample.rows}
    pairs = [(d.feedback_id in audited, d.verdict, d.judge) for d in sample.decided if d.judge]
    return (
        agreement((person, judge) for in_audit, person, judge in pairs if in_audit),
        agreement((person, judge) for in_audit, person, judge in pairs if not in_audit),
    )
