"""Stores, the areas that they make up, and those that need a call."""

from functools import partial

import numpy as np

from indicators.anomalies.findings import Standing
from indicators.figures.areas import Area, areas
from indicators.figures.comparison import like_for_like
from indicators.figures.figures import Figures
from indicators.figures.progress import known, progress
from indicators.figures.ranking import Stores
from indicators.language import _, dotted
from indicators.model.money import SCALE
from widgets.content.store_wording import INCIDENT_MARK, StoreWording, flag_word, standing_words, why_unjudged
from widgets.content.table import Column, Row, Table, measure_cells, measure_column, tone_of
from widgets.content.wording import Wording, level_words

WATCH_MARK = "◆"
_shown = partial(Column, is_exported=False)
_exported = partial(Column, need=0)


def all_stores(wording: Wording) -> Table | None:
    """By rank. A row's key is its store's number."""
    if (stores := wording.stores) is None:
        return None
    ranks = np.zeros(len(stores.roster), np.int64)
    ranks[stores.order] = stores.rank
    return Table(
        "stores",
        _("Stores"),
        _store_columns(stores, wording),
        stores.order.tolist(),
        lambda number: {"rank": int(ranks[number]) or None, **_store_row(number, stores, wording)},
        note=flags_day(wording),
        footnote=wording.gap(stores.gap) or StoreWording(wording).yardstick(stores),
        if_empty=_("No store matches."),
    )


def flags_day(wording: Wording) -> str:
    """Over a longer period, flags are of its last day."""
    snapshot = wording.snapshot
    return (
        ""
        if snapshot.period.is_one_day
        else _("flags are of {day}", day=wording.formats.day_of_month(snapshot.day))
    )


def _store_columns(stores: Stores, wording: Wording) -> list[Column]:
    """One that no store has a figure for is not on screen."""
    listed, measured, count = stores.order, stores.measured, len(stores.order)

    def largest(values: np.ndarray) -> float:
        return float(np.nan_to_num(np.abs(values[listed])).max(initial=0))

    def need(level: int, has_figures: object) -> int:
        return level if has_figures else 0

    states = (
        _("No sale since {time}", time="88:88"),
        _("{share} of expected", share="88%"),
        _("Rank {then} → {now}", then=88, now=wording.formats.count(count)),
        _("Snoozed to {time}", time="88:88"),
        *(StoreWording(wording).finding(each) for each in stores.flags.values() if each.since),
    )
    has_hours = len(stores.details.trading_slots) > 1
    moves = f"▲ {count // 10}"
    return [
        _shown("watch", "", need=need(9, wording.snapshot.desk.watched), widest=(WATCH_MARK,)),
        Column("rank", _("Rank"), "count", widest=(count,)),
        _exported("gained", _("Move"), "count"),
        _shown("move", _("Move"), need=need(4, stores.ranked_since is not None), widest=(moves,)),
        _exported("id", _("Id")),
        Column("name", _("Name"), label=_("Store"), widest=("",)),
        _exported("region", _("Region")),
        _exported("city", _("City")),
        *(
            _exported(f"of {each}", level_words(each).singular)
            for each in wording.snapshot.business.hierarchy
            if each not in ("region", "city")
        ),
        Column(
            "amount",
            wording.basis(),
            "full",
            is_strong=not measured.chosen,
            widest=(int(largest(stores.amount)) + 10**7,),
        ),
        *(
            measure_column(
                each,
                is_strong=each == measured.chosen,
                need=9 if each == measured.chosen else 7 if each.formula else 3,
                widest=(-largest(measured.by_store(each).floats) * (1 if each.kind == "share" else SCALE),),
            )
            for each in measured.shown
        ),
        Column(
            "expected",
            _("Expected"),
            "estimate",
            need(7, largest(stores.expected)),
            widest=(-largest(stores.expected),),
        ),
        Column("change", _("Change"), "change", need(5, largest(stores.change + 2)), widest=(1.88, 0.088)),
        _exported("target", _("Target"), "money"),
        _shown("attained", _("Target"), "share", need(1, largest(stores.target)), widest=("188%",)),
        Column(
            "orders",
            _("Orders"),
            "count",
            need(2, stores.has_orders[listed].any()),
            widest=(int(largest(stores.orders)),),
        ),
        _shown("hours", _("Gap by hour") if stores.yardstick else _("Hours"), "shape", need(6, has_hours)),
        _shown("state", _("State"), need=8, widest=tuple(f"▼ {each}" for each in states)),
        _exported("flag", _("Flag")),
        _exported("reason", _("Reason")),
        _exported("gap", _("Gap"), "estimate"),
        _exported("handled", _("Handled")),
        _exported("manager", _("Manager"), "contact"),
        _exported("phone", _("Phone"), "contact"),
    ]


def _store_row(number: int, stores: Stores, wording: Wording) -> Row:
    store, flag, desk = stores.roster[number], stores.flags.get(number), wording.snapshot.desk
    words, note = StoreWording(wording), desk.handling(store.id, flag)
    amount, target = int(stores.amount[number]), known(stores.target[number])
    gained = int(stores.places_gained[number])
    return {
        **vars(store),
        **{f"of {name}": value for name, value in store.others.items()},
        **measure_cells(stores.measured.shown, partial(stores.measured.of_store, number)),
        "watch": WATCH_MARK if store.id in desk.watched else "",
        "gained": None if stores.ranked_since is None else gained,
        "move": f"{'▲' if gained > 0 else '▼'} {abs(gained)}" if gained else "",
        "amount": amount,
        "expected": known(stores.expected[number]),
        "change": known(stores.change[number]),
        "target": None if target is None else round(target),
        "attained": wording.attained(amount / target) if target else None,
        "orders": int(stores.orders[number]) if stores.has_orders[number] else None,
        "hours": partial(_hours, number, stores),
        "state": words.state(number, stores),
        "flag": flag and flag_word(flag.kind),
        "reason": words.reason(flag) if flag else standing_words(Standing(stores.standings[number])),
        "gap": flag and flag.money,
        "handled": note and words.note(note),
        "tone": flag and tone_of(flag, needs_call=desk.needs_call(store.id, flag)),
    }


def _hours(number: int, stores: Stores) -> tuple[float, ...]:
    """Against what is expected, since even a failing store's plain hours rise towards the evening.

    The open hour is left off, or every store would seem to crash.
    """
    details = stores.details
    if stores.yardstick:
        return details.running_gap(number)
    if not (hours := details.hours(number)):
        return ()
    slots = details.trading_slots
    first = next((slot for slot in slots if hours[slot]), slots.start)
    return hours[max(first - 1, slots.start) : slots.stop]


def incidents(wording: Wording) -> Table | None:
    words = StoreWording(wording)
    rows = [
        {"name": words.incident_title(each), "reason": words.incident_reason(each), "gap": each.money}
        for each in (wording.stores.incidents if wording.stores else ())
    ]
    return Table.of("incidents", _("Incidents"), _trouble_columns(), rows)


def flagged(wording: Wording) -> Table | None:
    if (stores := wording.stores) is None:
        return None
    return Table(
        "flagged",
        _("Needs attention"),
        _trouble_columns(),
        list(stores.flags),
        lambda number: {**_store_row(number, stores, wording), "narrow": ("id", stores.roster[number].id)},
        note=flags_day(wording),
        if_empty=why_unjudged(stores.unjudged) if stores.unjudged else _("No store is flagged"),
    )


def _trouble_columns() -> list[Column]:
    return [Column("name", _("Name")), Column("reason", _("Reason")), Column("gap", _("Gap"), "estimate")]


def by_area(wording: Wording) -> Table | None:
    """Regions or, inside one, the next level of the stores' hierarchy. A row's key is its name."""
    if (figures := wording.figures) is None or (stores := figures.stores) is None:
        return None
    snapshot, words, chosen = wording.snapshot, level_words(wording.snapshot.level), stores.measured.chosen
    found = {each.name or "": each for each in areas(figures, stores, snapshot.desk, snapshot.level)}
    summary, cells = figures.by(snapshot.level), [each.cell for each in found.values()]
    best = max([1, *summary.sales.amounts[cells].tolist()])
    has_pace = any((own := progress(summary, each)) and own.pace is not None for each in cells)
    calls = "▼ " + _("{count} to call", count=88)
    columns = [
        Column("rank", _("Rank"), "count"),
        Column("name", _("Name"), label=words.singular),
        _shown("bar", "", "shape", 0 if chosen else 2),
        Column("amount", wording.basis(), "money", is_strong=not chosen),
        *(
            measure_column(each, is_strong=each == chosen, need=9 if each == chosen else 3)
            for each in stores.measured.shown
        ),
        Column("ratio", _("Like for like"), "change", 6),
        _exported("alike", _("Stores on both sides"), "count"),
        _exported("target", _("Target"), "money"),
        _exported("pace", _("Pace"), "share"),
        _shown("progress", _("Pace") if has_pace else _("Target"), "share", 5),
        Column("stores", _("Stores"), "count", 1),
        _exported("to_call", _("To call"), "count"),
        _shown("state", _("State"), need=7, widest=(calls,)),
        _exported("reason", _("Reason")),
    ]
    is_compared = figures.change and np.isfinite(summary.like_for_like[cells]).any()
    footnote = (
        _("Like for like is against {baseline}", baseline=wording.compared_with()) if is_compared else ""
    )
    return Table(
        "areas",
        words.plural,
        columns,
        list(found),
        lambda name: _area_row(found[name], best, figures, wording),
        note=dotted(*wording.places()),
        footnote=wording.gap(stores.gap) or footnote,
    )


def _area_row(area: Area, best: int, figures: Figures, wording: Wording) -> Row:
    formats, level, cell = wording.formats, wording.snapshot.level, area.cell
    summary = figures.by(level)
    amount, target, alike = (
        summary.sales.amounts.item(cell),
        progress(summary, cell),
        like_for_like(summary, cell),
    )
    state = "▼ " + _("{count} to call", count=formats.count(area.to_call)) if area.to_call else ""
    state = _("Day off") if area.is_off else state
    if area.incident:
        state = f"{INCIDENT_MARK} " + (_("Down") if area.incident.kind == "down" else _("Low"))

    return {
        **vars(area),
        **measure_cells(figures.measured.shown, lambda each: summary.sales.value(each).at(cell)),
        "rank": area.rank or None,
        "name": area.name or level_words(level).lacking,
        "bar": round(amount / best, 3),
        "amount": amount,
        "change": known(summary.change[cell]),
        "ratio": alike and alike.ratio,
        "alike": alike and alike.stores,
        "target": target and target.target,
        "pace": target and target.pace,
        "progress": target
        and (formats.percent(target.pace) if target.pace else wording.attained(target.attained)),
        "state": state,
        "reason": area.incident and StoreWording(wording).incident_reason(area.incident),
        "tone": area.incident and "alarm",
        "narrow": area.name and (level, area.name),
    }
