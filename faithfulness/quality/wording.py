"""Figures in plain words, the same on a page, in a report and in the terminal."""

from typing import TYPE_CHECKING

from faithfulness.i18n import _, percent
from faithfulness.stats.agreement import HANDFUL, SIGNIFICANT

if TYPE_CHECKING:
    from faithfulness.quality.trend import Trend
    from faithfulness.quality.trials import Trial
    from faithfulness.stats.agreement import Agreement
    from faithfulness.stats.intervals import Estimate

_USEFUL_KAPPA, _GOOD_KAPPA = 0.2, 0.6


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


def part(estimate: "Estimate | None", tags: int) -> str:
    """A share of so many tags."""
    if not estimate:
        return "–"
    if tags < HANDFUL:
        return _("{count} of {total}", count=round(estimate.estimate * tags), total=tags)
    return percent(estimate.estimate)


def agreement(found: "Agreement") -> str:
    return _(
        "agrees on {agreed}, catches {caught} of wrong tags, rejects {rejected} of right tags, kappa {kappa}",
        agreed=part(found.agreed, found.tags),
        caught=part(found.caught, found.wrong),
        rejected=part(found.wrongly_rejected, found.right),
        kappa=kappa(found),
    )


def kappa(found: "Agreement") -> str:
    return f"{found.kappa:.2f}" if found.is_telling else "–"


def trust(audit: "Agreement", others: "Agreement") -> tuple[str, str]:
    """The answer, and what it rests on. Only an audit speaks for the whole run."""
    if audit.is_telling and audit.kappa is not None:
        if audit.kappa >= _GOOD_KAPPA:
            answer = _("Mostly, yes: it tells wrong tags from right ones much as your reviewers do.")
        elif audit.kappa >= _USEFUL_KAPPA:
            answer = _("Partly: let it point you to the doubtful tags, but have a person decide them.")
        else:
            answer = _("No, not on this run: its verdicts are little better than guesses.")
        return answer, _(
            "In the audit, it caught {caught} of the wrong tags and rejected {rejected} of the right ones.",
            caught=part(audit.caught, audit.wrong),
            rejected=part(audit.wrongly_rejected, audit.right),
        )
    if audit.tags:
        grounds = _(
            "That takes {needed} wrong tags and {needed} right ones in the audit. It has {wrong:,} and {right:,}.",
            needed=HANDFUL,
            wrong=audit.wrong,
            right=audit.right,
        )
        return _("Not known yet: the audit is too small."), grounds
    if others.tags:
        return _("Not known yet: reviews outside an audit favour the hard rows."), ""
    return _("Not known yet: nobody has reviewed this run."), ""


def trial(done: "Trial") -> str:
    fixed, broken = len(done.fixed), len(done.broken)
    if len(done.outcomes) < HANDFUL:
        return _("Not known: the judge gave too few verdicts.")
    if not fixed and not broken:
        answer = _("It made no difference.")
    elif done.chance >= SIGNIFICANT:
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
    wrong = [outcome for outcome in done.outcomes if outcome.person == "no"]
    before, after = sum(o.without == "no" for o in wrong), sum(o.taught == "no" for o in wrong)
    fewer = _(
        "With them it catches fewer wrong tags: {after:,} of {wrong:,}, against {before:,} without.",
        after=after,
        wrong=len(wrong),
        before=before,
    )
    return " ".join([answer, counts, fewer] if after < before else [answer, counts])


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
