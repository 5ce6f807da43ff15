"""Counts and what moved, in words and as records. A page, a command and the report all say it this way."""

from collections.abc import Sequence

from faithfulness.files.writing import Cell
from faithfulness.i18n import _, ngettext, percent
from faithfulness.quality.changes import Change, Changes
from faithfulness.quality.counts import Count, TrueCounts

_NAMED_LENDERS = 3


def label(counts: TrueCounts) -> str:
    return _("the week of {day}", day=counts.scope.week) if counts.scope.week else counts.run.name


def figure(count: Count) -> str:
    return f"{count.estimate:,} ({span(count)})"


def span(count: Count) -> str:
    if count.interval is None:
        return _("unchecked")
    if not count.interval.width:
        return _("exact")
    return _("{low:,} to {high:,}", low=round(count.interval.low), high=round(count.interval.high))


def share(value: float) -> str:
    """Finer than other shares, since most tags are on few rows."""
    return f"{max(value, 0.001):.1%}".replace(".0", "") if 0 < value < 0.0995 else percent(value)


def footing(counts: TrueCounts) -> list[str]:
    """What the counts rest on."""
    own, loans = len(counts.footing.own), counts.footing.loans
    if counts.reviewed == counts.rows and all(count.interval for count in counts.in_use):
        return [_("Every row has been reviewed, so this is exact.")]
    if not any(count.interval for count in counts.by_tag):
        said = [_("Unchecked: these are the tagger's own counts. An audit of 20 rows or more corrects them.")]
    elif loans:
        names = [loan.run.name for loan in loans[:_NAMED_LENDERS]] + ["…"] * (len(loans) > _NAMED_LENDERS)
        lent = {"others": sum(len(loan.rows) for loan in loans), "names": ", ".join(names)}
        said = [
            _("From {own:,} audited rows of this run, and {others:,} of {names}.", own=own, **lent)
            if own
            else _(
                "This run has no audit yet. Its counts are corrected with {others:,} audited rows of {names}.",
                **lent,
            )
        ]
    else:
        said = [ngettext("From {n} audited row of this run.", "From {n} audited rows of this run.", own)]
    if contradicted := counts.footing.contradicted:
        said.append(
            _(
                "The audit of {name} found other mistakes than those since, so it is left out.",
                name=contradicted.name,
            )
        )
    return said


def verdict(changes: Changes) -> str:
    """One line on the whole comparison."""
    name = label(changes.before)
    if not changes.by_tag:
        return _("{name} has no such rows to compare with.", name=name)
    if changes.movers and changes.now.scope.week:
        return _("In {now}, against {name}", now=label(changes.now), name=name)
    if changes.movers:
        return _("Against {name}", name=name)
    if not changes.same_tagger and not any(c.now.interval and c.before.interval for c in changes.by_tag):
        return _(
            "The tagger changed since {name}. Both need an audit before they can be compared.", name=name
        )
    if changes.now.scope.week:
        return _(
            "In {now}, nothing rose or fell against {name} by more than chance would explain.",
            now=label(changes.now),
            name=name,
        )
    return _("Nothing rose or fell against {name} by more than chance would explain.", name=name)


def direction(change: Change) -> str:
    return "▲ " + _("Rose") if change.moved == "up" else "▼ " + _("Fell")


def movement(change: Change) -> str:
    return _(
        "from {before} to {now} of rows (was {was:,}, now {count:,})",
        before=share(change.share_before),
        now=share(change.share),
        was=change.before.estimate,
        count=change.now.estimate,
    )


def mover(change: Change) -> str:
    return f"{'▲' if change.moved == 'up' else '▼'} {change.now.tag.name}: {movement(change)}"


def lines(counts: TrueCounts, changes: Changes | None, limit: int | None = None) -> list[str]:
    """For a terminal: what moved, then the largest counts."""
    said = []
    if changes:
        moved = (f"  {mover(c)}" for c in changes.movers)
        said += [verdict(changes), *moved, ""]
    shown = counts.in_use[:limit]
    width = max((len(figure(count)) for count in shown), default=0)
    said.append(_("True count (95% interval), the tagger's count, and the tag"))
    said += [f"  {figure(c):<{width}}  {c.tagged:>7,}  {'  ' * c.depth}{c.tag.name}" for c in shown]
    if left := len(counts.in_use) - len(shown):
        said.append("  " + more_tags(left))
    return [*said, *footing(counts)]


def more_tags(left: int) -> str:
    return ngettext("and {n} smaller tag", "and {n} smaller tags", left)


def header(changes: Changes | None) -> Sequence[str]:
    return ["tag", "tagged", "estimate", "low", "high", "parent", *(["before", "moved"] if changes else [])]


def records(counts: TrueCounts, changes: Changes | None) -> list[list[Cell]]:
    by_id = changes.of(counts) if changes else {}
    found = []
    for count in counts.by_tag:
        ends = [round(count.interval.low), round(count.interval.high)] if count.interval else [None, None]
        record: list[Cell] = [count.tag.name, count.tagged, count.estimate, *ends, count.tag.parent or None]
        if changes:
            change = by_id.get(count.tag.id)
            record += [change.before.estimate, change.moved] if change else [None, None]
        found.append(record)
    return found


def as_record(counts: TrueCounts, changes: Changes | None) -> dict[str, object]:
    changes = changes if changes and changes.now.scope == counts.scope else None
    return {
        "run": counts.run.name,
        "rows": counts.rows,
        "audited": len(counts.footing.own),
        "borrowed": [{"run": loan.run.name, "rows": len(loan.rows)} for loan in counts.footing.loans],
        "against": changes and {"run": changes.before.run.name, "rows": changes.before.rows},
        "counts": [dict(zip(header(changes), record, strict=True)) for record in records(counts, changes)],
    }
