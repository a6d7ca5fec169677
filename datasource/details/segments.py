"""Counts a segment of members, or lists their ids for a campaign."""

import getpass
import socket
import uuid
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from datasource.connections.database import Database, is_missing_table, is_not_granted
from datasource.decode.rows import Decoding
from datasource.details.members import largest_first
from datasource.details.reading import Details
from datasource.details.tables import DetailTables, in_units
from datasource.problem import Problem
from indicators.details.members import Buyers, MemberProfile, Segment
from indicators.language import _
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import MEMBER_DAY
from indicators.model.dimensions import Scope
from indicators.model.money import SCALE
from indicators.model.period import days_from

EXPORT_TABLE = "member_export"


def profile_of(details: Details, segment: Segment, *, by_tier: bool) -> MemberProfile:
    """Looking up every member's tier takes as long again as counting them."""
    tables, members = _members(details, segment, with_tier=by_tier)
    each = members.subquery()
    keys = [each.c.tier] if by_tier else []
    groups = tables.all(
        sa.select(
            sa.func.count(),
            in_units(sa.func.sum(each.c.amount)),
            in_units(sa.func.sum(each.c.all_orders)),
            *keys,
        ).group_by(*keys)
    )
    buyers = {(*tier, None)[0]: Buyers(count, 0, amount or 0) for count, amount, _orders, *tier in groups}
    orders = sum(each[2] or 0 for each in groups) // SCALE if details.has(MEMBER_DAY.name, "orders") else None
    return MemberProfile(sum(buyers.values(), Buyers()), orders, largest_first(buyers))


def ids_of(details: Details, segment: Segment) -> list[str]:
    tables, members = _members(details, segment)
    return sorted(str(each[0]) for each in tables.all(sa.select(members.subquery().c.buyer)))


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


def _members(
    details: Details, segment: Segment, *, with_tier: bool = False
) -> tuple[DetailTables, sa.Select[Any]]:
    details.require(MEMBER_DAY)
    if segment.least_orders > 1 and not details.has(MEMBER_DAY.name, "orders"):
        raise Problem(_("Table member_day has no orders, so they cannot be counted."))
    last, since = details.ask.last, details.first_day(MEMBER_DAY) or details.ask.last
    days = days_from(last - min(segment.days - 1, max((last - since).days, 0)) * ONE_DAY, last)
    tables = details.everywhere()
    rows = tables.by_member(days, Scope(segment.region, segment.channel))
    amount, orders = sa.func.sum(tables.amount(rows.c)), sa.func.sum(rows.c.orders)
    latest = sa.func.max(sa.case((rows.c.sales > 0, rows.c.day)))
    conditions = [latest <= str(last - segment.quiet_at_least * ONE_DAY)]
    conditions += (
        [] if segment.quiet_at_most is None else [latest >= str(last - segment.quiet_at_most * ONE_DAY)]
    )
    conditions += [orders >= tables.stored(segment.least_orders * SCALE)] if segment.least_orders > 1 else []
    conditions += [] if segment.least_spend is None else [amount >= tables.stored(segment.least_spend)]
    each = (
        sa.select(rows.c.member_id.label("buyer"), amount.label("amount"), orders.label("all_orders"))
        .group_by(rows.c.member_id)
        .having(*conditions)
        .subquery()
    )
    if not with_tier and not segment.tier:
        return tables, sa.select(each)
    member = tables.dimension("member")
    query = sa.select(each, member.c.tier).select_from(each.outerjoin(member, member.c.id == each.c.buyer))
    return tables, query.where(member.c.tier == segment.tier) if segment.tier else query
