"""A period day by day, why it changed, and how each part of the chain has gone."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np

from indicators.figures.figures import Figures
from indicators.figures.progress import known
from indicators.figures.recent import WEEKS, recent_sales, weekly
from indicators.language import _, dotted
from widgets.content.table import Column, Row, Table, measure_cells, measure_column
from widgets.content.tables import sales
from widgets.content.tables.stores import by_area
from widgets.content.why_wording import causes, driver_link, driver_name, why_sentence, why_title
from widgets.content.wording import Wording


def days(wording: Wording) -> Table | None:
    if (figures := wording.figures) is None or figures.headline is None or figures.period.is_one_day:
        return None
    chosen = [figures.measured.chosen] if figures.measured.chosen else []
    columns = [
        Column("day", _("Day"), "day"),
        Column("amount", wording.basis(), "money"),
        *map(measure_column, chosen),
        Column("paired", _("Paired day"), "day"),
        Column("baseline", _("Baseline"), "money"),
        Column("change", _("Change"), "change"),
        Column("projected", _("Projected"), "estimate"),
        Column("reason", _("Reason")),
    ]
    reasons = dict.fromkeys(figures.trend.unclosed, _("still coming in")) | dict.fromkeys(
        figures.trend.missing, _("no figures")
    )
    lines = {each.day: each for each in figures.trend.days}

    def row(day: date) -> Row:
        line = lines[day]
        return {
            **vars(line),
            **measure_cells(chosen, lambda _measure: line.values[0]),
            "change": line.change,
            "reason": _("still coming in") if line.is_open else reasons.get(day),
        }

    return Table("days", _("Days"), columns, list(lines), row)


def drivers(wording: Wording) -> Table | None:
    if (why := wording.snapshot.why) is None:
        return None
    columns = [
        Column("name", _("Name")),
        Column("amount", _("Difference"), "signed"),
        Column("unexpected", _("Beyond the others' pace"), "estimate", 0),
        Column("since", _("Since"), "day"),
    ]
    rows = [
        {**vars(each), "name": driver_name(each, wording), "narrow": driver_link(each)}
        for each in why.in_order
    ]
    others = {"name": _("All others") if rows else _("All together"), "amount": why.others}
    rows.insert(0 if why.is_from_the_rest else len(rows), others)
    footnote = " ".join([why_sentence(why, wording), causes(why, wording)]).strip()
    return Table.of("drivers", _("Why"), columns, rows, note=why_title(why, wording), footnote=footnote)


def places(wording: Wording) -> Table | None:
    """The next level of the hierarchy or, under its last, the stores."""
    if (figures := wording.figures) is None or (stores := figures.stores) is None or len(stores.order) < 2:
        return None
    level, chosen = wording.snapshot.level, [stores.measured.chosen] if stores.measured.chosen else []
    columns = [*_columns(wording), *map(measure_column, chosen)]
    if (areas := by_area(wording)) is None or len(areas.keys) < 2:
        return Table(
            "places",
            _("Stores"),
            columns,
            stores.order.tolist(),
            lambda each: {
                **_store(each, figures),
                **measure_cells(chosen, partial(stores.measured.of_store, each)),
            },
        )

    def row(name: str) -> Row:
        own = areas.row(name)
        return {**own, "weeks": _weeks(figures, own["cell"], level), "tone": None}

    return Table("places", areas.title, columns, areas.keys, row)


def channels_and_brands(wording: Wording) -> Table | None:
    if (figures := wording.figures) is None:
        return None
    table, ids = sales.channels(wording), [each.id for each in figures.roster.channels]

    def with_weeks(row: Row) -> Row:
        return {**row, "weeks": _weeks(figures, ids.index(row["id"]), "channel")}

    channels = (
        sorted(map(with_weeks, table.rows), key=lambda each: -each["amount"])
        if table and len(table.keys) > 1
        else []
    )
    brands = [
        {**vars(each), "change": each.change, "narrow": ("brand", each.id)}
        for each in wording.snapshot.brands
    ]
    title = _("Channels and brands") if channels and brands else _("Channels") if channels else _("Brands")
    columns = [*_columns(wording), Column("attained", _("Of target"), "share", 2)]
    return Table.of("parts", title, columns, [*channels, *brands])


def slipping(wording: Wording) -> Table | None:
    if (figures := wording.figures) is None or (stores := figures.stores) is None or len(stores.order) < 2:
        return None
    recent, name, weeks = figures.recent, *_columns(wording)[:2]
    listed = set(stores.order.tolist())
    flags = {each.store: each for each in (recent.flags if recent else ()) if each.store in listed}
    columns = [
        name,
        replace(weeks, need=5),
        Column("since", _("Since"), "day", 8),
        Column("gap", _("Gap"), "estimate", 3),
        Column("change", _("Against expected"), "change", label=_("Gap, %")),
    ]

    def row(number: int) -> Row:
        flag = flags[number]
        return {**_store(number, figures), "since": flag.since, "gap": flag.money, "change": flag.ratio - 1}

    waiting = (
        _("Loading history to judge stores by.")
        if wording.snapshot.status.is_loading_trends
        else _("This takes several weeks of history.")
    )
    note = wording.formats.count(len(flags)) if flags else ""
    return Table(
        "slipping",
        _("Weak for a week or more"),
        columns,
        list(flags),
        row,
        note,
        footnote=_("The gap is since that day, against the store's earlier weeks.") if flags else "",
        if_empty=_("No store is slipping.") if recent else waiting,
    )


def winners(wording: Wording) -> Table | None:
    return _movers(wording, "winners", _("Stores that gained most"), 1)


def losers(wording: Wording) -> Table | None:
    return _movers(wording, "losers", _("Stores that lost most"), -1)


def side_by_side(wording: Wording) -> Table | None:
    snapshot = wording.snapshot
    if not (snapshot.figures and snapshot.beside):
        return None
    rows = []
    for figures in (snapshot.figures, snapshot.beside):
        if total := sales.total(Wording(replace(snapshot, figures=figures))):
            name = dotted(*wording.filters(figures.roster.scope)) or _("All stores")
            attained, members = (
                figures.target and figures.target.attained,
                figures.members and figures.members.member,
            )
            more = {"attained": attained, "members": members, "weeks": _weeks(figures)}
            rows.append({**total.rows[0], **more, "name": name})
    columns = [
        *_columns(wording),
        Column("orders", _("Orders"), "count", 7),
        Column("average", _("Average paid"), "money", 6),
        *(measure_column(each, need=8) for each in snapshot.figures.measured.shown),
        Column("refunds", _("Refunds"), "money", 2),
        Column("members", _("Member sales"), "share", 3),
        Column("attained", _("Of target"), "share", 5),
    ]
    return Table.of("beside", _("Side by side"), columns, rows)


def _movers(wording: Wording, key: str, title: str, sign: int) -> Table | None:
    """Of those that traded in both periods."""
    if (figures := wording.figures) is None or not figures.stores or not (sides := figures.by("id").alike):
        return None
    moved = sides[0].floats - sides[1].floats
    order = [each for each in np.argsort(-sign * moved, kind="stable").tolist() if sign * moved[each] > 0]
    columns = [*_columns(wording), Column("moved", _("Difference"), "signed", 8)]
    return Table(
        key,
        title,
        columns,
        order,
        lambda each: {**_store(each, figures), "moved": round(moved[each])},
        note=_("of those that traded in both periods"),
        if_empty=_("None"),
    )


def _columns(wording: Wording) -> list[Column]:
    has_weeks = wording.figures and wording.figures.recent
    return [
        Column("name", _("Name")),
        Column("weeks", _("{count} weeks", count=WEEKS), "shape", 4 if has_weeks else 0, is_exported=False),
        Column("amount", wording.basis(), "money", is_strong=True),
        Column("change", _("Change"), "change"),
    ]


def _store(number: int, figures: Figures) -> Row:
    assert figures.stores is not None
    store = figures.stores.roster[number]
    return {
        "name": store.name,
        "weeks": _weeks(figures, number, "id"),
        "amount": int(figures.stores.amount[number]),
        "change": known(figures.stores.change[number]),
        "narrow": ("id", store.id),
    }


def _weeks(figures: Figures, cell: int = 0, *by: str) -> Callable[[], tuple[float, ...]]:
    """It is worked out only for a row that is drawn."""
    days, scope = figures.total.days.slow, figures.roster.scope
    return lambda: weekly(recent_sales(days, scope, by)[:, cell]) if figures.recent else ()
