"""Details where a database has them: which table gives each day, and statements that it runs itself."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from typing import Any

import sqlalchemy as sa

from datasource.connections.database import Database
from datasource.days.columns import TRIMMED
from datasource.days.detail_table import DetailTable, as_day, is_among, on_days, within
from datasource.decode import values
from datasource.decode.dimension_rows import UNIT_COST
from datasource.details.tables import (
    Condition,
    Days,
    DetailTables,
    Question,
    Rows,
    Statement,
    Sums,
    joined,
)
from datasource.fleet.switch_table import JOB_TABLE
from datasource.sql.change_cursor import UPDATED_AT
from datasource.sql.discovery import TEXT_KINDS, Discovery, FoundTable, has_repeats, several_rows
from datasource.sql.link_tables import LinkTables
from indicators.ledger.daybook import newest_beat
from indicators.model import money
from indicators.model.contract import COUNTED_AT, HEARTBEAT, MEMBER_DAY, SKU_DAY, STOCK, Indicator, Link
from indicators.model.dimensions import OF_PRODUCT, Scope

_WIDE_SHARE = 15
# Two days of so many rows are grouped within a default 16 MB temporary table. On disk it is far slower.
_RANGE_ROWS = 6000


class Server:
    """Its tables of details, for one transaction."""

    def __init__(self, connection: sa.Connection, database: Database, question: Question) -> None:
        self.connection, self._question, self._ask = connection, question, question.ask
        self._discovery = Discovery(connection, database, question.decoding.naming)
        self._tables: dict[tuple[str, Link], DetailTable | None] = {}
        self._unique: set[DetailTable] = set()
        self._on_standby: dict[str, bool] = {}
        self._first_days: dict[Indicator, date | None] = {}

    def table(self, name: str, link: Link = Link.PRIMARY) -> DetailTable | None:
        if (name, link) not in self._tables:
            shape = self._question.shape(name)
            required = [*["day"] * shape.has_days, *shape.key, *shape.amounts[:1]]
            if name.startswith(OF_PRODUCT):
                found = self._attribute(name.removeprefix(OF_PRODUCT))
            else:
                found = self._discovery.find(name, [*shape.fields, UPDATED_AT], required, link)
            if found and UNIT_COST in found.textual:
                # A server takes any text for a number.
                found = replace(
                    found, columns={key: own for key, own in found.columns.items() if key != UNIT_COST}
                )
            # Amounts in another unit would be read as they stand.
            if found and shape.amounts and (found.layout.amount_unit != 1 or found.layout.constants):
                found = None
            if found and name == STOCK.name and UPDATED_AT in found.columns:
                # Stock that does not say when it was counted was counted when it was written.
                found = replace(found, columns={COUNTED_AT.name: found.columns[UPDATED_AT], **found.columns})
            calendar = self._question.business.calendar
            self._tables[name, link] = DetailTable(shape, found, self.connection, calendar) if found else None
        return self._tables[name, link]

    def _attribute(self, name: str) -> FoundTable | None:
        found = self._discovery.find("product", ["sku", UPDATED_AT], ["sku"])
        if found is None or name not in found.others:
            return None
        value: Any = found.others[name]
        kinds = {**found.kinds, "value": TEXT_KINDS[0]}
        return replace(found, columns={**found.columns, "value": value}, kinds=kinds)

    def joinable(self, name: str) -> DetailTable | None:
        """A join counts a sale once for each row. Only the site knows whether to add them or to pick one."""
        table = self.table(name, self.link_of(name))
        if table and table not in self._unique:
            if has_repeats(self.connection, table.found, table.shape.key):
                raise several_rows(table.found.source, table.shape.key)
            self._unique.add(table)
        return table

    def link_of(self, name: str, day: date | None = None) -> Link:
        """A day's details come whole from the link that its sales come from, if that has them."""
        ask, job = self._ask, self._standby_job
        if job is None or not self._question.shape(name).amounts or (day and day < job[0]):
            return Link.PRIMARY
        is_whole = day in ask.standby_days and job[1] >= self._question.business.calendar.day_end(
            day or job[0]
        )
        return Link.STANDBY if (ask.is_on_standby or is_whole) and self._standby_has(name) else Link.PRIMARY

    def first_day(self, indicator: Indicator) -> date | None:
        if indicator not in self._first_days:
            tables = (
                self.table(indicator.name, each) for each in {Link.PRIMARY, self.link_of(indicator.name)}
            )
            queries = (
                each.found.over_rows(sa.func.min(each.found.columns["day"])) for each in tables if each
            )
            firsts = filter(None, map(self.connection.scalar, queries))
            self._first_days[indicator] = min(map(as_day, firsts), default=None)
        return self._first_days[indicator]

    def as_of(self, indicator: Indicator) -> int | None:
        """Read it before the rows. It is this server's own heartbeat, so that a replica's lag shows."""
        if self._standby_job and self.link_of(indicator.name) is Link.STANDBY:
            return self._standby_job[1]
        fields = [each.name for each in HEARTBEAT.fields]
        heartbeat = self._discovery.find(HEARTBEAT.name, fields, [each.name for each in HEARTBEAT.required])
        beats = LinkTables({}, heartbeat).read_beats(self.connection, self._question.decoding)
        return newest_beat(beats) or self.last_written(indicator)

    def last_written(self, indicator: Indicator) -> int | None:
        """None for the standby's, which its job vouches for."""
        table = self.table(indicator.name) if self.link_of(indicator.name) is Link.PRIMARY else None
        return table.last_written(self._question.decoding.clock.now()) if table else None

    def _standby_has(self, name: str) -> bool:
        """Its table is empty if the orders do not give it. The primary's is then read, with its own age."""
        if name not in self._on_standby:
            table = self.table(name, Link.STANDBY)
            rows = table.found.over_rows(sa.literal_column("1")) if table else None
            self._on_standby[name] = rows is not None and self._discovery.has_rows(rows)
        return self._on_standby[name]

    @cached_property
    def _standby_job(self) -> tuple[date, int] | None:
        """From which day, and through when, the standby's details are whole."""
        fields, is_wanted = ("details_from", "details_at"), self._ask.is_on_standby or self._ask.standby_days
        job = self._discovery.find(JOB_TABLE, fields, ()) if is_wanted else None
        row: Any = self.connection.execute(job.select(fields).limit(1)).first() if job else None
        return (as_day(row[0]), row[1]) if row and row[0] and row[1] else None


class ServerTables(DetailTables):
    """Its statements are plain enough for a warehouse."""

    is_local = False

    def __init__(
        self, server: Server, question: Question, version: tuple[Sums, Hashable] | None = None
    ) -> None:
        super().__init__(question, version)
        self._server = server

    def dimension(self, name: str) -> sa.Subquery:
        fields = self.question.shape(name).fields
        if table := self._server.joinable(name):
            return _named(table.found, fields).subquery()
        return sa.select(*(sa.null().label(each) for each in fields)).where(sa.false()).subquery()

    def stored(self, units: int) -> Any:
        return values.number(units) / money.SCALE

    def days_before(self, last: date, day: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
        return sa.func.datediff(str(last), day, type_=sa.Integer)

    def with_stores(
        self, rows: sa.Subquery, *names: str
    ) -> tuple[sa.FromClause, list[sa.ColumnElement[Any]]]:
        columns: list[sa.ColumnElement[Any]] = []
        for name in names:
            stores = defaultdict[str | None, list[str]](list)
            for each in self.ask.dimensions.stores.values():
                stores[each.attribute(name)].append(each.id)
            cases = [(is_among(rows.c.store_id, ids), value) for value, ids in stores.items() if value]
            columns.append(sa.case(*cases) if cases else sa.null())
        return rows, columns

    def sku_ranges(self, days: Sequence[date]) -> list[Condition]:
        link = self._server.link_of(SKU_DAY.name, days[-1])
        table = self._server.table(SKU_DAY.name, link)
        assert table is not None
        return [partial(_is_within, *each) for each in table.ranges(days, _RANGE_ROWS)]

    def by_member(
        self, days: Sequence[date], scope: Scope | None, where: Condition | None = None
    ) -> sa.Subquery:
        """Over much of the table, reading its member index whole is far quicker than sorting those days.

        A server chooses that only if it cannot use the days.
        """
        since = self._server.first_day(MEMBER_DAY)
        if not (days and since) or len(days) * _WIDE_SHARE <= (days[-1] - since).days:
            return self.rows(MEMBER_DAY, days, scope, where)
        branches = []
        for query, own in self._sources(MEMBER_DAY, days):
            day = query.selected_columns.day
            query = self._narrowed(query.where(on_days(sa.func.coalesce(day, day), own or ())), scope, where)
            branches.append(self._converted(query, MEMBER_DAY, own))
        return joined(branches)

    def _sources(self, indicator: Indicator, days: Days) -> Iterator[tuple[sa.Select[Any], Days]]:
        name, by_link = indicator.name, defaultdict[Link, list[date]](list)
        for day in days or ():
            by_link[self._server.link_of(name, day)].append(day)
        for link in by_link or [self._server.link_of(name)]:
            table = self._server.table(name, link)
            assert table is not None
            yield _named(table.found, table.shape.fields), None if days is None else by_link.get(link, ())

    def _rounded(self, amount: Any) -> Any:
        return sa.func.round(amount, sa.literal_column(str(money.PLACES)))

    def _identity(self, query: Statement) -> Hashable:
        return f"{(compiled := query.compile())} {compiled.params}"

    def _rows(self, query: Statement) -> Rows:
        return self._server.connection.execute(query).all()


def _is_within(after: Any, through: Any, row: Any) -> sa.ColumnElement[bool]:
    return within(row.sku, after, through)


def _named(table: FoundTable, fields: Sequence[str]) -> sa.Select[Any]:
    trimmed = {each: sa.func.trim(table.columns[each]) for each in TRIMMED if each in table.textual}
    columns = {**table.columns, **trimmed}
    return table.over_rows(*(columns.get(each, sa.null()).label(each) for each in fields))
