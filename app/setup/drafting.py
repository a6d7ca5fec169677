"""Writes the settings that the set-up window has gathered, with comments and no passwords."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa
import tomlkit

from app.setup.browsing import Sampled
from app.setup.suggesting import cursor_column, hidden_keys, is_percentage, times_in
from datasource.problem import Problem
from indicators.language import _
from indicators.model.contract import INDICATORS, Indicator
from widgets.setup.controls import Origin, Pick, Role, Servers

_AMOUNTS: dict[str, dict[str, float]] = {
    "units": {},
    "cents": {"amount_unit": 0.01},
    "ten_thousands": {"amount_unit": 10_000},
    "base64_2": {"decimal_scale": 2},
    "base64_4": {"decimal_scale": 4},
}
_COMMENTS = {
    "name": "the title on screen",
    "time_zone": "days and hours are counted in this zone",
    "url": "the password is in the keyring, or in SALESDECK_DATABASE__PASSWORD",
    "username": "the password is in the keyring, or in SALESDECK_KAFKA__PASSWORD",
    "tls": "plain text; remove this line once the server has TLS",
    "fields": "Salesdeck's name = yours",
    "columns": "the table's names, where they are not the topic's",
    "constants": "for keys that the rows lack",
    "where": "only these rows count",
    "amount_unit": "what 1 is worth",
    "ratio_unit": "the share is a percentage",
    "decimal_scale": "the places of base64 decimals",
}
_OPENING = (
    "Salesdeck's settings. They hold no password, so they can be handed to any number of computers.",
    "On each, `salesdeck setup --config THIS_FILE` asks for the password. "
    "An open board applies changes as they are saved.",
)
_CLOSING = (
    "To name stores and give them regions, or to set targets, add a table or a file:",
    "[dimensions.store]",
    'file = "stores.csv"',
    "[dimensions.target]",
    'file = "targets.csv"',
)


def draft(servers: Servers, picks: Sequence[Pick], samples: Mapping[Origin, Sampled]) -> str:
    security = ({"tls": False} if servers.allows_plain_text else {}) | {"ca_file": servers.ca_file or None}
    sections: dict[str, dict[str, Any]] = {
        "business": {
            "name": servers.name or None,
            "time_zone": servers.time_zone,
            "currency": servers.currency or None,
        }
    }
    if servers.brokers:
        brokers = ",".join(_with_port(each.strip(), 9092) for each in servers.brokers.split(","))
        sections["kafka"] = {"bootstrap_servers": brokers, "username": servers.kafka_user or None, **security}
        sections["kafka"]["schema_registry"] = servers.registry or None
        sections |= (
            {"registry": security}
            if servers.registry and any(each is not None for each in security.values())
            else {}
        )
    if servers.address:
        sections["database"] = {"url": _url(servers), **security}
    document, indicators = tomlkit.document(), tomlkit.table(is_super_table=True)
    for line in _OPENING:
        document.add(tomlkit.comment(line))
    for name, settings in sections.items():
        document.add(name, _table(settings))
    sales = [each for each in picks if each.role in ("sales", "standby")]
    for name, settings in _indicators(sales, samples).items():
        indicators.add(name, _table(settings))
    if sales:
        document.add("indicators", indicators)
    if stores := _only(picks, "stores", "store_id", _("Store")):
        fields = {"id" if name == "store_id" else name: column for name, column in stores.fields.items()}
        dimensions = tomlkit.table(is_super_table=True)
        dimensions.add("store", _table(_located(stores) | {"fields": fields}))
        document.add("dimensions", dimensions)
    if switch := _only(picks, "switch", "is_master", _("On the primary")):
        document.add("switch", _table(_located(switch) | {"fields": dict(switch.fields)}))
    return tomlkit.dumps(document) + "\n" + "".join(f"# {line}\n" for line in _CLOSING)


def _only(picks: Sequence[Pick], role: Role, required: str, title: str) -> Pick | None:
    own = [each for each in picks if each.role == role]
    names = [each.place.name for each in own]
    if len(own) > 1:
        raise Problem(_("{one} and {other} hold the same thing: untick one.", one=names[0], other=names[1]))
    if own and required not in own[0].fields:
        raise Problem(_("Choose a column of {name} for “{title}”.", name=names[0], title=title))
    return own[0] if own else None


def _located(pick: Pick) -> dict[str, Any]:
    return {_setting_of(pick): pick.place.name, "where": dict([pick.only]) if pick.only[0] else None}


def _setting_of(pick: Pick) -> str:
    return "standby_table" if pick.role == "standby" else pick.place.kind


def _table(settings: Mapping[str, Any]) -> Any:
    table = tomlkit.table()
    for name, value in settings.items():
        if value not in (None, {}):
            inline = tomlkit.inline_table()
            inline.update(value if isinstance(value, dict) else {})
            item = inline if isinstance(value, dict) else tomlkit.item(value)
            table.add(name, item)
            if name in _COMMENTS:
                item.comment(_COMMENTS[name])
    return table


def _with_port(address: str, usual: int) -> str:
    return address if address.rpartition(":")[2].isdigit() and ":" in address else f"{address}:{usual}"


def _url(servers: Servers) -> str:
    host, _colon, port = _with_port(servers.address, 3306).rpartition(":")
    if set(host) & set("@/ ") or int(port) > 65535 or not (servers.database and servers.user):
        raise Problem(
            _("Give the database's host and port, such as db.example.com:3306, its name and a user.")
        )
    return sa.URL.create(
        "mysql+pymysql", servers.user, None, host.strip("[]"), int(port), servers.database
    ).render_as_string()


def _indicators(picks: Sequence[Pick], samples: Mapping[Origin, Sampled]) -> dict[str, dict[str, Any]]:
    """A topic, a table and a standby of the same grain are routes to one indicator."""
    found: dict[str, dict[str, Any]] = {}
    for pick in sorted(picks, key=lambda each: ("topic", "table", "standby_table").index(_setting_of(each))):
        indicator, setting = _indicator_of(pick), _setting_of(pick)
        own = _section(pick, indicator, samples[pick.place])
        if (other := found.setdefault(indicator.name, own)) is own:
            continue
        names = {"one": other.get(setting) or other.get("table") or other["topic"], "other": pick.place.name}
        if setting in other:
            raise Problem(
                _("{one} and {other} have the same grain, and would be counted twice: untick one.", **names)
            )
        shape = ("constants", "amount_unit", "ratio_unit", "time_format", "where")
        theirs = other["fields"] | other.get("columns", {})
        if any(own.get(name) != other.get(name) for name in shape) or (
            own["fields"].keys() ^ theirs.keys()
        ) - {"updated_at"}:
            raise Problem(_("{one} and {other} must have the same fields, in the same units.", **names))
        if "table" in other and any(own["fields"].get(name) != column for name, column in theirs.items()):
            raise Problem(
                _("{one} and {other} must have the same column names: make a view of the standby.", **names)
            )
        columns = {name: column for name, column in own["fields"].items() if theirs.get(name) != column}
        found[indicator.name] = {setting: pick.place.name, "columns": columns} | other
    return found


def _indicator_of(pick: Pick) -> Indicator:
    """The coarsest that has every key of the rows."""
    if not {"time", "sales"} <= pick.fields.keys():
        raise Problem(_("Choose the time and the sales of {name}.", name=pick.place.name))
    grain = "hour" if "hour_number" in pick.fields else pick.grain
    ids = pick.fields.keys() & {"store_id", "channel"}
    fitting = [
        each
        for each in INDICATORS.values()
        if each.period and each.period.name == grain and ids <= {field.name for field in each.ids}
    ]
    if not fitting:
        raise Problem(
            _(
                "Minutes are read by channel, not by store: choose a table of hours, "
                "or add them up in a `query`."
            )
        )
    return min(fitting, key=lambda each: len(each.ids))


def _section(pick: Pick, indicator: Indicator, sampled: Sampled) -> dict[str, Any]:
    given, carried = dict(pick.fields), {each.name for each in indicator.fields}
    time, hour = given.pop("time"), given.pop("hour_number", None)
    fields = {"date": time, "hour": hour} if hour else {indicator.key[0].name: time}
    fields |= {name: column for name, column in given.items() if name.replace("_ratio", "_sales") in carried}
    _check_one_row_a_key(
        pick, sampled, [each for each in (time, hour, given.get("store_id"), given.get("channel")) if each]
    )
    if pick.place.kind == "table" and (cursor := cursor_column(sampled)) and cursor not in fields.values():
        fields["updated_at"] = cursor
    return {
        **_located(pick),
        "fields": fields,
        "constants": {each.name: "All" for each in indicator.ids if each.name not in fields},
        **_AMOUNTS[pick.amounts],
        "ratio_unit": 0.01
        if "member_ratio" in fields and is_percentage(sampled, fields["member_ratio"])
        else None,
        "time_format": times_in(sampled, time)[0],
    }


def _check_one_row_a_key(pick: Pick, sampled: Sampled, columns: Sequence[str]) -> None:
    """In a topic the last of such rows would hide the others, with nothing to show it."""
    rows, keys = [], sampled.keys or [None] * len(sampled.rows)
    for row, key in zip(sampled.rows, keys, strict=True):
        if not pick.only[0] or str(row.get(pick.only[0])).lower() == pick.only[1].lower():
            rows.append((tuple(map(row.get, columns)), row, key))
    for column in hidden_keys(sampled, pick.fields.values()):
        if len({(own, row.get(column)) for own, row, _key in rows}) > len({own for own, _row, _key in rows}):
            raise Problem(
                _(
                    "Rows of {name} differ by {column}, which is not mapped: "
                    "choose it as the store or channel, or take only some rows.",
                    name=pick.place.name,
                    column=column,
                )
            )
    keyed = {(own, key) for own, _row, key in rows if key}
    if len(keyed) > len({own for own, _key in keyed}):
        raise Problem(
            _(
                "Messages in {topic} differ in a key that is not mapped: "
                "choose its store or channel, or only some rows.",
                topic=pick.place.name,
            )
        )
