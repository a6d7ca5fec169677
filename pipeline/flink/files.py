"""The pipeline's files, filled in."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from string import Template

from datasource.sql.late_changes import UNDATED
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import COST, Field
from pipeline.flink.connector import connector, heartbeat_schema
from pipeline.flink.line_events import EPOCH, line_events, order_row, unknown_fields
from pipeline.flink.old_orders import unjoined_events
from pipeline.flink.plan import Plan, Shape
from pipeline.flink.sinks import kafka_options, literal, table_sinks, topic_sinks
from pipeline.flink.sums import sum_sql
from pipeline.scan.order_system import OrderSystem

LAUNCHER = Path(__file__).with_name("RunSql.java")

_SQL = Path(__file__).with_name("sql")
_REFERENCE_ROW = """ROW<
    id STRING, name STRING, region STRING, city STRING, channel_group STRING, delay_seconds INT, kind STRING,
    sku STRING, brand STRING, category STRING, launched_on INT, joined_on INT, tier STRING, channel STRING,
    warehouse STRING, on_hand DECIMAL(20, 4), counted_at BIGINT, unit_cost DECIMAL(20, 4)>"""


def pipeline_files(plan: Plan, systems: Sequence[OrderSystem]) -> dict[str, str]:
    """Topics and tables have a job each, so that a database that is down does not stop the stream."""
    plan = replace(plan, unknown=unknown_fields(systems))
    files = {
        f"heartbeat-{each.name}.sql": heartbeat_schema(plan.shape, each) for each in systems if each.declared
    }
    if len(files) < len(systems):
        files["orders.sql"] = orders_schema(plan.shape, plan.naming.as_written)
    files |= {
        f"connector-{each.name}.json": json.dumps(connector(plan, each), indent=2, ensure_ascii=False) + "\n"
        for each in systems
    }
    files["topics.sql"] = _layers(plan, systems, "topics") + topic_sinks(plan)
    if plan.database:
        files["tables.sql"] = _layers(plan, systems, "tables") + table_sinks(plan)
    return files | {LAUNCHER.name: LAUNCHER.read_text(encoding="utf-8")}


def orders_schema(shape: Shape, summed: Sequence[Field] = (COST,)) -> str:
    lanes = ", ".join(f"(name, {lane})" for lane in range(shape.partitions))
    return Template((_SQL / "orders.sql").read_text(encoding="utf-8")).substitute(
        sum_sql(summed), lane_rows=lanes
    )


def _layers(plan: Plan, systems: Sequence[OrderSystem], job: str) -> str:
    shape, calendar = plan.shape, plan.business.calendar
    campaigns = "".join(
        f" WHEN day_number BETWEEN {_number(each.first_day)} AND {_number(each.last_day)} "
        f"THEN {_number(each.first_day)}"
        for each in plan.business.campaigns
    )
    own = sum_sql(plan.naming.as_written)
    values = {
        **own,
        "job": job,
        "parallelism": shape.parallelism,
        "time_zone": str(calendar.zone),
        "state_days": shape.state_days,
        "open_days": shape.open_days,
        "order_days": shape.order_days,
        "undated": UNDATED,
        "orders_topic": literal(shape.orders_topic),
        "reference_topic": literal(shape.reference_topic),
        "kafka": kafka_options(plan),
        "order_row": order_row(plan, systems),
        "reference_row": _REFERENCE_ROW,
        "epoch": EPOCH,
        "first_midnight": f"TIMESTAMP '1970-01-01 {calendar.cutoff_hour:02}:00:00'",
        "cutoff_millis": calendar.cutoff_hour * 3_600_000,
        "first_day": plan.first_day,
        "first_day_number": _number(plan.first_day),
        "first_instant": calendar.day_start(plan.first_day),
        "unjoined_events": unjoined_events(plan, systems),
        "before_open_days": calendar.day_start(plan.first_day - ONE_DAY),
        "members_are_new_from": f"CASE{campaigns} ELSE day_number END" if campaigns else "day_number",
        "line_events": line_events(plan, systems),
        "heartbeat_table": literal(shape.heartbeat_table),
        # Without headers the order of arrival will do, which Flink keeps track of more cheaply.
        "newest_first": "line_offset DESC, header_offset DESC" if shape.order_days else "PROCTIME() DESC",
        # Spaces, tabs, line ends, and the no-break and ideographic spaces.
        "padding": r"U&' \0009\000A\000D\00A0\3000'",
        "lane_beats": _each_lane("beat_at", shape.partitions),
        "lane_marks": _each_lane("complete_through", shape.partitions),
    }
    return "".join(
        Template(each.read_text(encoding="utf-8")).substitute(values) + "\n"
        for each in sorted(_SQL.glob("[1-9]-*.sql"))
    )


def _each_lane(field: str, lanes: int) -> str:
    """Columns rather than a MIN over rows, which would be retracted at every beat."""
    # LEAST needs two arguments.
    return ",\n".join(
        f"    LAST_VALUE(CASE WHEN lane = {lane % lanes} THEN {field} END)" for lane in range(max(lanes, 2))
    )


def _number(day: date) -> int:
    return (day - date(1970, 1, 1)).days
