"""Figures in plain words, the same on a page, in a report and in the terminal."""

from typing import TYPE_CHECKING

from faithfulness.i18n import _, percent

if TYPE_CHECKING:
    from faithfulness.quality.trend import Trend
    from faithfulness.quality.trials import Trial
    from faithfulness.stats.agreement import Agreement
    from faithfulness.stats.precision import Estimate

SIGNIFICANT = 0.05


def interval(estimate: "Estimate") -> str:
    if estimate.low == estimate.high:
        return _("exact")
    return _("{low} to {high}", low=percent(estimate.low), high=percent(estimate.high))


def ends(estimate: "Estimate | None") -> dict[str, float] | None:
    return {"estimate": estimate.estimate, "low": estimate.low, "high": estimate.high} if estimate else None


def trend_title(trend: "Trend") -> str:
    return {
        "day": _("Tags that are right, by day"),
        "week": _("Tags that are right, by week"),
        "month": _("Tags that are right, by month"),
        "quarter": _("Tags that are right, by quarter"),
        "run": _("Tags that are right, from run to run"),
    }[trend.by]


def agreement(found: "Agreement") -> str:
    def share(estimate: "Estimate | None") -> str:
        return percent(estimate.estimate) if estimate else "–"

    return _(
        "agrees on {agreed}, catches {caught} of wrong tags, rejects {rejected} of right tags, kappa {kappa}",
        agreed=share(found.agreed),
        caught=share(found.caught),
        rejected=share(found.wrongly_rejected),
        kappa=kappa(found),
    )


def kappa(found: "Agreement") -> str:
    return "–" if found.kappa is None else f"{found.kappa:.2f}"


def trust(audit: "Agreement", others: "Agreement") -> str:
    """Only an audit speaks for the whole run."""
    if audit.caught and audit.wrongly_rejected:
        return _(
            "In the audit, it caught {caught} of the wrong tags and rejected {rejected} of the right ones.",
            caught=percent(audit.caught.estimate),
            rejected=percent(audit.wrongly_rejected.estimate),
        )
    if audit.tags:
        return _("Not known yet: the audit needs both right and wrong tags.")
    if others.tags:
        return _("Not known yet: reviews outside an audit favour the hard rows.")
    return _("Not known yet: nobody has reviewed this run.")


def trial(done: "Trial") -> str:
    fixed, broken = len(done.fixed), len(done.broken)
    if done.chance >= SIGNIFICANT:
        answer = _("Too close to call: a difference like this could be chance.")
    elif fixed > broken:
        answer = _("Yes, the corrections helped, by more than chance would explain.")
    else:
        answer = _("No, the judge did worse with the examples, by more than chance would explain.")
    counts = _(
        "Of {tags:,} tags tested, the examples fixed {fixed} and broke {broken}.",
        tags=len(done.outcomes),
        fixed=fixed,
        broken=broken,
    )
    return f"{answer} {counts}"


def tweak(done: "Trial") -> str:
    fixed, broken = len(done.fixed), len(done.broken)
    if not done.outcomes:
        return _("Not known: the judge gave no verdicts.")
    if not fixed and not broken:
        answer = _("It made no difference.")
    elif done.chance >= SIGNIFICANT:
        answer = _("Too close to call: a difference like this could be chance.")
    else:
        answer = (
            _("It helps, by more than chance would explain.")
            if fixed > broken
            else _("It hurts, by more than chance would explain.")
        )
    counts = _(
        "Of {rows:,} reviewed rows, it fixed {fixed} and broke {broken}.",
        rows=len(done.outcomes),
        fixed=fixed,
        broken=broken,
    )
    return f"{answer} {counts}"
