"""The period's total, and what it is made of."""

from decimal import Decimal
from functools import partial

from indicators.figures.measured import Measured
from indicators.figures.pulse import UPLIFT_MINUTES
from indicators.language import _
from indicators.model.measures import Measure
from widgets.content.milestone_wording import MilestoneWording
from widgets.content.table import Column, Row, Table, measure_cells, measure_column
from widgets.content.wording import Wording, group_name


def total(wording: Wording) -> Table | None:
    if (figures := wording.figures) is None or (headline := figures.headline) is None:
        return None
    totals, target, close = headline.totals, figures.target, figures.projection
    columns = [
        Column("name", _("Name"), need=0),
        Column("amount", wording.basis(), "money", label=wording.headline_label()),
        Column("sales", _("Paid"), "money"),
        Column("refunds", _("Refunds"), "money"),
        Column("orders", _("Orders"), "count"),
        Column("member_sales", _("Member sales"), "money"),
        *map(measure_column, figures.measured.shown),
        Column("change", _("Change"), "change"),
        Column("target", _("Target"), "money"),
        Column("due", _("Share due by now"), "share"),
        Column("low", _("Close, low"), "estimate"),
        Column("mid", _("Projected close"), "estimate"),
        Column("high", _("Close, high"), "estimate"),
        Column("average", _("Average paid"), "money"),
    ]
    row = {
        "name": _("Total"),
        "amount": headline.amount,
        "average": headline.average_order,
        "change": figures.change and figures.change.ratio,
        **vars(totals),
        **(vars(target) if target else {}),
        **(vars(close) if close else {}),
        **measure_cells(figures.measured.shown, figures.measured.total),
    }
    return Table.of("total", _("Total"), columns, [row])


def channels(wording: Wording) -> Table | None:
    if (figures := wording.figures) is None or figures.channels is None:
        return None
    columns = [
        Column("id", _("Id"), need=0),
        Column("name", _("Name")),
        Column("amount", wording.basis(), "money", is_strong=True),
        Column("change", _("Change"), "change", 8),
        Column("target", _("Target"), "money", 0),
        Column("attained", _("Of target"), "share", 5),
        Column("group", _("Group"), need=2),
    ]
    rows = [
        {
            "id": each.channel.id,
            "name": each.channel.name,
            "amount": each.amount,
            "change": each.change,
            **(vars(each.target) if each.target else {}),
            "group": group_name(own.group),
            "narrow": ("channel", each.channel.id),
        }
        for own in figures.channels.groups
        for each in own.lines
    ]
    return Table.of("channels", _("Channels"), columns, rows, footnote=wording.gap(figures.channels.gap))


def comparisons(wording: Wording) -> Table | None:
    columns = [
        Column("name", _("Name")),
        Column("day", _("Day"), "day"),
        Column("ours", _("Compared amount"), "money"),
        Column("theirs", _("Baseline"), "money"),
        Column("change", _("Change"), "change"),
        Column("ratio", _("Like for like"), "change"),
        Column("stores", _("Stores on both sides"), "count"),
        Column("reason", _("Reason")),
    ]
    rows = [
        {
            "name": wording.baseline(each.baseline),
            "day": each.baseline.day,
            "ours": each.our_amount,
            "theirs": each.their_amount,
            "change": each.ratio,
            "reason": each.reason and wording.against(each),
            **(vars(each.like_for_like) if each.like_for_like else {}),
        }
        for each in (wording.figures.changes if wording.figures and wording.figures.headline else ())
    ]
    return Table.of("comparisons", _("Comparisons"), columns, rows)


def hours(wording: Wording) -> Table | None:
    if (figures := wording.figures) is None or (found := figures.hours) is None:
        return None
    chosen = [figures.measured.chosen] if figures.measured.chosen and figures.period.is_one_day else []
    columns = [
        Column("day", _("Day"), "day", need=9 if len(found.days) > 1 else 0),
        Column("time", _("Time")),
        Column("amount", wording.basis(), "money"),
        Column("baseline", _("Baseline"), "money"),
        *map(measure_column, chosen),
        Column("reason", _("Reason")),
    ]
    rows = [
        {"day": each.day, "time": f"{each.hour:02}:00", "amount": each.amount}
        | dict(measure_cells(chosen, partial(_in_slot, figures.measured, each.slot)))
        | (
            {"reason": _("still coming in")}
            if each.is_open
            else {"baseline": found.baseline_amounts[each.slot] if found.baseline else None}
        )
        for each in found.elapsed
    ]
    return Table.of("hours", _("Hours"), columns, rows, footnote=wording.gap(found.gap))


def _in_slot(measured: Measured, slot: int, measure: Measure) -> Decimal | None:
    return measured.by_slot(measure).at(slot)


def events(wording: Wording) -> Table | None:
    if (figures := wording.figures) is None or figures.pulse is None:
        return None
    columns = [
        Column("name", _("Event")),
        Column("time", _("Time"), need=3),
        Column("minutes", _("Minutes"), "count", 0),
        Column("sold", wording.basis(), "money", 0),
        Column("expected", _("Expected"), "estimate", 0),
        Column("gain", _("Uplift"), "estimate"),
        Column("ratio", _("Change"), "change"),
    ]
    rows = [
        {**vars(each), "time": wording.minute_of_day(each.minute), "ratio": each.ratio}
        | {"gain": each.expected and each.sold - each.expected}
        for each in figures.pulse.events
        if each.minutes
    ]
    return Table.of(
        "events", _("Events"), columns, rows, note=_("in the first {count} min", count=UPLIFT_MINUTES)
    )


def minutes(wording: Wording) -> Table | None:
    if (figures := wording.figures) is None or (pulse := figures.pulse) is None:
        return None
    names = {each.minute: each.name for each in pulse.events}
    columns = [
        Column("time", _("Time")),
        Column("amount", wording.basis(), "money"),
        Column("event", _("Event")),
        Column("reason", _("Reason")),
    ]
    rows = [
        {
            "time": wording.minute_of_day(minute),
            "amount": amount,
            "event": names.get(minute),
            "reason": _("still coming in") if minute >= pulse.settled else None,
        }
        for minute, amount in enumerate(pulse.amounts)
    ]
    return Table.of("minutes", _("Minutes"), columns, rows)


def milestones(wording: Wording) -> Table | None:
    words = MilestoneWording(wording)
    columns = [Column("name", _("Milestone")), Column("time", _("Time")), Column("lead", _("Compared with"))]
    rows = [
        {"name": words.name(each), "time": words.when(each), "lead": words.lead(each, is_named=True)}
        for each in (words.found.marks if words.found else ())
    ]
    return Table.of("milestones", _("Milestones"), columns, rows)


def outlook(wording: Wording) -> Table | None:
    """In words, since its lines are of different kinds. The total's table has their figures."""
    if (figures := wording.figures) is None or figures.headline is None:
        return None
    formats, target, sold = wording.formats, figures.target, figures.headline.amount
    rows: list[Row] = []

    def add(name: str, value: str, *, is_strong: bool = False) -> None:
        rows.append({"name": name, "value": value, "is_strong": is_strong})

    if target:
        add(_("Target"), formats.round_money(target.target))
        add(_("Sold, {share}", share=wording.attained(target.attained)), formats.short_money(sold))
    if target and target.due is not None:
        due = round(target.target * target.due)
        add(_("Due by now, {share}", share=formats.percent(target.due)), formats.short_money(due))
        lead = formats.short_money(abs(sold - due))
        add(_("Ahead by") if sold >= due else _("Behind by"), lead, is_strong=True)
    if close := figures.projection:
        add(_("Projected close"), formats.rough_money(close.mid), is_strong=True)
        add(_("80% range"), formats.span(close.low, close.high))
    elif wording.heading_for():
        add(wording.heading_for(), " ")
    columns = [Column("name", "", is_exported=False), Column("value", "", "count", is_exported=False)]
    return Table.of("outlook", _("Outlook"), columns, rows, note=wording.shape())


def campaign_days(wording: Wording) -> Table | None:
    """Only in a view of the whole campaign. Its open day is set against the paired one, cut alike."""
    if (figures := wording.figures) is None or figures.campaign is None or figures.period.is_one_day:
        return None
    columns = [
        Column("name", _("Day"), label=""),
        Column("amount", wording.basis(), "money", label=""),
        Column("change", _("Change"), "change", label=""),
    ]
    rows = [
        {
            "name": wording.formats.day(each.day),
            "amount": each.amount,
            "change": figures.campaign.change_on_paired_day if each.day == figures.day else each.change,
            "is_strong": each.day == figures.day,
            "narrow": ("day", str(each.day)),
        }
        for each in reversed(figures.trend.days)
        if each.day <= figures.day and figures.period.kind == "campaign"
    ]
    note = _("vs {baseline}", baseline=wording.last_campaign())
    return Table.of("campaign", _("Latest days"), columns, rows, note=note)
