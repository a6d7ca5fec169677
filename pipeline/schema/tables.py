"""The result schema, derived from the contract and spelled with the site's names."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

from datasource.decode.dimension_rows import OCCASION_SPEC, UNIT_COST
from datasource.decode.naming import Naming
from datasource.details.segments import EXPORT_TABLE
from datasource.fleet.screens import OWN_SCREENS, SCREEN_TABLE
from datasource.fleet.switch_table import JOB_TABLE, LOG_TABLE, SWITCH_TABLE
from datasource.sql.late_changes import LATE_ORDER_TABLE, LATE_TABLE
from datasource.sql.region import NOTE_TABLE
from indicators.anomalies.follow_up import LONGEST_NOTE
from indicators.model.contract import (
    CHANNEL_MINUTE,
    COARSE,
    DETAILS,
    HEARTBEAT,
    INDICATORS,
    MEMBER_DAY,
    STORE_HOUR,
    STREAMED,
    Indicator,
    Link,
)
from pipeline.schema.column_types import ID, TYPES, Money, updated_at

# Marks the tables that an upgrade may alter. A site's own tables are never touched.
OWN_TABLE_COMMENT = "Made by salesdeck schema"

_TEXT = sa.String(255)
Columns = dict[str, TypeEngine[Any]]


def indicators_of(naming: Naming) -> list[Indicator]:
    """A site that names only coarse indicators gets just those; any other gets the streamed ones too."""
    named = [each for name, each in INDICATORS.items() if name in naming.renamed]
    is_coarse = STORE_HOUR not in named and any(each in COARSE for each in named)
    return named if is_coarse else list(dict.fromkeys([*STREAMED, *named]))


class ResultSchema:
    """Columns are keyed by the contract's names, whatever the site calls them."""

    def __init__(
        self,
        dialect: str,
        naming: Naming | None = None,
        links: Sequence[Link] = tuple(Link),
        *,
        has_orders: bool = False,
        has_switch: bool = True,
    ) -> None:
        """With `has_orders`, the tables that the standby job fills are included even for a coarse feed."""
        self._dialect, self._naming = dialect, naming or Naming()
        self.metadata = sa.MetaData()
        self.results: dict[tuple[Indicator, Link], sa.Table] = {}
        wanted = [(indicator, link) for indicator in indicators_of(self._naming) for link in links]
        is_streamed = STORE_HOUR in indicators_of(self._naming)
        wanted += [
            (each, link)
            for each in DETAILS
            for link in links
            if is_streamed or each.name in self._naming.renamed
        ]
        wanted += [(each, Link.STANDBY) for each in (STORE_HOUR, CHANNEL_MINUTE, HEARTBEAT) if has_orders]
        for indicator, link in dict.fromkeys(wanted):
            if link in links and self._naming.is_plain_table(indicator.name, link):
                self.results[indicator, link] = self._result_table(indicator, link)
        self.store = self._table("store", {"id": ID}, _store_columns())
        sa.Index(f"ix_{self.store.name}_region", self.store.c.region)
        self.channel = self._table(
            "channel",
            {"id": ID},
            {
                "name": _TEXT,
                "channel_group": sa.String(16),
                "delay_seconds": sa.Integer(),
                "currency": sa.String(3),
            },
        )
        self.target = self._table(
            "target", {"period": ID, "scope": sa.String(16), "scope_id": ID}, {"amount": Money()}
        )
        self.occasion = self._table(
            OCCASION_SPEC.name,
            {"name": ID, "day": sa.Date(), "clock": sa.String(5)},
            {"last_day": sa.Date(), "paired_first_day": sa.Date()},
        )
        self.rate = self._table(
            "rate",
            {"day": sa.Date(), "currency": sa.String(3)},
            {"rate": sa.Numeric(24, 12)},
            required=["rate"],
        )
        self.closure = self._table(
            "closure",
            {"first_day": sa.Date(), "scope": ID, "scope_id": ID},
            {"last_day": sa.Date(), "reason": _TEXT},
        )
        self.product = self._table(
            "product",
            {"sku": ID},
            {"name": _TEXT, "brand": ID, "category": ID, "launched_on": sa.Date(), UNIT_COST: Money()},
        )
        self.member = self._table("member", {"id": ID}, {"joined_on": sa.Date(), "tier": ID, "channel": ID})
        self.warehouse = self._table(
            "warehouse", {"id": ID}, {"name": _TEXT, "kind": sa.String(16), "region": ID}
        )
        late: Columns = {"changed_at": sa.BigInteger(), "amount": Money()}
        self.late_change = self._table(
            LATE_TABLE, {"day": sa.Date()}, late | {"last_day": sa.Date()}, required=["changed_at"]
        )
        self.late_order = self._table(
            LATE_ORDER_TABLE, {"order_system": ID, "id": ID}, late, required=["changed_at"]
        )
        exported: Columns = {"exported_by": _TEXT, "exported_at": sa.BigInteger(), "segment": sa.String(1000)}
        self.member_export = self._table(EXPORT_TABLE, {"id": sa.String(32)}, exported)
        if (buyers := self.results.get((MEMBER_DAY, Link.PRIMARY))) is not None:
            # It answers whether a member has bought before, and counts a segment without sorting.
            sa.Index(f"ix_{buyers.name}_member", *buyers.c["member_id", "day", "sales", "refunds", "orders"])
        change: Columns = {
            "is_master": sa.Boolean(),
            "pinned": sa.Boolean(),
            "changed_by": _TEXT,
            "reason": sa.String(1000),
            "changed_at": sa.BigInteger(),
        }
        state: Columns = change | {
            "version": sa.Integer(),
            "warm_until": sa.BigInteger(),
            "is_disputed": sa.Boolean(),
            "accepted_at": sa.BigInteger(),
            "accepted_sales": sa.BigInteger(),
            "accepted_by": _TEXT,
            "accepted_reason": sa.String(1000),
        }
        self.switch = self._table(SWITCH_TABLE, {"id": sa.Integer()}, state, required=["is_master"])
        before: Columns = {"was_master": sa.Boolean(), "was_pinned": sa.Boolean()}
        self.switch_log = self._table(LOG_TABLE, {"version": sa.Integer()}, change | before)
        status: Columns = {
            "state": sa.String(16),
            "detail": sa.String(1000),
            "host": _TEXT,
            "seen_at": sa.BigInteger(),
            "is_faulty": sa.Boolean(),
            # The standby's detail tables are whole from that day, through that instant.
            "details_from": sa.Date(),
            "details_at": sa.BigInteger(),
            "skipped_lines": sa.Integer(),
        }
        self.job = self._table(JOB_TABLE, {"id": sa.Integer()}, status)
        screen: Columns = {
            "version": sa.String(32),
            "is_wall": sa.Boolean(),
            **{each: sa.String(16) for each in ("state", "route", "pinned", "view")},
            # In 1/10,000, since only boards read it.
            "total": sa.BigInteger(),
            "seen_at": sa.BigInteger(),
        }
        self.screen = self._table(
            SCREEN_TABLE, {"account": ID, "name": ID}, screen, required=["state", "seen_at"]
        )
        note: Columns = {
            "store_id": ID,
            "flag": sa.String(16),
            "is_handled": sa.Boolean(),
            "note": sa.String(LONGEST_NOTE),
            "noted_by": _TEXT,
            "noted_at": sa.BigInteger(),
        }
        self.note = self._table(
            NOTE_TABLE, {"day": sa.Date(), "id": sa.String(32)}, note, required=list(note)
        )
        sa.Index(f"ix_{self.note.name}_store", self.note.c.store_id)
        others = {
            "store": self.store,
            "channel": self.channel,
            "target": self.target,
            "rate": self.rate,
            "closure": self.closure,
            NOTE_TABLE: self.note,
            OCCASION_SPEC.name: self.occasion,
        }
        others |= (
            {
                "product": self.product,
                "member": self.member,
                "warehouse": self.warehouse,
                EXPORT_TABLE: self.member_export,
                LATE_TABLE: self.late_change,
                LATE_ORDER_TABLE: self.late_order,
            }
            if is_streamed
            else {}
        )
        others = others if Link.PRIMARY in links else {}
        others |= (
            {
                SWITCH_TABLE: self.switch,
                LOG_TABLE: self.switch_log,
                JOB_TABLE: self.job,
                SCREEN_TABLE: self.screen,
            }
            if has_switch
            else {}
        )
        # Those that belong on this server, and that the site has not given a shape of its own.
        self.tables = [
            *self.results.values(),
            *(table for name, table in others.items() if self._naming.is_plain_table(name)),
        ]

    def current_view(self, indicator: Indicator) -> tuple[str, sa.CompoundSelect[Any]]:
        """For other tools: the rows of whichever link `is_master` points to."""
        is_master = sa.select(self.switch.c.is_master).limit(1).scalar_subquery()
        primary, standby = (self.results[indicator, link] for link in Link)
        rows = sa.union_all(
            sa.select(primary).where(is_master == 1), sa.select(standby).where(is_master == 0)
        )
        return f"{primary.name}_current", rows

    def own_screens_view(self) -> tuple[str, sa.Select[Any]]:
        """In a view, `USER()` is whoever uses it, as NAME@HOST. A name may itself have an @."""
        name = "LEFT(USER(), CHAR_LENGTH(USER()) - CHAR_LENGTH(SUBSTRING_INDEX(USER(), '@', -1)) - 1)"
        is_own = self.screen.c.account == sa.literal_column(
            f"CONVERT({name} USING utf8mb4) COLLATE utf8mb4_bin"
        )
        return OWN_SCREENS, sa.select(self.screen).where(is_own).suffix_with("WITH CHECK OPTION")

    def _result_table(self, indicator: Indicator, link: Link) -> sa.Table:
        key = {each.name: TYPES[each.kind] for each in indicator.key}
        values = {each.name: TYPES[each.kind] for each in indicator.with_sums(self._naming.summed).values}
        return self._table(indicator.name, key, values, link, [indicator.values[0].name])

    def _table(
        self,
        name: str,
        key: Columns,
        values: Columns,
        link: Link = Link.PRIMARY,
        required: Sequence[str] = (),
    ) -> sa.Table:
        spell = self._naming.table_layout(name, link).field
        columns = [
            sa.Column(spell(each), kind, key=each, primary_key=True, autoincrement=False)
            for each, kind in key.items()
        ]
        columns += [
            sa.Column(spell(each), kind, key=each, nullable=each not in required)
            for each, kind in values.items()
        ]
        changed = updated_at(self._dialect, spell("updated_at"))
        schema, _, table = (self._naming.table(name, link) or name).rpartition(".")
        return sa.Table(
            table,
            self.metadata,
            *columns,
            changed,
            schema=schema or None,
            comment=OWN_TABLE_COMMENT,
            mysql_charset="utf8mb4",
            mariadb_charset="utf8mb4",
            sqlite_with_rowid=False,
        )


def _store_columns() -> Columns:
    return {
        "name": _TEXT,
        "region": ID,
        "city": _TEXT,
        "latitude": sa.Double(),
        "longitude": sa.Double(),
        "opens_at": sa.Time(),
        "closes_at": sa.Time(),
        "opened_on": sa.Date(),
        "closed_on": sa.Date(),
        "manager": _TEXT,
        "phone": sa.String(64),
        "currency": sa.String(16),
        "time_zone": sa.String(64),
        "country": sa.String(64),
        "closed_weekdays": sa.String(64),
    }
