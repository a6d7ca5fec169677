"""Counts a segment of members, or lists their ids for a campaign."""

import getpass
import socket
import uuid
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from datasource.decode.rows import Decoding
from datasource.details.members import largest_first
from datasource.details.tables import DetailTables
from datasource.problem import Problem
from datasource.sql.database import Database, is_missing_table, is_not_granted
from indicators.details.members import Buyers, MemberProfile, Segment
from indicators.language import _
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import MEMBER_DAY
from indicators.model.dimensions import Scope

EXPORT_TABLE = "member_export"


def profile_of(tables: DetailTables, segment: Segment, *, by_tier: bool) -> MemberProfile:
    """Looking up every member's tier takes as long again as counting them."""
    each = _members(tables, segment, with_tier=by_tier).subquery()
    keys = [each.c.tier] if by_tier else []
    groups = tables.all(
        sa.select(
            sa.func.count(), sa.func.sum(each.c.amount), sa.func.sum(each.c.all_orders), *keys
        ).group_by(*keys)
    )
    buyers = {
        (*tier, None)[0]: Buyers(count, 0, tables.units(amount)) for count, amount, _orders, *tier in groups
    }
    orders = sum(int(each[2] or 0) for each in groups) if tables.has(MEMBER_DAY, "orders") else None
    return MemberProfile(sum(buyers.values(), Buyers()), orders, largest_first(buyers))


def ids_of(tables: DetailTables, segment: Segment) -> list[str]:
    return sorted(
        str(each[0]) for each in tables.all(sa.select(_members(tables, segment).subquery().c.buyer))
    )


def record_export(database: Database, decoding: Decoding, segment: Segment) -> None:
    """An export must first be logged, so the grant to write that log is the grant to export."""
    row = {
        "id": uuid.uuid4().hex,
        "exported_by": f"{getpass.getuser()}@{socket.gethostname()}"[:255],
        "exported_at": decoding.clock.now(),
        "segment": msgspec.json.encode(segment).decode()[:1000],
    }
    engine = database.engine(decoding.calendar.zone, writes=True)
    try:
        with engine.begin() as connection:
            connection.execute(sa.table(EXPORT_TABLE, *map(sa.column, row)).insert().values(row))
    except SQLAlchemyError as error:
        if isinstance(error, DBAPIError) and (is_not_granted(error) or is_missing_table(error)):
            raise Problem(
                _("This account may not export members' ids: that takes INSERT on table member_export.")
            ) from None
        raise database.explain(error) from None
    finally:
        engine.dispose()


def _members(tables: DetailTables, segment: Segment, *, with_tier: bool = False) -> sa.Select[Any]:
    tables.require(MEMBER_DAY)
    if segment.least_orders > 1 and not tables.has(MEMBER_DAY, "orders"):
        raise Problem(_("Table member_day has no orders, so they cannot be counted."))
    last = tables.ask.last
    rows = tables.by_member(last - (segment.days - 1) * ONE_DAY, last, Scope(segment.region, segment.channel))
    amount, orders = sa.func.sum(tables.amount(rows.c)), sa.func.sum(rows.c.orders)
    latest = sa.func.max(sa.case((rows.c.sales > 0, rows.c.day)))
    conditions = [latest <= str(last - segment.quiet_at_least * ONE_DAY)]
    conditions += (
        [] if segment.quiet_at_most is None else [latest >= str(last - segment.quiet_at_most * ONE_DAY)]
    )
    conditions += [orders >= segment.least_orders] if segment.least_orders > 1 else []
    conditions += [] if segment.least_spend is None else [amount >= tables.stored(segment.least_spend)]
    each = (
        sa.select(rows.c.member_id.label("buyer"), amount.label("amount"), orders.label("all_orders"))
        .group_by(rows.c.member_id)
        .having(*conditions)
        .subquery()
    )
    if not with_tier and not segment.tier:
        return sa.select(each)
    member = tables.dimension("member")
    query = sa.select(each, member.c.tier).select_from(each.outerjoin(member, member.c.id == each.c.buyer))
    return query.where(member.c.tier == segment.tier) if segment.tier else query
