"""The last layer of each job, from the contract and the site's names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from datasource.decode.dimension_rows import JOINED_SPECS, UNIT_COST
from datasource.decode.layout import Layout
from datasource.decode.naming import worth_reading
from datasource.problem import Problem
from datasource.sql.late_changes import LATE_FIELDS, LATE_ORDER_TABLE, LATE_TABLE
from indicators.model.contract import DETAILS, STREAMED, Indicator, Kind
from pipeline.flink.clients import SHADED, kafka_properties, mysql_properties
from pipeline.flink.plan import Plan

_TYPES = {
    Kind.MONEY: "DECIMAL(20, 4)",
    Kind.QUANTITY: "DECIMAL(20, 4)",
    Kind.COUNT: "BIGINT",
    Kind.INSTANT: "BIGINT",
}
# Each one's key first.
_DIMENSIONS = {
    "channel": ("id", "name", "channel_group", "delay_seconds"),
    "store": ("id", "name", "region", "city"),
    **{name: JOINED_SPECS[name].fields for name in ("warehouse", "product", "member")},
}


@dataclass(frozen=True)
class _Rows:
    name: str
    # Each field's type and expression.
    fields: Mapping[str, tuple[str, str]]
    key: Sequence[str]
    source: str


def _late_rows(name: str, key: Sequence[str], *others: str) -> _Rows:
    kinds = {"changed_at": "BIGINT", "amount": _TYPES[Kind.MONEY]}
    return _Rows(
        name, {each: (kinds.get(each, "STRING"), f"`{each}`") for each in (*key, *others)}, key, name
    )


def literal(text: object) -> str:
    if any(not each.isprintable() for each in str(text)):
        raise Problem(f"{text!r} has a character that cannot go into Flink SQL.")
    return "'" + str(text).replace("'", "''") + "'"


def kafka_options(plan: Plan) -> str:
    properties = kafka_properties(plan.kafka, _placeholder, SHADED)
    return _options({f"properties.{name}": value for name, value in properties.items()})


def topic_sinks(plan: Plan) -> str:
    sinks = []
    has_topic = [each for each in STREAMED if plan.naming.topic(each.name)]
    # One that no board would read is written only if settings name its topic, for some other reader.
    wanted = {
        *worth_reading(has_topic, plan.naming),
        *(each for each in STREAMED if plan.naming.of(each.name).topic),
    }
    for rows in (_indicator_rows(each, plan) for each in STREAMED if each in wanted):
        if topic := plan.naming.topic(rows.name):
            options = {
                "connector": "upsert-kafka",
                "topic": topic,
                "key.format": "json",
                "value.format": "json",
                "value.json.encode.decimal-as-plain-number": "true",
            }
            sinks.append(
                _sink(
                    rows, plan.naming.topic_layout(rows.name), f"{_options(options)},\n{kafka_options(plan)}"
                )
            )
    return _job("the compacted topics", sinks)


def table_sinks(plan: Plan) -> str:
    database, sinks = plan.database, []
    assert database is not None
    properties = urlencode(mysql_properties(database) | {"rewriteBatchedStatements": "true"})
    url = f"jdbc:mysql://{database.address}?{properties}"
    for rows in (
        *(_indicator_rows(each, plan) for each in (*STREAMED, *DETAILS)),
        *map(_dimension_rows, _DIMENSIONS),
        _late_rows(LATE_TABLE, LATE_FIELDS[:1], *LATE_FIELDS[1:]),
        _late_rows(LATE_ORDER_TABLE, ("order_system", "id"), "changed_at", "amount"),
    ):
        # A dimension that the site has mapped is its own, and is not written over.
        is_theirs = rows.name in _DIMENSIONS and rows.name in plan.naming.renamed
        if (table := plan.naming.table(rows.name)) and not is_theirs:
            options = {
                "connector": "jdbc",
                "url": url,
                "table-name": table,
                "username": database.url.username or "",
                "password": _placeholder(database.password_variable),
            }
            options |= {"sink.buffer-flush.interval": "250 ms", "sink.buffer-flush.max-rows": "2000"}
            sinks.append(_sink(rows, plan.naming.table_layout(rows.name), _options(options)))
    return _job("the result tables", sinks)


def _indicator_rows(indicator: Indicator, plan: Plan) -> _Rows:
    indicator = indicator.with_sums(plan.naming.summed)
    fields = {
        each.name: (
            _TYPES.get(each.kind, "STRING"),
            "NULL" if each.name in plan.unknown else f"`{each.name}`",
        )
        for each in indicator.fields
    }
    return _Rows(indicator.name, fields, [each.name for each in indicator.key], indicator.name)


def _dimension_rows(name: str) -> _Rows:
    fields = {
        each: (
            _TYPES[Kind.MONEY] if each == UNIT_COST else "STRING",
            f"TIMESTAMPADD(DAY, `after`.{each}, DATE '1970-01-01')"
            if each.endswith("_on")
            else f"`after`.{each}",
        )
        for each in _DIMENSIONS[name]
    }
    return _Rows(
        name,
        fields,
        _DIMENSIONS[name][:1],
        f"reference_event WHERE `source`.`table` = '{name}' AND op <> 'd'",
    )


def _sink(rows: _Rows, layout: Layout, options: str) -> tuple[str, str]:
    """Its definition, and the statement that fills it."""
    if not layout.is_only_renamed or any(not each.isidentifier() for each in layout.fields.values()):
        raise Problem(
            f"The pipeline writes {rows.name} in the contract's shape, and these settings give it another."
        )
    columns = "".join(
        f"  `{layout.field(name)}` {kind},\n" for name, (kind, _expression) in rows.fields.items()
    )
    key = ", ".join(f"`{layout.field(name)}`" for name in rows.key)
    chosen = ", ".join(
        f"CAST({expression} AS {kind})"
        if kind != "STRING" or expression.startswith(("TIME", "`after`.delay"))
        else expression
        for kind, expression in rows.fields.values()
    )
    return (
        f"CREATE TEMPORARY TABLE {rows.name}_sink (\n{columns}  PRIMARY KEY ({key}) NOT "
        f"ENFORCED\n) WITH (\n{options}\n);\n",
        f"  INSERT INTO {rows.name}_sink\n  SELECT {chosen}\n  FROM {rows.source}; -- {rows.name}\n",
    )


def _job(target: str, sinks: Sequence[tuple[str, str]]) -> str:
    definitions, inserts = zip(*sinks, strict=True)
    return "\n".join(
        [f"-- Sinks: {target}.\n", *definitions, f"EXECUTE STATEMENT SET BEGIN\n{''.join(inserts)}END;\n"]
    )


def _options(options: Mapping[str, str]) -> str:
    return ",\n".join(f"  {literal(name)} = {literal(value)}" for name, value in options.items())


def _placeholder(variable: str) -> str:
    return f"${{{variable}}}"
