"""Counts buyers exactly, in the database. Only counts come back."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any

import sqlalchemy as sa

from datasource.details.tables import DetailTables, as_day, none_of
from indicators.details.members import COHORT_DAYS, MONTH_DAYS, Buyers, Members, cohorts_of
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import MEMBER_DAY
from indicators.model.dimensions import Scope


def read_members(tables: DetailTables) -> Iterator[Members]:
    """The period's buyers come first, then those of the month, and then the cohorts."""
    tables.require(MEMBER_DAY)
    since = tables.first_day(MEMBER_DAY) or tables.ask.last
    yield (members := _period(tables, since))
    yield (members := _actives(tables, members))
    ask = tables.ask
    yield replace(
        members, cohorts=cohorts_of(_cohort_counts(tables, since), ask.last - ONE_DAY * ask.is_open)
    )


def is_purchase(row: Any) -> sa.ColumnElement[bool]:
    """A refund alone makes nobody a buyer."""
    is_sale: sa.ColumnElement[bool] = row.sales > 0
    return is_sale


def _is_new(
    tables: DetailTables, member_id: Any, joined_on: Any, before: date, since: date
) -> sa.ColumnElement[bool]:
    """No purchase anywhere in the chain before that day.

    One who joined before the records begin may well have made one.
    """
    earlier = tables.branches(
        MEMBER_DAY,
        date.min,
        before - ONE_DAY,
        None,
        lambda row: is_purchase(row) & (row.member_id == member_id),
    )
    is_new: sa.ColumnElement[bool] = (joined_on.is_(None) | (joined_on >= str(since))) & none_of(earlier)
    return is_new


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


def _actives(tables: DetailTables, members: Members) -> Members:
    ask = tables.ask
    first = max(ask.last - (MONTH_DAYS - 1) * ONE_DAY, members.since)
    rows = tables.rows(MEMBER_DAY, first, ask.last, ask.scope, is_purchase)
    daily = {
        as_day(day): count
        for day, count in tables.all(
            sa.select(rows.c.day, sa.func.count(rows.c.member_id.distinct())).group_by(rows.c.day)
        )
    }
    rows = tables.by_member(first, ask.last, ask.scope, is_purchase)
    latest = sa.select(sa.func.max(rows.c.day).label("day")).group_by(rows.c.member_id).subquery()
    in_week = sa.func.count(sa.case((latest.c.day > str(ask.last - 7 * ONE_DAY), 1)))
    ((weekly, monthly),) = tables.all(sa.select(in_week, sa.func.count()).select_from(latest))
    days = [first + number * ONE_DAY for number in range((ask.last - first).days + 1)]
    return replace(members, daily=[(day, daily.get(day, 0)) for day in days], weekly=weekly, monthly=monthly)


def _cohort_counts(tables: DetailTables, since: date) -> dict[tuple[date, date], int]:
    """In a region or channel, a cohort is those whose first purchase was there."""
    ask, member = tables.ask, tables.dimension("member")
    first = ask.last - COHORT_DAYS * ONE_DAY
    bought = tables.by_member(first, ask.last, None, is_purchase)
    in_scope = sa.and_(sa.true(), *tables.in_scope(bought.c, ask.scope))
    firsts = sa.select(
        bought.c.member_id.label("buyer"), sa.func.min(bought.c.day).label("first_day")
    ).group_by(bought.c.member_id)
    if ask.scope != Scope():
        firsts = firsts.having(sa.func.min(bought.c.day) == sa.func.min(sa.case((in_scope, bought.c.day))))
    each, again = firsts.subquery(), tables.rows(MEMBER_DAY, first, ask.last, ask.scope, is_purchase)
    query = (
        sa.select(each.c.first_day, again.c.day, sa.func.count(each.c.buyer.distinct()))
        .select_from(
            each.outerjoin(member, member.c.id == each.c.buyer).join(again, again.c.member_id == each.c.buyer)
        )
        .where(_is_new(tables, each.c.buyer, member.c.joined_on, first, since))
        .group_by(each.c.first_day, again.c.day)
    )
    return {(as_day(start), as_day(day)): count for start, day, count in tables.all(query)}
