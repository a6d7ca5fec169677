"""The layer of Flink SQL that turns each system's own tables into one stream of lines and refunds."""

from collections.abc import Iterator, Sequence

from pipeline.flink.plan import Plan
from pipeline.flink.sinks import literal
from pipeline.scan.declaration import AMOUNTS, CURRENCY_FIELDS, INHERITED, Declaration, OrderTable
from pipeline.scan.order_system import OrderSystem

EPOCH = "TIMESTAMP '1970-01-01 00:00:00'"
_TEXTS, _NUMBERS = (*INHERITED, "sku"), ("quantity", *AMOUNTS)
_HEARTBEAT = ("channel", "lane", "beat_at", "complete_through")


def order_row(plan: Plan, systems: Sequence[OrderSystem]) -> str:
    """Every table's columns, as text, since one topic carries them all."""
    names = [name for each in systems for table in plan.tables_of(each).tables for name in table.read_columns]
    return "ROW<" + ",".join(f"\n    `{name}` STRING" for name in dict.fromkeys([*_HEARTBEAT, *names])) + ">"


def unknown_fields(systems: Sequence[OrderSystem]) -> frozenset[str]:
    """What some system lacks is unknown in every sum, and never zero."""
    needs = {"units": "quantity", "discount": "discount", "member_sales": "member_id"}
    declared = [each.declared for each in systems if each.declared]
    lacking = {
        name for name, field in needs.items() if not all(each.owner(each.lines, field) for each in declared)
    }
    return frozenset(lacking | ({"new_member_sales"} if declared else set()))


def line_events(plan: Plan, systems: Sequence[OrderSystem]) -> str:
    views, arms = [], []
    for number, system in enumerate(systems, 1):
        declared = plan.tables_of(system)
        views += [_table_view(plan, system, each, f"{each.bare_name}_{number}") for each in declared.tables]
        arms += [_arm(plan, system, declared, each, number) for each in declared.parts]
    return "".join(views) + "CREATE TEMPORARY VIEW line_event AS\n" + "\nUNION ALL\n".join(arms) + ";\n"


def _change_cells(table: OrderTable) -> Iterator[str]:
    """Whether an event can move a figure, as a status that goes from paid to shipped cannot; and how far."""

    def value(row: str, column: str) -> str:
        text = f"COALESCE(`{row}`.`{column}`, '')"
        statuses = ", ".join(map(literal, table.counts))
        return f"(BTRIM({text}) IN ({statuses}))" if column == table.status else text

    columns = (each for each in table.read_columns if each != table.key)
    differs = "\n    OR ".join(f"{value('before', each)} <> {value('after', each)}" for each in columns)
    yield f"(op <> 'r' AND (op <> 'u' OR {differs})) AS is_changed"
    if amount := table.columns.get("amount"):
        sizes = (
            f"ABS(COALESCE(TRY_CAST(`{row}`.`{amount}` AS DECIMAL(26, 6)), 0))" for row in ("before", "after")
        )
        yield f"CAST(GREATEST({', '.join(sizes)}){' * 0.01' * table.in_cents} AS DECIMAL(20, 4)) AS stake"


def _table_view(plan: Plan, system: OrderSystem, table: OrderTable, name: str) -> str:
    def latest(column: str) -> str:
        return f"IF(op = 'd', `before`.`{column}`, `after`.`{column}`)"

    def cells() -> Iterator[str]:
        yield f"{latest(table.key)} AS id"
        yield from [f"{latest(table.header)} AS header_id"] if table.header else []
        if table.status:
            statuses = ", ".join(map(literal, table.counts))
            yield f"(BTRIM({latest(table.status)}) IN ({statuses})) IS TRUE AS counts"
        for field, column in table.columns.items():
            if field == "paid_at":
                yield from (
                    f"{_wall_time(plan, system, f'`{row}`.`{column}`')} AS time_{row}"
                    for row in ("before", "after")
                )
            elif field in _TEXTS:
                yield f"{latest(column)} AS {field}"
            elif field == "currency":
                yield f"NULLIF(UPPER(BTRIM({latest(column)})), '') AS line_currency"
            elif field == "rate":
                yield f"TRY_CAST({latest(column)} AS DECIMAL(18, 10)) AS line_rate"
            elif field != "updated_at":
                cents = " * 0.01" * (table.in_cents and field in AMOUNTS)
                number = f"TRY_CAST({latest(column)} AS DECIMAL(26, 6))"
                yield f"CAST({number}{cents} AS DECIMAL(20, 4)) AS `own_{field}`"

    source, own = literal(plan.shape.source_name(system.name)), literal(table.bare_name)
    return (
        f"CREATE TEMPORARY VIEW `{name}` AS\nSELECT\n  "
        + ",\n  ".join([*cells(), *_change_cells(table)])
        + ",\n  op, `source`.ts_ms AS ts_ms, event_offset\n"
        f"FROM order_event\nWHERE `source`.name = {source} AND `source`.`table` = {own};\n\n"
    )


def _arm(plan: Plan, system: OrderSystem, declared: Declaration, part: OrderTable, number: int) -> str:
    """Each version of a line meets each of its header. The newest pair is chosen later."""
    header = declared.header if part.header else None
    counts = " AND ".join(f"{'h' if each is header else 'p'}.counts" for each in declared.deciders(part))
    summed = [each.name for each in plan.naming.as_written]

    currency, rate = (
        (owner := declared.owner(part, each)) and f"{'h' if owner is header else 'p'}.line_{each}"
        for each in CURRENCY_FIELDS
    )

    def cell(field: str) -> str:
        value = as_written(field)
        if rate and field in (*AMOUNTS, *declared.money):
            return f"CAST({value} * COALESCE({rate}, 1) AS DECIMAL(20, 4))"
        if currency and field == "channel":
            has_no_rate = f" AND {rate} IS NULL" * bool(rate)
            return f"IF({currency} IS NOT NULL{has_no_rate}, BTRIM({value}) || '@' || {currency}, {value})"
        return value

    def as_written(field: str) -> str:
        owner = declared.owner(part, field)
        if field in _TEXTS:
            other = literal(declared.channel) if field == "channel" and declared.channel else "NULL"
            return f"{'h' if owner is header else 'p'}.{field}" if owner else f"CAST({other} AS STRING)"
        is_unknown = field in summed and not declared.owner(declared.lines, field)
        value = f"p.`own_{field}`" if owner else "NULL" if is_unknown else "0"
        return f"CAST({f'IF({counts}, {value}, 0)' if counts and owner else value} AS DECIMAL(20, 4))"

    times = ["p.time_before", "p.time_after"]
    if header and declared.owner(part, "paid_at") is header:
        times = [
            "IF(p.op = 'd', COALESCE(h.time_after, h.time_before), h.time_before)",
            "IF(p.op = 'd', CAST(NULL AS BIGINT), h.time_after)",
        ]
    elif header:
        times = [
            "IF(h.op = 'd', COALESCE(p.time_after, p.time_before), p.time_before)",
            "IF(h.op = 'd', CAST(NULL AS BIGINT), p.time_after)",
        ]
    cells = {
        "order_system": f"CAST({literal(plan.shape.source_name(system.name))} AS STRING)",
        "kind": f"CAST('{'refund' if part is declared.refunds else 'sale_line'}' AS STRING)",
        "id": "p.id",
        **{each: cell(each) for each in (*_TEXTS, *_NUMBERS)},
        **{f"own_{each}": cell(each) for each in summed},
        **dict(zip(("time_before", "time_after"), times, strict=True)),
        "is_snapshot": "p.op = 'r' AND h.op = 'r'" if header else "p.op = 'r'",
        "is_changed": "(p.is_changed AND p.ts_ms >= h.ts_ms) OR (h.is_changed AND h.ts_ms >= p.ts_ms)"
        if header
        else "p.is_changed",
        "is_deleted": "p.op = 'd' OR h.op = 'd'" if header else "p.op = 'd'",
        "stake": "p.stake",
        "ts_ms": "GREATEST(p.ts_ms, h.ts_ms)" if header else "p.ts_ms",
        "line_offset": "p.event_offset",
        "header_offset": "h.event_offset" if header else "CAST(0 AS BIGINT)",
    }
    days = f"'{plan.shape.order_days}d'"
    hint = f" /*+ STATE_TTL('p' = {days}, 'h' = {days}) */" if header else ""
    joined = f" JOIN `{header.bare_name}_{number}` h ON h.id = p.header_id" if header else ""
    chosen = ",\n  ".join(f"{text} AS {name}" for name, text in cells.items())
    return f"SELECT{hint}\n  {chosen}\nFROM `{part.bare_name}_{number}` p{joined}"


def _wall_time(plan: Plan, system: OrderSystem, text: str) -> str:
    """Milliseconds on the business's wall clock, by the rules for the row's own date.

    Debezium gives an instant as text in UTC, and a time with no zone as milliseconds or microseconds.
    """
    business, number = plan.business.calendar.zone, f"TRY_CAST({text} AS BIGINT)"

    def moved(moment: str, zone: object) -> str:
        local = f"TO_TIMESTAMP(CONVERT_TZ({moment}, '{zone}', '{business}'))"
        return f"60000 * CAST(TIMESTAMPDIFF(MINUTE, {EPOCH}, {local}) AS BIGINT)"

    wall = f"IF({number} > 100000000000000, {number} / 1000, {number})"
    if system.zone:
        minute = f"CAST(TIMESTAMPADD(MINUTE, CAST({wall} / 60000 AS INT), {EPOCH}) AS STRING)"
        wall = f"{moved(minute, system.zone)} + MOD({wall}, 60000)"
    instant = moved(f"REPLACE(SUBSTRING({text}, 1, 16), 'T', ' ') || ':00'", "UTC")
    instant += f" + 1000 * TRY_CAST(SUBSTRING({text}, 18, 2) AS INT)"
    return f"CASE WHEN {text} LIKE '%Z'\n    THEN {instant}\n    ELSE {wall} END"
