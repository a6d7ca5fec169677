"""Suggests how a topic or table maps to the contract, from its names and a sample. The user confirms it."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from app.setup.browsing import Sampled
from datasource.decode import values
from datasource.decode.layout import Layout
from datasource.kafka.extraction import debezium_time
from indicators.model.calendar import Calendar
from indicators.model.contract import Kind
from widgets.setup.controls import Amounts, Grain, Origin, Pick

_UPDATED = r"update|modif|changed|更新|修改"
_NOT_THE_PERIOD = rf"{_UPDATED}|creat|etl|load|proc|last|end|^__|(?:^|_)id$"
_NOT_MONEY = r"cnt|count$|num|qty|ratio|rate|pct|share|avg|target|discount|id$|time|date|数$|率"
_STANDBY = r"standby|backup|(?:^|_)(?:bak|bk|slave)(?:$|_)|备"
_SWITCH = r"^(?:is|use).?(?:master|primary|main)$"
# In order of preference, and then what rules a column out.
_NAMES = {
    "store_id": (
        r"(?:store|shop|branch|门店|店铺).?(?:id|code|no|key|编号|编码)$",
        r"^(?:store|shop|branch|outlet|门店|店铺)(?:.?name|名称)?$",
        "$^",
    ),
    "channel": (
        r"^(?:sales.?)?(?:chann?el|chnl|plat(?:form)?|渠道|平台)(?:.?(?:id|code|no|type))?$",
        r"(?:channel|platform).?name$",
        "$^",
    ),
    "member_ratio": (r"(?:member|vip|会员).*(?:ratio|rate|pct|percent|share|占比)", "new"),
    "member_sales": (r"(?:member|vip|会员).*(?:sales|gmv|amount|amt|额)", f"new|non|{_NOT_MONEY}"),
    "refunds": (r"refund|退款", _NOT_MONEY),
    "sales": (
        r"^(?:sales|gmv)$",
        r"gmv|sales|takings|revenue|销售额",
        r"pa(?:y|id).*(?:amount|amt|fee)",
        r"amount|amt|金额|total",
        f"member|vip|refund|{_NOT_MONEY}",
    ),
    "orders": (
        r"^(?:orders|baskets|transactions)$",
        r"(?:order|ord|txn|trade).?(?:cnt|count|num|qty)|订单数",
        "refund",
    ),
}


def suggest(place: Origin, sampled: Sampled) -> Pick:
    fields: dict[str, str] = {}
    for field, (*wanted, barred) in _NAMES.items():
        free = [
            each for each in sampled.columns if each not in fields.values() and not _is_named(each, barred)
        ]
        if found := [each for pattern in wanted for each in free if _is_named(each, pattern)]:
            fields[field] = found[0]
    if "member_sales" in fields:
        fields.pop("member_ratio", None)
    free = [
        each
        for each in sampled.columns
        if each not in fields.values() and not _is_named(each, _NOT_THE_PERIOD)
    ]
    timed = {each: read for each in free if (read := times_in(sampled, each)[1])}
    # Of a date and a time that has its own, the finer is the key.
    time = max(
        timed, key=lambda each: any(moment.hour or moment.minute for moment in timed[each]), default=None
    )
    moments, names = timed.get(time or "", []), f"{time} {place.name}".lower()
    hours = [
        each for each in free if _is_named(each, r"(?:^|_)(?:hour|hr|hh|h)(?:$|_)|小时") and each not in timed
    ]
    fields |= {"time": time} if time else {}
    grain: Grain = (
        "minute"
        if any(each.minute for each in moments)
        else "hour"
        if any(each.hour for each in moments) or hours or "hour" in names
        else "day"
    )
    if hours and not any(each.hour for each in moments):
        fields["hour_number"] = hours[0]
    pick = Pick(place, grain, fields, _amounts(sampled, fields.get("sales", "")))
    return _with_role(pick, sampled) if place.kind == "table" else pick


def _with_role(pick: Pick, sampled: Sampled) -> Pick:
    if "sales" in pick.fields:
        return replace(pick, role="standby") if _is_named(pick.place.name, _STANDBY) else pick
    if store := pick.fields.get("store_id"):
        named = {name: column for name, column in store_fields(sampled).items() if column != store}
        return replace(pick, role="stores", fields={"store_id": store, **named})
    for column in sampled.columns:
        if _is_named(column, _SWITCH):
            return replace(pick, role="switch", fields={"is_master": column})
    # Or it is one row in a table of settings.
    for row in sampled.rows:
        keys = [name for name, value in row.items() if isinstance(value, str) and _is_named(value, _SWITCH)]
        flags = [name for name in row if _is_named(name, "val")]
        if keys and flags:
            return replace(pick, role="switch", fields={"is_master": flags[0]}, only=(keys[0], row[keys[0]]))
    return pick


def times_in(sampled: Sampled, column: str) -> tuple[str | None, list[datetime]]:
    """The `time_format` that reads the whole column, and its times. There are none if no format does."""
    raw: Sequence[Any] = [each for row in sampled.rows if (each := row.get(column)) is not None]
    if sampled.is_bare_debezium and _is_named(column, "da(?:y|te)|dt|time|hour|hr|start|min|ts"):
        raw = [debezium_time(each, Kind.DAY) if type(each) is int else each for each in raw]
    for form in (
        None,
        "%Y%m%d%H",
        "%Y%m%d%H%M",
        "%Y%m%d%H%M%S",
        "epoch_seconds",
        "%Y/%m/%d",
        "%Y/%m/%d %H:%M:%S",
    ):
        with suppress(ValueError):
            moments = [values.moment(Layout(time_format=form).respell_time(each), Calendar()) for each in raw]
            if all(2000 <= each.year < 2100 for each in moments):
                return form, moments
    return None, []


def store_fields(sampled: Sampled) -> dict[str, str]:
    """For a table that lists the stores."""
    names = {
        "name": "name|名称",
        "region": "region|area|大区|区域",
        "city": "city|城市",
        "latitude": "^lat",
        "longitude": "^(?:lon|lng)",
    }
    found: dict[str, str] = {}
    for field, pattern in reversed(names.items()):
        if columns := [
            each for each in sampled.columns if _is_named(each, pattern) and each not in found.values()
        ]:
            found[field] = max(
                columns, key=lambda each: (_is_named(each, "shop|store|branch|店"), _is_named(each, "name"))
            )
    return dict(reversed(found.items()))


def hidden_keys(sampled: Sampled, mapped: Collection[str]) -> list[str]:
    """Columns of a few short words, which may tell rows apart though nothing maps them."""
    found = []
    for column in (
        each
        for each in sampled.columns
        if each not in mapped and not _is_named(each, f"{_UPDATED}|^__|^op$|time|trace|uuid")
    ):
        words = {row.get(column) for row in sampled.rows}
        if len(words) <= max(len(sampled.rows) // 2, 4) and all(
            isinstance(each, str) and re.fullmatch(r"[^\W\d][\w -]{0,23}", each) for each in words
        ):
            found.append(column)
    return found


def cursor_column(sampled: Sampled) -> str | None:
    found = (each for each in sampled.columns if _is_named(each, _UPDATED))
    return next(
        (
            each
            for each in found
            if sampled.rows and all(isinstance(row[each], datetime) for row in sampled.rows)
        ),
        None,
    )


def is_percentage(sampled: Sampled, column: str) -> bool:
    with suppress(ValueError, ArithmeticError):
        return any(values.number(row.get(column) or 0) > 1 for row in sampled.rows)
    return False


def _amounts(sampled: Sampled, sales: str) -> Amounts:
    if sampled.is_bare_debezium and any(str(row.get(sales) or "")[:1].isalpha() for row in sampled.rows):
        return "base64_2"
    return "cents" if _is_named(sales, r"(?:^|_)(?:fen|cents?|pence)$|分$") else "units"


def _is_named(column: str, pattern: str) -> bool:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column.rpartition(".")[2]).lower()
    return bool(re.search(pattern, name))
