"""An order system's query as SELECTs whose columns, and their kinds, are known."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import sqlalchemy as sa
from pymysql.constants import FIELD_TYPE as MYSQL
from sqlalchemy.exc import DBAPIError

from datasource.connections.database import verbatim
from datasource.problem import Problem
from pipeline.scan import unions
from pipeline.scan.order_system import OrderSystem
from pipeline.schema.column_types import WALL_TIME

_REQUIRED = ("paid_at", "store_id", "channel", "order_id", "amount")
COLUMNS = (*_REQUIRED, "quantity", "discount", "member_id", "member_joined", "sku", "brand", "updated_at")
_TIMES = ("paid_at", "updated_at")


class ColumnKind(Enum):
    INSTANT = auto()
    WALL_TIME = auto()
    DATE = auto()
    NUMBER = auto()
    TEXT = auto()


# By each driver's type codes.
_KINDS: dict[str, dict[ColumnKind, tuple[object, ...]]] = {
    "mysql": {
        ColumnKind.INSTANT: (MYSQL.TIMESTAMP,),
        ColumnKind.WALL_TIME: (MYSQL.DATETIME,),
        ColumnKind.DATE: (MYSQL.DATE, MYSQL.NEWDATE),
        ColumnKind.NUMBER: (MYSQL.LONG, MYSQL.LONGLONG, MYSQL.NEWDECIMAL, MYSQL.DOUBLE),
        ColumnKind.TEXT: (MYSQL.STRING, MYSQL.VAR_STRING, MYSQL.BLOB),
    },
    "postgresql": {
        ColumnKind.INSTANT: (1184,),
        ColumnKind.WALL_TIME: (1114,),
        ColumnKind.DATE: (1082,),
        ColumnKind.NUMBER: (20, 21, 23, 700, 701, 1700),
        ColumnKind.TEXT: (25, 1042, 1043),
    },
    "oracle": {
        ColumnKind.INSTANT: ("DB_TYPE_TIMESTAMP_TZ", "DB_TYPE_TIMESTAMP_LTZ"),
        ColumnKind.WALL_TIME: ("DB_TYPE_TIMESTAMP", "DB_TYPE_DATE"),
        ColumnKind.NUMBER: ("DB_TYPE_NUMBER",),
        ColumnKind.TEXT: ("DB_TYPE_VARCHAR", "DB_TYPE_CHAR", "DB_TYPE_NVARCHAR", "DB_TYPE_NCHAR"),
    },
}
_FROM_EPOCH = {"mysql": "FROM_UNIXTIME(seconds)", "postgresql": "to_timestamp(seconds)"}


@dataclass(frozen=True)
class Branch:
    """The whole query, or one SELECT of its UNION ALL. Columns go by the names that the manual gives."""

    rows: sa.Subquery
    columns: Mapping[str, sa.ColumnElement[Any]]
    kinds: Mapping[str, ColumnKind | None]
    dialect: str

    def on_session_clock(self, name: str) -> sa.ColumnElement[Any]:
        """Fit for EXTRACT, which gives no hour of Oracle's DATE, and UTC's hour of its instants."""
        column = self.columns[name]
        if self.dialect == "oracle" and self.kinds[name] is ColumnKind.INSTANT:
            column = sa.UnaryExpression(column, modifier=sa.sql.operators.custom_op("AT LOCAL"))
        return sa.cast(column, sa.TIMESTAMP) if self.dialect in ("oracle", "postgresql") else column

    def grouping(self, *names: str) -> list[sa.ColumnElement[Any]]:
        """Under MySQL's usual collations, S1 and s1 would be one group."""
        texts = [each for each in names if self.dialect == "mysql" and self.kinds[each] is ColumnKind.TEXT]
        return [
            *(self.columns[each] for each in names),
            *(sa.func.binary(self.columns[each]) for each in texts),
        ]


def find_branches(connection: sa.Connection, system: OrderSystem) -> list[Branch]:
    whole = _described(connection, system.query)
    names = list(whole.columns)
    if missing := [name for name in _REQUIRED if name not in names]:
        raise Problem(
            f"The query of order system {system.name!r} gives no column {missing[0]}; "
            f"it gives {', '.join(names)}."
        )
    for name in (each for each in _TIMES if whole.kinds.get(each) is ColumnKind.NUMBER):
        how = f", as with {_FROM_EPOCH[whole.dialect]}" if whole.dialect in _FROM_EPOCH else ""
        raise Problem(f"In order system {system.name!r}, {name} is a number: make it a date and time{how}.")
    if whole.dialect == "postgresql" and whole.kinds["amount"] is not ColumnKind.NUMBER:
        raise Problem(f"In order system {system.name!r}, amount is no plain number: cast it with ::numeric.")
    if unions.reads_unions_whole(connection):
        # If any cannot stand alone, the whole gives the same sums, only more slowly.
        return taken_apart(connection, unions.behind_view(connection, system.query), names) or [whole]
    return [whole]


def taken_apart(connection: sa.Connection, query: str, names: Sequence[str]) -> list[Branch]:
    """Each SELECT of a UNION ALL, or none. On PostgreSQL, one that fails ends the transaction."""
    with suppress(DBAPIError, ValueError):
        if len(selects := unions.selects_of(query)) > 1:
            return [_alone(connection, each, names) for each in selects]
    return []


def _alone(connection: sa.Connection, select: str, names: Sequence[str]) -> Branch:
    try:
        return _described(connection, select, names)
    except DBAPIError:
        return _described(connection, unions.with_distinct_names(select), names)


def _described(connection: sa.Connection, query: str, names: Sequence[str] = ()) -> Branch:
    """`names` stand for the query's own, in order."""
    text, dialect = verbatim(query), connection.dialect.name
    nothing = sa.select(sa.text("*")).select_from(text.columns().subquery("line")).where(sa.text("1 = 0"))
    with connection.execute(nothing) as result:
        own = list(result.keys())
        codes = [getattr(each[1], "name", each[1]) for each in result.cursor.description]
    spelled = dict(zip(names or map(str.lower, own), zip(own, codes, strict=True), strict=True))
    types = dict.fromkeys(_TIMES, WALL_TIME)
    rows = text.columns(*(sa.column(own, types.get(name)) for name, (own, _code) in spelled.items()))
    kinds = {code: kind for kind, codes in _KINDS.get(dialect, {}).items() for code in codes}
    line = rows.subquery("line")
    return Branch(
        line,
        dict(zip(spelled, line.c, strict=True)),
        {name: kinds.get(code) for name, (_own, code) in spelled.items()},
        dialect,
    )
