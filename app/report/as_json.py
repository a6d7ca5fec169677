"""A snapshot as the report's JSON. Money is an exact decimal string, and an absent figure is null."""

import json
import math
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from app.report.explore_json import Json, explore_json, json_share
from indicators.anomalies.findings import Standing
from indicators.details.answers import BRAND_PAGES, DETAIL_PAGES
from indicators.figures.comparison import Change
from indicators.figures.days_off import days_shut
from indicators.figures.figures import Figures
from indicators.figures.measured import Measured
from indicators.figures.pivot import Pivot
from indicators.figures.progress import TargetProgress
from indicators.figures.ranking import Stores
from indicators.model.doubts import Witness
from indicators.model.measures import Measure
from indicators.model.money import to_text
from indicators.snapshot.caveats import Caveat, caveats_of, caveats_of_details
from indicators.snapshot.snapshot import MASK, Snapshot
from widgets.content.detail_wording import is_stale
from widgets.content.table import CellKind
from widgets.content.tables.registry import tables_of
from widgets.content.wording import Wording

_FIGURES = ("total", "projection", "provisional", "target", "campaign")
_LISTS = (
    "channels",
    "stores",
    "hours",
    "days",
    "missing_days",
    "days_off",
    "events",
    "comparisons",
    "incidents",
)


def as_json(snapshot: Snapshot, page: str = "") -> str:
    report = _Report(snapshot)
    figures = report.figures(snapshot.figures) if snapshot.figures else {}
    absent: Json = dict.fromkeys(_FIGURES) | {name: [] for name in _LISTS}
    details = {each: report.details(each) for each in snapshot.details if each in DETAIL_PAGES}
    figures |= report.why() if page in BRAND_PAGES else {}
    if pivot := snapshot.detail(Pivot):
        figures["explore"] = explore_json(pivot, Wording(snapshot))
    return json.dumps(report.status() | absent | figures | details, ensure_ascii=False)


class _Report:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._wording = snapshot, Wording(snapshot)
        self._private = self._wording.formats.private

    def status(self) -> Json:
        status, money, time = self._snapshot.status, self._money, self._time
        rows, checked, step, period = status.rows, status.checked, status.step, self._snapshot.period
        amounts = rows and {
            "counted": money(rows.amount),
            "left_out": {each.reason: money(each.amount) for each in rows.left_out},
        }
        return {
            "day": self._snapshot.day.isoformat(),
            "period": {"kind": period.kind, "from": str(period.first), "to": str(period.day)},
            "currency": self._snapshot.business.currency,
            "as_of": time(status.as_of),
            "rewound": status.is_rewound,
            "route": status.route,
            "state": status.state,
            "pinned": status.pin and status.pin.by,
            "rejected": status.rejected,
            "rows": rows
            and {
                "read": rows.read,
                "counted": rows.counted,
                "left_out": {each.reason: each.rows for each in rows.left_out},
                "amounts": self._private(amounts, None),
            },
            "partial": [
                {"channel": each.channel.id, "since": time(each.through)}
                for each in status.delays
                if each.is_overdue
            ],
            "disputed": status.doubt is not None,
            "doubts": [
                {
                    "reason": each.reason,
                    "since": time(each.since),
                    "amount": money(each.amount),
                    "against": each.witness and _witness(each.witness),
                    "minor": each.is_minor,
                }
                for each in status.doubts
            ],
            "caveats": [
                {
                    "kind": each.kind,
                    "about": each.about,
                    "days": list(map(str, each.days)),
                    "channel": each.channel and each.channel.id,
                    "since": time(each.since),
                    "amount": money(each.amount),
                }
                | ({"currency": each.doubt.currency} if each.doubt and each.doubt.currency else {})
                for each in self._caveats()
            ],
            "checked": checked and {"against": _witness(checked.against), "at": time(checked.at)},
            "history_as_of": time(status.history_as_of),
            "stale_parts": [{"part": part, "since": time(at)} for part, at in status.stale_parts.items()],
            "step": step and {"at": time(step.at), "to": step.link, "amount": money(step.amount)},
        }

    def _caveats(self) -> list[Caveat]:
        snapshot = self._snapshot
        answers = filter(None, map(snapshot.itemised, snapshot.details))
        return [
            *caveats_of(snapshot),
            *(own for each in answers for own in caveats_of_details(each, snapshot)),
        ]

    def figures(self, figures: Figures) -> Json:
        close, campaign, stores = figures.projection, figures.campaign, figures.stores
        lines = (
            [line for group in figures.channels.groups for line in group.lines] if figures.channels else []
        )
        return {
            "total": self._total(figures),
            "channels": [
                {"id": each.id, "name": each.name, "group": each.group, "net": self._money(line.net)}
                | {"change": json_share(line.change), "target": self._target(line.target)}
                for line in sorted(lines, key=lambda line: -line.amount)
                for each in [line.channel]
            ],
            "stores": self._stores(stores) if stores else [],
            "hours": [
                {"hour": each.hour, "net": self._money(each.net)}
                | ({"day": str(each.day)} if not figures.period.is_one_day else {})
                for each in (figures.hours.elapsed if figures.hours else ())
            ],
            "days": [
                {"day": str(each.day), "net": self._money(each.net)}
                for each in figures.trend.days
                if each.day <= figures.day
            ],
            "missing_days": list(map(str, figures.trend.missing)),
            "days_off": [
                {"reason": each.reason.name.lower(), "name": each.name or None, "given": each.is_given}
                | {"days": list(map(str, each.days)), "stores": [own.id for own in each.stores]}
                for each in days_shut(figures.total)
            ],
            "events": [
                {"name": each.name, "at": self._wording.minute_of_day(each.minute), "minutes": each.minutes}
                | {
                    "sold": self._money(each.sold),
                    "expected": self._money(each.expected),
                    "uplift": json_share(each.ratio),
                }
                for each in (figures.pulse.events if figures.pulse else ())
            ],
            "projection": close
            and self._private({name: to_text(each) for name, each in vars(close).items()}, None),
            "provisional": figures.is_provisional,
            "comparisons": list(map(self._comparison, figures.changes)),
            "target": self._target(figures.target),
            "campaign": campaign
            and {
                "name": campaign.name,
                "day": campaign.day_number,
                "days": campaign.length,
                "amount": self._money(campaign.amount),
                "target": self._target(campaign.target),
            },
            "incidents": [
                {name: getattr(each, name) for name in ("level", "id", "kind", "stores")}
                | {"gap": self._estimate(each.money), "since": self._time(each.since)}
                for each in (stores.incidents if stores else ())
            ],
        }

    def why(self) -> Json:
        if (why := self._snapshot.why) is None:
            return {"drivers": [], "causes": None}
        drivers = [
            {"dimension": each.dimension, "id": each.id, "amount": self._money(each.amount)}
            | {"unexpected": self._estimate(each.unexpected), "since": each.since and str(each.since)}
            for each in why.drivers
        ]
        causes = {"orders": why.from_orders, "order_size": why.from_order_size, "refunds": why.from_refunds}
        return {
            "drivers": [*drivers, {"dimension": None, "id": None, "amount": self._money(why.others)}],
            "causes": {name: self._money(each) for name, each in causes.items()},
        }

    def details(self, page: str) -> Json:
        answer = self._snapshot.details[page]
        found: Json = {
            "as_of": self._time(answer.as_of),
            "stale": is_stale(answer, self._snapshot),
            "lacking": self._money(answer.lacking or None),
            "problem": answer.problem or None,
        }
        if page == "stock":
            found["counted_at"] = self._time(getattr(answer.result, "counted_at", None))
            old = getattr(answer.result, "old_counts", {})
            found["old_counts"] = {place.id: self._time(at) for place, at in old.items()}
        for table in tables_of(self._snapshot, page):
            found[table.key] = [
                {each.key: _cell(row.get(each.key), each.kind) for each in table.columns}
                for row in table.rows
            ]
        return found

    def _total(self, figures: Figures) -> Json | None:
        if figures.headline is None:
            return None
        totals, amounts = (
            figures.headline.totals,
            ("net", "sales", "refunds", "member_sales", "new_member_sales"),
        )
        return {
            **{name: self._money(getattr(totals, name)) for name in amounts},
            "orders": totals.orders,
            **self._measures(figures.measured, figures.measured.total),
        }

    def _measures(self, measured: Measured, find: Callable[[Measure], Decimal | None]) -> Json:
        values = {
            each.name: self._private(find(each), None) if each.kind == "money" else find(each)
            for each in measured.shown
        }
        spelled = {name: None if each is None else f"{each:f}" for name, each in values.items()}
        return {"measures": spelled} if values else {}

    def _stores(self, stores: Stores) -> list[Json]:
        lines = []
        for number, rank in zip(stores.order.tolist(), stores.rank.tolist(), strict=True):
            store, flag = stores.roster[number], stores.flags.get(number)
            note = self._snapshot.desk.handling(store.id, flag)
            text = note and self._private(note.text, None)
            lines.append(
                {
                    "rank": rank or None,
                    "id": store.id,
                    "name": store.name,
                    "net": self._money(stores.net[number]),
                    "orders": int(stores.orders[number]) if stores.has_orders[number] else None,
                    "flag": flag and flag.kind,
                    "since": flag and flag.since and str(flag.since),
                    "gap": flag and self._estimate(flag.money),
                    "expected": self._estimate(stores.expected[number]),
                    "standing": None if flag else Standing(stores.standings[number]).name.lower(),
                    "handled": note and {"by": note.by, "at": self._time(note.at), "note": text},
                    **self._measures(stores.measured, partial(stores.measured.of_store, number)),
                }
            )
        return lines

    def _comparison(self, change: Change) -> Json:
        alike = change.like_for_like
        return {
            "with": change.baseline.kind,
            "day": str(change.baseline.day),
            "from": str(min(change.baseline.days)),
            "to": str(max(change.baseline.days)),
            "missing_days": list(map(str, change.missing)),
            "trading_days": dict(zip(("period", "baseline"), change.trading_days, strict=True))
            if any(change.trading_days)
            else None,
            "amount": self._money(change.their_amount),
            "compared_amount": self._money(change.our_amount),
            "change": json_share(change.ratio),
            "reason": change.reason,
            "like_for_like": alike and {"change": json_share(alike.ratio), "stores": alike.stores},
        }

    def _target(self, target: TargetProgress | None) -> Json | None:
        if target is None:
            return None
        return {
            "amount": self._money(target.target),
            "attained": json_share(target.attained),
            "due": json_share(target.due),
        }

    def _money(self, units: int | None) -> str | None:
        return None if units is None else self._private(to_text(units), None)

    def _estimate(self, units: float) -> str | None:
        return None if math.isnan(units) else self._money(round(units / 100) * 100)

    def _time(self, instant: int | None) -> str | None:
        return None if instant is None else self._wording.timestamp(instant)


def _witness(witness: Witness) -> str:
    return f"{witness.route}.{witness.indicator.name}"


def _cell(value: Any, kind: CellKind) -> Any:
    if value is None or value is MASK:
        return None
    if kind in ("money", "units"):
        return to_text(value)
    return str(value) if kind == "day" else round(value, 6) if isinstance(value, float) else value
