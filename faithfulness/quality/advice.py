"""A run's quality as a manager would ask for it: the answer, the worst tags, and what to do next."""

from dataclasses import dataclass
from typing import Literal

from faithfulness.i18n import _, ngettext, percent
from faithfulness.quality.precision import Mistake, Quality, TagQuality
from faithfulness.quality.wording import interval
from faithfulness.stats.precision import MINIMUM_AUDIT

_GOOD_ENOUGH = 0.85
_NARROW_ENOUGH = 0.1
_WORST = 3


@dataclass(frozen=True, slots=True)
class NextStep:
    text: str
    leads_to: Literal["audit", "tag", "tag list", "review"]
    tag_id: int | None = None


def headline(quality: Quality) -> str:
    if quality.precision:
        return _("{share} of the tags are right", share=percent(quality.precision.estimate))
    if quality.supported is None:
        return _("Not judged yet")
    return _("The judge supports {share} of the tags", share=percent(quality.supported))


def footing(quality: Quality) -> str:
    """How far the headline can be trusted."""
    precision, rows = quality.precision, len(quality.audit.usable)
    if precision is None:
        return _(
            "Unchecked: the judge makes mistakes too, so the share that is really right may be quite different."
        )
    if precision.low == precision.high:
        return _("Every row has been reviewed, so this is exact.")
    return _(
        "Very likely between {low} and {high} (95% interval), from an audit of {rows:,} random rows out of {total:,}.",
        low=percent(precision.low),
        high=percent(precision.high),
        rows=rows,
        total=quality.run.judgeable_rows,
    )


def caveats(quality: Quality) -> list[str]:
    """What a reader must know before relying on the headline."""
    found = []
    if quality.unjudged:
        found.append(ngettext("{n} tag is unjudged.", "{n} tags are unjudged.", quality.unjudged))
    if disputed := quality.audit.disputed:
        found.append(
            ngettext(
                "Reviewers disagree on {n} audit row. The rows drawn after it count once it is settled.",
                "Reviewers disagree on {n} audit rows. The rows drawn after them count once they are settled.",
                disputed,
            )
        )
    if outdated := quality.audit.outdated:
        found.append(
            ngettext(
                "{n} audit row was reviewed before a tag's definition changed, and needs another look.",
                "{n} audit rows were reviewed before a tag's definition changed, and need another look.",
                outdated,
            )
        )
    return found


def worst(quality: Quality) -> list[TagQuality]:
    return [q for q in quality.by_tag if q.precision and q.precision.estimate < _GOOD_ENOUGH][:_WORST]


def verdict_on(tag: TagQuality) -> str:
    assert tag.precision
    return _("{share} right ({range})", share=percent(tag.precision.estimate), range=interval(tag.precision))


def mistake(found: Mistake) -> str:
    if found.predicted is None:
        return found.right.name
    return _("{wrong}, should be {right}", wrong=found.predicted.name, right=found.right.name)


def remaining(tag: TagQuality) -> str:
    """A tag's rows once the wrong ones are taken out."""
    if not tag.precision:
        return ""
    estimate, low, high = (
        round(share * tag.rows) for share in (tag.precision.estimate, tag.precision.low, tag.precision.high)
    )
    if low == high:
        return f"{estimate:,}"
    return _("{count:,} ({low:,} to {high:,})", count=estimate, low=low, high=high)


def next_steps(quality: Quality) -> list[NextStep]:
    audit, precision = quality.audit, quality.precision
    steps = []
    if waiting := audit.drawn - audit.reviewed:
        text = ngettext("Finish the audit: {n} row is left.", "Finish the audit: {n} rows are left.", waiting)
        steps.append(NextStep(text, "audit"))
    elif precision is None:
        steps.append(
            NextStep(
                _("Audit at least {rows} random rows to get a real figure.", rows=MINIMUM_AUDIT), "audit"
            )
        )
    steps += [NextStep(_fix(quality, tag), "tag", tag.tag.id) for tag in worst(quality)]
    if precision and not waiting and precision.high - precision.low > _NARROW_ENOUGH:
        steps.append(NextStep(_("Extend the audit to narrow the range and cover more tags."), "audit"))
    if undefined := sum(not q.tag.definition for q in quality.by_tag):
        text = ngettext(
            "Define the {n} tag that has no definition, so that the judge knows what it means.",
            "Define the {n} tags that have no definition, so that the judge knows what they mean.",
            undefined,
        )
        steps.append(NextStep(text, "tag list"))
    return steps or [
        NextStep(_("No tag stands out as poor. Review the most doubted rows to clean up the rest."), "review")
    ]


def _fix(quality: Quality, tag: TagQuality) -> str:
    assert tag.precision
    name = tag.tag.name
    usual = next((m for m in quality.confusions if m.predicted == tag.tag and len(m.feedback_ids) > 1), None)
    if usual:
        fix = _("Tell the tagger how {tag} differs from {other}.", tag=name, other=usual.right.name)
    else:
        fix = _("Give the tagger a stricter definition of {tag}.", tag=name)
    count = _(
        "Only about {right:,} of its {rows:,} rows belong there.",
        right=round(tag.precision.estimate * tag.rows),
        rows=tag.rows,
    )
    return f"{fix} {count}"
