"""The store that a view has been narrowed to: its weeks, its brands and what has been said about it."""

import math
from operator import itemgetter

from indicators.details.products import Products
from indicators.figures.recent import WEEKS
from indicators.language import _, dotted
from widgets.content.detail_wording import age_of, is_marked
from widgets.content.store_wording import HANDLED_MARK
from widgets.content.table import Column, Table
from widgets.content.wording import Wording


def store_number(wording: Wording) -> int | None:
    stores = wording.stores if wording.snapshot.scope.store else None
    return int(stores.order[0]) if stores and len(stores.order) else None


def weeks(wording: Wording) -> Table | None:
    if (
        (number := store_number(wording)) is None
        or not wording.figures
        or (recent := wording.figures.recent) is None
    ):
        return None
    columns = [
        Column("day", _("Day"), "day"),
        Column("amount", wording.basis(), "money"),
        Column("expected", _("Expected"), "estimate"),
    ]
    days = zip(
        recent.days, recent.sales[:, number].tolist(), recent.expected[:, number].tolist(), strict=True
    )
    rows = [
        {
            "day": day,
            "amount": None if math.isnan(sold) else round(sold),
            "expected": due if due > 0 else None,
        }
        for day, sold, due in days
    ]
    return Table.of("weeks", _("The last {count} weeks", count=WEEKS), columns, rows[-7 * WEEKS :])


def earlier_flags(wording: Wording) -> Table | None:
    if (
        (number := store_number(wording)) is None
        or not wording.figures
        or (recent := wording.figures.recent) is None
    ):
        return None
    columns = [
        Column("name", _("Day")),
        Column("reason", _("Reason")),
        Column("gap", _("Gap"), "estimate", 5),
    ]
    rows = [
        {
            "name": wording.formats.day(day),
            "reason": _("{share} of expected", share=wording.formats.percent(ratio))
            if ratio
            else _("No sale all day"),
            "gap": gap,
            "narrow": ("day", str(day)),
        }
        for day, ratio, gap in recent.odd_days(number)
    ]
    return Table.of(
        "earlier",
        _("Earlier flags"),
        columns,
        rows,
        note=_("by whole days"),
        if_empty=_("No day was out of line."),
    )


def brand_gaps(wording: Wording) -> Table | None:
    """Each brand against what it would sell there with the share that it has among the store's peers."""
    answer = wording.snapshot.details.get("store")
    if store_number(wording) is None or answer is None or not isinstance(products := answer.result, Products):
        return None
    own, theirs = (
        {each.id: each.amount for each in products.brands},
        sum(each.amount for each in products.peers),
    )
    rows = [
        {
            "name": each.name,
            "amount": own.get(each.id, 0),
            "gap": own.get(each.id, 0) - due,
            "narrow": ("brand", each.id),
        }
        | {"change": own.get(each.id, 0) / due - 1}
        for each in products.peers
        if each.id and each.amount > 0 and theirs > 0 and (due := products.amount * each.amount / theirs) > 0
    ]
    columns = [
        Column("name", _("Brand")),
        Column("amount", wording.basis(), "money", 3),
        Column("gap", _("Gap"), "estimate", is_strong=True),
        Column("change", _("Against expected"), "change", 5, label=_("Gap, %")),
    ]
    note = wording.formats.days(max(answer.ask.first, products.since or answer.ask.first), answer.ask.last)
    note = dotted(note, age_of(answer, wording.snapshot, wording) * is_marked(answer, wording.snapshot))
    return Table.of(
        "brands", _("Brands against its peers"), columns, sorted(rows, key=itemgetter("gap")), note=note
    )


def call_log(wording: Wording) -> Table | None:
    if wording.figures is None:
        return None
    columns = [Column("name", _("Note")), Column("when", _("Time")), Column("by", _("By"), need=5)]
    rows = [
        {
            "name": dotted(
                HANDLED_MARK * each.is_handled,
                each.text or (_("Handled") if each.is_handled else _("Reopened")),
            ),
            "when": wording.time(each.at),
            "by": each.by,
        }
        for each in wording.snapshot.desk.log
    ]
    nothing = (
        _("No calls have been logged.")
        if wording.snapshot.scope.store
        else _("Choose a store to see its own page.")
    )
    return Table.of("calls", _("Call log"), columns, rows, if_empty=nothing)
