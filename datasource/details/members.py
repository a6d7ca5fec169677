"""Counts buyers exactly, in the database. Only counts come back."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import sqlalchemy as sa

from datasource.details.tables import DetailTables, none_of
from indicators.details.members import COHORT_DAYS, MONTH_DAYS, Buyers, Members, cohorts_of
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import MEMBER_DAY


def read_members(tables: DetailTables) -> Iterator[Members]:
    """The period's buyers come first, and then the month's and the cohorts."""
    tables.require(MEMBER_DAY)
    since = tables.first_day(MEMBER_DAY) or tables.ask.last
    yield (members := _period(tables, since))
    yield _with_recent_days(tables, members)


def is_purchase(row: Any) -> sa.ColumnElement[bool]:
    """A refund alone makes nobody a buyer."""
    is_sale: sa.ColumnElement[bool] = row.sales > 0
    return is_sale


def _is_new(
    tables: DetailTables, member_id: Any, joined_on: Any, before: date, since: date
) -> sa.ColumnElement[bool]:
    """No purchase anywhere in the chain before that day."""
    earlier = tables.branches(
        MEMBER_DAY,
        date.min,
        before - ONE_DAY,
        None,
        lambda row: is_purchase(row) & (row.member_id == member_id),
    )
    return _joined_since(joined_on, since) & none_of(earlier)


def _joined_since(joined_on: Any, since: date) -> sa.ColumnElement[bool]:
    """One who joined before the records begin may well have bought before them."""
    return sa.or_(joined_on.is_(None), joined_on >= str(since))


def _period(tables: DetailTables, since: date) -> Members:
    ask, member = tables.ask, tables.dimension("member")
    rows = tables.rows(MEMBER_DAY, ask.first, ask.last, ask.scope)
    each = (
        sa.select(rows.c.member_id.label("buyer"), sa.func.sum(tables.amount(rows.c)).label("amount"))
        .group_by(rows.c.member_id)
        .having(sa.func.max(rows.c.sales) > 0)
        .subquery()
    )
    everyone = (
        sa.select(member.c.tier, member.c.channel, sa.func.count(), sa.func.sum(each.c.amount))
        .select_from(each.outerjoin(member, member.c.id == each.c.buyer))
        .group_by(member.c.tier, member.c.channel)
    )
    new = {
        (tier, source): count
        for tier, source, count, _amount in tables.all(
            everyone.where(_is_new(tables, each.c.buyer, member.c.joined_on, ask.first, since))
        )
    }
    by_tier, by_source = defaultdict[str | None, Buyers](Buyers), defaultdict[str | None, Buyers](Buyers)
    for tier, source, count, amount in tables.all(everyone):
        buyers = Buyers(count, new.get((tier, source), 0), tables.units(amount))
        by_tier[tier or None] += buyers
        by_source[ask.dimensions.channel(source).name if source else None] += buyers
    return Members(sum(by_tier.values(), Buyers()), largest_first(by_tier), largest_first(by_source), since)


def largest_first(groups: dict[str | None, Buyers]) -> dict[str | None, Buyers]:
    return dict(sorted(groups.items(), key=lambda each: (-each[1].count, each[0] or "")))


def _with_recent_days(tables: DetailTables, members: Members) -> Members:
    ask, found = tables.ask, tables.all(_buyers_by_cohort(tables, members.since))
    days = [ask.last - back * ONE_DAY for back in range(COHORT_DAYS + 1)]
    weekly, monthly, *daily = (
        np.reshape([row[1:] for row in found], (-1, len(days) + 2)).sum(axis=0, dtype=int).tolist()
    )
    counts = {
        (days[back], day): count
        for back, _weekly, _monthly, *own in found
        if back is not None
        for day, count in zip(days, own, strict=True)
    }
    return replace(
        members,
        daily=[each for each in zip(days[:MONTH_DAYS], daily, strict=False) if each[0] >= members.since][
            ::-1
        ],
        weekly=weekly,
        monthly=monthly,
        cohorts=cohorts_of(counts, ask.last - ONE_DAY * ask.is_open),
    )


def _buyers_by_cohort(tables: DetailTables, since: date) -> sa.Select[Any]:
    """For each cohort, by its days back: the buyers in the last week, the last month, and on each day back.

    One pass over the members' index gives each a bit for every day on which they bought. In a region or
    channel, a cohort is those whose first purchase was there. All other buyers are in the cohort NULL.
    """
    ask, member = tables.ask, tables.dimension("member")
    rows = tables.by_member(date.min, ask.last, None, is_purchase)
    back, one = tables.days_back(rows.c.day), sa.literal_column("1", sa.Integer)
    is_counted = sa.and_(
        rows.c.day >= str(ask.last - COHORT_DAYS * ONE_DAY), *tables.in_scope(rows.c, ask.scope)
    )
    bit = sa.case((is_counted, one.bitwise_lshift(back)), else_=0)
    bits = (sa.func.sum(bit.distinct()) if tables.is_embedded else sa.func.bit_or(bit)).label("bits")
    first = tables.days_back(sa.func.min(rows.c.day)).label("first_back")
    each = (
        sa.select(rows.c.member_id.label("buyer"), first, bits)
        .group_by(rows.c.member_id)
        .having(sa.literal_column("bits") > 0)
        .subquery()
    )
    began_here = (each.c.first_back <= COHORT_DAYS) & (each.c.bits.bitwise_rshift(each.c.first_back) == 1)
    cohort = sa.case((began_here & _joined_since(member.c.joined_on, since), each.c.first_back)).label(
        "cohort"
    )
    masks = [2**7 - 1, 2**MONTH_DAYS - 1, *(2**back for back in range(COHORT_DAYS + 1))]
    counts = (sa.func.count(sa.func.nullif(each.c.bits.bitwise_and(mask), 0)) for mask in masks)
    joined = each.outerjoin(member, began_here & (member.c.id == each.c.buyer))
    return sa.select(cohort, *counts).select_from(joined).group_by(sa.literal_column("cohort"))
