"""A snapshot as the report's JSON. Money is an exact decimal string, and an absent figure is null."""

import json
import math
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from app.report.details import details_as_json
from indicators.anomalies.findings import Standing
from indicators.figures.comparison import Change
from indicators.figures.figures import Figures, Stores
from indicators.figures.measured import Measured
from indicators.figures.targets import TargetProgress
from indicators.model.measures import Measure
from indicators.model.money import to_text
from indicators.snapshot.doubts import Witness
from indicators.snapshot.snapshot import Snapshot
from widgets.content.wording import Wording

_HIDDEN_FROM_VISITORS = (
    "compared_amount",
    "net",
    "sales",
    "refunds",
    "member_sales",
    "new_member_sales",
    "amount",
    "gap",
    "expected",
    "projection",
    "amounts",
    "note",
)


def as_json(snapshot: Snapshot) -> str:
    status, figures = snapshot.status, snapshot.figures
    report = {
        "day": snapshot.day.isoformat(),
        "as_of": _time(snapshot, status.as_of),
        "route": status.route,
        "state": status.state,
        "pinned": status.pin.by if status.pin else None,
        "rejected": status.rejected,
        "rows": {
            "read": rows.read,
            "counted": rows.counted,
            "left_out": {each.reason: each.rows for each in rows.left_out},
            "amounts": {
                "counted": _money(rows.amount),
                "left_out": {each.reason: _money(each.amount) for each in rows.left_out},
            },
        }
        if (rows := status.rows)
        else None,
        "partial": [
            {"channel": each.channel.id, "since": _time(snapshot, each.through)}
            for each in status.delays
            if each.is_overdue
        ],
        "disputed": status.doubt is not None,
        "doubts": [
            {
                "reason": each.reason,
                "since": _time(snapshot, each.since),
                "amount": _money(each.amount),
                "against": each.witness and _witness(each.witness),
                "minor": each.is_minor,
            }
            for each in status.doubts
        ],
        "checked": {"against": _witness(checked.against), "at": _time(snapshot, checked.at)}
        if (checked := status.checked)
        else None,
        "history_as_of": _time(snapshot, status.history_as_of),
        "stale_parts": [
            {"part": part, "since": _time(snapshot, at)} for part, at in status.stale_parts.items()
        ],
        "step": {"at": _time(snapshot, step.at), "to": step.link, "amount": to_text(step.amount)}
        if (step := status.step)
        else None,
        "total": _total(figures, snapshot) if figures else None,
        "channels": _channels(figures) if figures else [],
        "stores": _stores(figures.stores, snapshot) if figures and figures.stores else [],
        "hours": [
            {"hour": each.hour, "net": to_text(each.net)}
            | ({"day": str(each.day)} if figures.is_campaign else {})
            for each in figures.hours.elapsed
        ]
        if figures and figures.hours
        else [],
        "projection": None,
        "provisional": None,
        "comparisons": [],
        "target": None,
        "campaign": None,
        "incidents": [],
    }
    report |= _outlook(figures, snapshot) if figures else {}
    return json.dumps(
        (_masked(report) if snapshot.is_masked else report) | details_as_json(snapshot), ensure_ascii=False
    )


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            name: None if name in _HIDDEN_FROM_VISITORS else each if name == "measures" else _masked(each)
            for name, each in value.items()
        }
    return [_masked(each) for each in value] if isinstance(value, list) else value


def _time(snapshot: Snapshot, instant: int | None) -> str | None:
    return None if instant is None else Wording(snapshot).timestamp(instant)


def _witness(witness: Witness) -> str:
    return f"{witness.route}.{witness.indicator.name}"


def _money(units: int | None) -> str | None:
    return None if units is None else to_text(units)


def _total(figures: Figures, snapshot: Snapshot) -> dict[str, Any] | None:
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
        **_measures(figures.measured, figures.measured.total, snapshot),
    }


def _measures(
    measured: Measured, find: Callable[[Measure], Decimal | None], snapshot: Snapshot
) -> dict[str, Any]:
    values = {
        each.name: None if snapshot.is_masked and each.kind == "money" else find(each)
        for each in measured.shown
    }
    return (
        {"measures": {name: None if each is None else f"{each:f}" for name, each in values.items()}}
        if values
        else {}
    )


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


def _stores(stores: Stores, snapshot: Snapshot) -> list[dict[str, Any]]:
    lines = []
    for number, rank in zip(stores.order.tolist(), stores.rank.tolist(), strict=True):
        store, flag, expected = stores.roster[number], stores.flags.get(number), stores.expected[number]
        note = snapshot.desk.handling(store.id, flag)
        lines.append(
            {
                "rank": rank,
                "id": store.id,
                "name": store.name,
                "net": to_text(stores.net[number]),
                "orders": int(stores.orders[number]) if stores.has_orders[number] else None,
                "flag": flag and flag.kind,
                "gap": flag and _estimate(flag.money),
                "expected": None if math.isnan(expected) else _estimate(expected),
                "standing": None if flag else Standing(stores.standings[number]).name.lower(),
                "handled": note and {"by": note.by, "at": _time(snapshot, note.at), "note": note.text},
                **_measures(stores.measured, partial(stores.measured.of_store, number), snapshot),
            }
        )
    return lines


def _outlook(figures: Figures, snapshot: Snapshot) -> dict[str, Any]:
    close, campaign = figures.projection, figures.campaign
    return {
        "projection": close and {name: to_text(units) for name, units in vars(close).items()},
        "provisional": figures.is_provisional,
        "comparisons": [_comparison(each) for each in figures.changes],
        "target": _target(figures.target),
        "campaign": campaign
        and {
            "name": campaign.name,
            "day": campaign.day_number,
            "days": campaign.length,
            "amount": _money(campaign.amount),
            "target": _target(campaign.target),
        },
        "incidents": [
            {
                "level": each.level,
                "id": each.id,
                "kind": each.kind,
                "stores": each.stores,
                "gap": _estimate(each.money),
                "since": _time(snapshot, each.since),
            }
            for each in (figures.stores.incidents if figures.stores else ())
        ],
    }


def _comparison(change: Change) -> dict[str, Any]:
    alike = change.like_for_like
    return {
        "with": change.baseline.kind,
        "day": str(change.baseline.day),
        "amount": _money(change.their_amount),
        "compared_amount": _money(change.our_amount),
        "change": _share(change.ratio),
        "reason": change.reason,
        "like_for_like": alike and {"change": _share(alike.ratio), "stores": alike.stores},
    }


def _target(target: TargetProgress | None) -> dict[str, Any] | None:
    if target is None:
        return None
    return {"amount": to_text(target.target), "attained": _share(target.attained), "due": _share(target.due)}


def _share(share: float | None) -> float | None:
    return None if share is None else round(share, 6) + 0


def _estimate(units: float) -> str:
    return to_text(round(units / 100) * 100)
