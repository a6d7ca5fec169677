"""Counts buyers exactly, in the database. Only counts come back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import product
from typing import Any

import numpy as np
import sqlalchemy as sa

from datasource.details.reading import Details
from datasource.details.tables import DetailTables, in_units, none_of
from indicators.details.answers import DetailQuery
from indicators.details.members import COHORT_DAYS, MONTH_DAYS, Buyers, Members, cohorts_of
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import MEMBER_DAY
from indicators.model.period import days_from


def read_members(details: Details) -> Iterator[Members]:
    """The period's buyers come first, and then the month's and the cohorts."""
    details.require(MEMBER_DAY)
    since = details.first_day(MEMBER_DAY) or details.ask.last
    history = days_from(min(since, details.ask.last), details.ask.last)
    tables = details.everywhere()
    yield (members := _period(tables, since))
    yield _with_recent_days(tables.ask, members, _cohort_counts(details, tables, history))


def is_purchase(row: Any) -> sa.ColumnElement[bool]:
    """A refund alone makes nobody a buyer."""
    is_sale: sa.ColumnElement[bool] = row.sales > 0
    return is_sale


def _joined_since(joined_on: Any, since: date) -> sa.ColumnElement[bool]:
    """One who joined before the records begin may well have bought before them."""
    return sa.or_(joined_on.is_(None), joined_on >= str(since))


def _period(tables: DetailTables, since: date) -> Members:
    ask, member = tables.ask, tables.dimension("member")
    rows = tables.rows(MEMBER_DAY, days_from(ask.first, ask.last), ask.scope)
    each = (
        sa.select(rows.c.member_id.label("buyer"), sa.func.sum(tables.amount(rows.c)).label("amount"))
        .group_by(rows.c.member_id)
        .having(sa.func.max(rows.c.sales) > 0)
        .subquery()
    )
    # A new buyer has made no purchase anywhere in the chain before the period.
    earlier = tables.branches(
        MEMBER_DAY,
        days_from(since, ask.first - ONE_DAY),
        where=lambda row: is_purchase(row) & (row.member_id == each.c.buyer),
    )
    new = sa.func.count(sa.case((_joined_since(member.c.joined_on, since) & none_of(earlier), 1)))
    everyone = (
        sa.select(member.c.tier, member.c.channel, sa.func.count(), new, in_units(sa.func.sum(each.c.amount)))
        .select_from(each.outerjoin(member, member.c.id == each.c.buyer))
        .group_by(member.c.tier, member.c.channel)
    )
    by_tier, by_source = defaultdict[str | None, Buyers](Buyers), defaultdict[str | None, Buyers](Buyers)
    for tier, source, *sums in tables.all(everyone):
        buyers = Buyers(*sums)
        by_tier[tier or None] += buyers
        by_source[ask.dimensions.channel(source).name if source else None] += buyers
    return Members(sum(by_tier.values(), Buyers()), largest_first(by_tier), largest_first(by_source), since)


def largest_first(groups: dict[str | None, Buyers]) -> dict[str | None, Buyers]:
    return dict(sorted(groups.items(), key=lambda each: (-each[1].count, each[0] or "")))


def _cohort_counts(details: Details, tables: DetailTables, history: Sequence[date]) -> list[Any]:
    """The pass over the closed days is made once. Only those who bought on the last day can add to it."""
    since, member = history[0], tables.dimension("member")
    # These are in no cohort. Those who join later change nothing about the closed days.
    old = sa.select(sa.func.count(), sa.func.sum(sa.func.crc32(member.c.id))).where(
        member.c.joined_on < str(since)
    )
    closed = details.unchanging(MEMBER_DAY, history[:-1], lambda: tuple(tables.all(old)[0]))
    if closed is None or len(history) == 1:
        return list(
            tables.all(_buyers_by_cohort(tables, tables.by_member(history, None, is_purchase), since))
        )
    before = closed.all(_buyers_by_cohort(closed, closed.by_member(history[:-1], None, is_purchase), since))
    latest = sa.select(tables.rows(MEMBER_DAY, history[-1:], tables.ask.scope, is_purchase).c.member_id)
    rows = tables.by_member(history, None, lambda row: is_purchase(row) & row.member_id.in_(latest))
    return [*before, *tables.all(_buyers_by_cohort(tables, rows, since, only_added=True))]


def _with_recent_days(ask: DetailQuery, members: Members, found: Sequence[Any]) -> Members:
    days = [ask.last - back * ONE_DAY for back in range(COHORT_DAYS + 1)]
    weekly, monthly, *daily = (
        np.reshape([row[1:] for row in found], (-1, len(days) + 2)).sum(axis=0, dtype=int).tolist()
    )
    counts = Counter[tuple[date, date]]()
    for back, _weekly, _monthly, *own in found:
        counts.update({} if back is None else dict(zip(product([days[back]], days), own, strict=True)))
    return replace(
        members,
        daily=[each for each in zip(days[:MONTH_DAYS], daily, strict=False) if each[0] >= members.since][
            ::-1
        ],
        weekly=weekly,
        monthly=monthly,
        cohorts=cohorts_of(counts, ask.last - ONE_DAY * ask.is_open),
    )


def _buyers_by_cohort(
    tables: DetailTables, rows: sa.Subquery, since: date, *, only_added: bool = False
) -> sa.Select[Any]:
    """For each cohort, by its days back: the buyers in the last week, the last month, and on each day back.

    One pass over the members' index gives each a bit for every day on which they bought. In a region or
    channel, a cohort is those whose first purchase was there. All other buyers are in the cohort NULL.
    With `only_added`, a count leaves out those whom it had before the last day.
    """
    ask, member = tables.ask, tables.dimension("member")
    back, one = tables.days_before(ask.last, rows.c.day), sa.literal_column("1", sa.Integer)
    is_counted = sa.and_(
        rows.c.day >= str(ask.last - COHORT_DAYS * ONE_DAY), *tables.in_scope(rows.c, ask.scope)
    )
    bit = sa.case((is_counted, one.bitwise_lshift(back)), else_=0)
    bits = sa.func.bit_or(bit).label("bits")
    first = tables.days_before(ask.last, sa.func.min(rows.c.day)).label("first_back")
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
    bought = (each.c.bits.bitwise_and(mask) for mask in masks)
    counts: list[Any] = [sa.func.count(sa.case((own == 1 if only_added else own > 0, 1))) for own in bought]
    counts[3:] = [sa.literal_column("0")] * COHORT_DAYS if only_added else counts[3:]
    joined = each.outerjoin(member, began_here & (member.c.id == each.c.buyer))
    return sa.select(cohort, *counts).select_from(joined).group_by(sa.literal_column("cohort"))
