"""A comparison in words and as a record, the same on its page and in the terminal."""

from faithfulness.i18n import _, ngettext, percent
from faithfulness.quality.comparison import Comparison, Measure
from faithfulness.quality.wording import ends
from faithfulness.stats.intervals import Estimate


def headline(found: Comparison) -> str:
    return {
        "same": _("The two runs have the same tags"),
        "unknown": _("Not known yet"),
        "better": _("The new run's tags are better"),
        "worse": _("The new run's tags are worse"),
        "stricter": _("A trade: the new run has fewer wrong tags, but misses more"),
        "looser": _("A trade: the new run misses fewer tags, but has more wrong ones"),
        "too close": _("Too close to call"),
    }[found.outcome]


def measures(found: Comparison) -> list[tuple[str, str, str, str]]:
    """What is measured, the old run's figure, the new one's, and the change."""
    lines = []
    for name, measure in (
        (_("Tags that are right (precision)"), found.precision),
        (_("Found when they belong (recall)"), found.recall),
    ):
        if found.differing and measure.change:
            change = _("{change:+.1f} points", change=100 * measure.change.estimate)
            old, new = ("–" if level is None else percent(level) for level in (measure.first, measure.second))
            lines.append((name, old, new, change + _range(measure.change.scaled(100), "+.1f")))
    if found.differing and found.found and not found.recall.change:
        lines.append(
            (_("Right tags found"), "–", "–", f"{found.found.estimate:+,.0f}{_range(found.found, '+,.0f')}")
        )
    return lines


def footing(found: Comparison) -> list[str]:
    said = [
        _(
            "The runs share {shared:,} pieces of feedback, and tag {differing:,} of them differently.",
            differing=found.differing,
            shared=found.shared,
        )
    ]
    if found.outcome not in ("same", "unknown"):
        said.append(_("The answer rests on reviews of {reviewed:,} of those.", reviewed=found.reviewed))
    if found.quoted:
        said.append(
            ngettext(
                "{n} more is left out, because the tagger's prompt quoted it.",
                "{n} more are left out, because the tagger's prompt quoted them.",
                found.quoted,
            )
        )
    return said


def nothing_shared(found: Comparison) -> str:
    if found.quoted:
        return _(
            "The tagger's prompt quoted all the feedback that these runs share. Compare them on its test rows."
        )
    return _("These runs have no feedback in common. Choose two runs over the same feedback.")


def as_text(found: Comparison) -> str:
    lines = [f"  {name}: {old} → {new}, {change}" for name, old, new, change in measures(found)]
    left = len(found.unreviewed)
    waiting = ngettext("{n} differing row is unreviewed.", "{n} differing rows are unreviewed.", left)
    return "\n".join([headline(found), *lines, *footing(found), *([waiting] if left else [])])


def as_record(found: Comparison) -> dict[str, object]:
    def measure(of: Measure) -> dict[str, object]:
        return {"old": of.first, "new": of.second, "change": ends(of.change)}

    return {
        "outcome": found.outcome,
        "precision": measure(found.precision),
        "recall": measure(found.recall),
        "right_tags_gained": ends(found.found),
        "shared": found.shared,
        "differing": found.differing,
        "reviewed": found.reviewed,
        "unreviewed": len(found.unreviewed),
        "quoted": found.quoted,
        "by_tag": [
            {"tag": c.tag.name}
            | {name: getattr(c, name).total for name in ("gained", "lost", "better", "worse")}
            for c in found.by_tag
        ],
    }


def _range(estimate: Estimate, spec: str) -> str:
    low, high = format(estimate.low, spec), format(estimate.high, spec)
    return "" if low == high else " (" + _("{low} to {high}", low=low, high=high) + ")"
