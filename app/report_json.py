"""A snapshot as the report's JSON. Money is an exact decimal string, and an absent figure is null."""

import json
from typing import Any

from indicators.contract import RouteName
from indicators.figures import Figures, Stores
from indicators.money import to_text
from indicators.snapshot import Snapshot


def as_json(snapshot: Snapshot) -> str:
    status, figures = snapshot.status, snapshot.figures
    report = {
        "day": snapshot.day.isoformat(),
        "as_of": _time(snapshot, status.as_of),
        "route": status.route,
        "state": status.state,
        "pinned": status.pin.by if status.pin else None,
        "rejected": status.rejected,
        "partial": [
            {"channel": each.channel.id, "since": _time(snapshot, each.through)}
            for each in status.delays
            if each.is_overdue
        ],
        "disputed": status.is_disputed,
        "step": {"at": _time(snapshot, step.at), "to": step.link, "amount": to_text(step.amount)}
        if (step := status.step)
        else None,
        "total": _total(figures) if figures else None,
        "channels": _channels(figures) if figures else [],
        "stores": _stores(figures.stores) if figures and figures.stores else [],
        "hours": [{"hour": each.hour, "net": to_text(each.net)} for each in figures.hours.elapsed]
        if figures and figures.hours
        else [],
        "projection": None,
    }
    return json.dumps(report, ensure_ascii=False)


def _time(snapshot: Snapshot, instant: int | None) -> str | None:
    if instant is None:
        return None
    wall = snapshot.business.calendar.wall(instant)
    # A file's times are taken as written, in no known zone.
    return (wall.replace(tzinfo=None) if snapshot.status.route is RouteName.FILE else wall).isoformat(
        timespec="seconds"
    )


def _money(units: int | None) -> str | None:
    return None if units is None else to_text(units)


def _total(figures: Figures) -> dict[str, Any] | None:
    if figures.headline is None:
        return None
    totals = figures.headline.totals
    return {
        "net": to_text(totals.net),
        "sales": to_text(totals.sales),
        "refunds": _money(totals.refunds),
        "orders": totals.orders,
        "member_sales": _money(totals.member_sales),
        "new_member_sales": _money(totals.new_member_sales),
    }


def _channels(figures: Figures) -> list[dict[str, Any]]:
    lines = [line for group in figures.channels.groups for line in group.lines] if figures.channels else []
    return [
        {
            "id": line.channel.id,
            "name": line.channel.name,
            "group": line.channel.group,
            "net": to_text(line.net),
        }
        for line in sorted(lines, key=lambda line: -line.amount)
    ]


def _stores(stores: Stores) -> list[dict[str, Any]]:
    return [
        {
            "rank": rank,
            "id": stores.roster[number].id,
            "name": stores.roster[number].name,
            "net": to_text(stores.net[number]),
            "orders": int(stores.orders[number]) if stores.has_orders[number] else None,
            "flag": stores.flags[number].kind if number in stores.flags else None,
        }
        for number, rank in zip(stores.order.tolist(), stores.rank.tolist(), strict=True)
    ]
