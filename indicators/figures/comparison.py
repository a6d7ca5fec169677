"""A day against a baseline, both cut at the same times."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import numpy as np

from indicators.figures.cut import Cut, can_cut_inside_hours, sum_through
from indicators.figures.roster import Roster
from indicators.ledger.catalog import Floats, Mask
from indicators.ledger.daybook import DayBook
from indicators.ledger.folding import join
from indicators.ledger.indicator_day import IndicatorDay
from indicators.ledger.ledger import IndicatorDays
from indicators.model.business import Baseline
from indicators.model.calendar import MINUTES
from indicators.model.contract import CHANNEL, MEMBER_SALES, ORDERS, REFUNDS, SALES, STORE, Field, Indicator

NoChange = Literal["no_figures", "whole_days_only", "nothing_sold", "fragment"]


@dataclass(frozen=True)
class LikeForLike:
    ratio: float
    stores: int
    amounts: tuple[int, int] = field(default=(0, 0), compare=False)


@dataclass(frozen=True)
class Change:
    """Ratios are 0 for no change. When `ratio` is None, `reason` says why."""

    baseline: Baseline
    is_whole_day: bool
    ratio: float | None = None
    reason: NoChange | None = None
    their_amount: int | None = None
    like_for_like: LikeForLike | None = None
    orders: float | None = None
    average_order: float | None = None
    # The difference between the two shares, not their ratio.
    member_points: float | None = None
    our_amount: int | None = None
    # The minute of the day at which both stop, when they cannot follow today's figures to their end.
    stops_at: int | None = None
    # Days of the baseline that have no figures, where ours have.
    missing: tuple[date, ...] = ()
    # Ours and theirs, as they were compared.
    sides: "tuple[Side, Side] | None" = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class Side:
    """One period within the scope, up to the cut. Arrays are by series of `indicator`."""

    indicator: Indicator
    amounts: Floats
    # At any time of the period, whatever the cut.
    has_sold: Mask
    sales: float
    orders: float | None
    member_sales: float | None
    order_counts: Floats

    def __add__(self, other: "Side") -> "Side":
        def both(ours: float | None, theirs: float | None) -> float | None:
            return None if ours is None or theirs is None else ours + theirs

        return Side(
            self.indicator,
            self.amounts + other.amounts,
            self.has_sold | other.has_sold,
            self.sales + other.sales,
            both(self.orders, other.orders),
            both(self.member_sales, other.member_sales),
            self.order_counts + other.order_counts,
        )

    def by_store(self, values: Floats | Mask, roster: Roster) -> Floats:
        return np.bincount(roster.axes[self.indicator].store, values, len(roster.stores)).astype(np.float64)


@dataclass(frozen=True, eq=False)
class StoreSides:
    """Both periods by store number. Stores that are `alike` count in like-for-like growth."""

    ours: Floats
    theirs: Floats
    alike: Mask

    def change(self, among: Mask) -> float | None:
        return growth(float(self.ours[among].sum()), float(self.theirs[among].sum()))

    def like_for_like(self, among: Mask | bool = True) -> LikeForLike | None:
        stores = self.alike & among
        ours, theirs = float(self.ours[stores].sum()), float(self.theirs[stores].sum())
        ratio = growth(ours, theirs)
        return None if ratio is None else LikeForLike(ratio, int(stores.sum()), (round(ours), round(theirs)))


@dataclass(frozen=True, eq=False)
class Comparison:
    change: Change
    sides: tuple[Side, Side] | None = None
    stores: StoreSides | None = None
    # The finest two that there are, which may be the same as `sides`.
    parts: tuple[Side, Side] | None = None

    def change_within(self, indicator: Indicator, series: Mask) -> float | None:
        if not self.sides or any(each.indicator != indicator for each in self.sides):
            return None
        return growth(*(float(each.amounts[series].sum()) for each in self.sides))


@dataclass(frozen=True)
class Span:
    """The last day of a period, and the sum of its days before that one."""

    book: DayBook
    earlier: IndicatorDays = field(default_factory=dict)

    def indicators(self, *ids: Field, hours: bool = False) -> list[Indicator]:
        return [
            each.indicator for each in join(self.earlier, self.book).indicator_days_with(*ids, hours=hours)
        ]


class Comparer:
    def __init__(self, ours: Span, cut: Cut, roster: Roster, *, net: bool) -> None:
        self._ours, self._cut, self._roster, self._net = ours, cut, roster, net
        self._sides: dict[tuple[IndicatorDay, Cut], Side] = {}

    def compare(self, baseline: Baseline, theirs: Span | None, missing: tuple[date, ...] = ()) -> Comparison:
        is_whole_day = self._cut.is_whole_day
        if self._ours.book.is_fragment and not self._ours.earlier:
            return Comparison(Change(baseline, is_whole_day, reason="fragment"))
        if theirs is None or not theirs.indicators(*self._roster.scope.fields):
            return Comparison(Change(baseline, is_whole_day, reason="no_figures"))
        pair = self._pair(theirs)
        if pair is None:
            reason: NoChange = "whole_days_only" if self._ours.book.indicator_days else "nothing_sold"
            return Comparison(Change(baseline, is_whole_day, reason=reason))
        now, then, cut = pair
        by_store = self._pair(theirs, STORE)
        stores = self._by_store(baseline, *by_store[:2]) if by_store else None
        ratio = growth(float(now.amounts.sum()), float(then.amounts.sum()))
        change = Change(
            baseline,
            is_whole_day,
            ratio,
            "nothing_sold" if ratio is None else None,
            round(float(then.amounts.sum())),
            stores.like_for_like() if stores else None,
            None if now.orders is None else growth(now.orders, then.orders or 0),
            growth(now.sales / now.orders, then.sales / then.orders) if now.orders and then.orders else None,
            now.member_sales / now.sales - then.member_sales / then.sales
            if now.member_sales is not None
            and then.member_sales is not None
            and min(now.sales, then.sales) > 0
            else None,
            round(float(now.amounts.sum())),
            None if cut == self._cut else max((cut.overall, *cut.by_channel)),
            missing,
            (now, then),
        )
        return Comparison(change, (now, then), stores, (by_store or self._pair(theirs, CHANNEL) or pair)[:2])

    def _pair(self, theirs: Span, *ids: Field) -> tuple[Side, Side, Cut] | None:
        """None when the two cannot be cut alike."""
        cut, spans, ids = self._cut, (self._ours, theirs), (*ids, *self._roster.scope.fields)
        has_times = all(each.book.has_times for each in spans)
        ours, others = (each.indicators(*ids, hours=not cut.is_whole_day) for each in spans)
        if (not (ours and others and (has_times or cut.is_whole_day))) or self._ours.book.is_fragment:
            # With no hours to cut the last day by, a period is compared through the day before.
            ours, others = (each.indicators(*ids) if each.earlier else [] for each in spans)
            cut = Cut.at(0, cut)
        pairs = [(one, other) for one in ours for other in others if one == other]
        if not pairs and ours and others:
            # Unlike indicators cannot follow each channel's own cut, so both stop at the earliest.
            pairs, cut = [(ours[0], others[0])], Cut.at(cut.overall, cut)
        if not pairs:
            return None
        sides = list(zip(spans, pairs[0], strict=True))
        if not all(
            can_cut_inside_hours(each.book, own) or not each.book.indicator_days for each, own in sides
        ):
            cut = cut.to_whole_hours()
        now, then = (self._whole(*each, cut) for each in sides)
        return now, then, cut

    def _whole(self, span: Span, indicator: Indicator, cut: Cut) -> Side:
        days = (
            (span.earlier.get(indicator), Cut.at(MINUTES, cut)),
            (span.book.indicator_days.get(indicator), cut),
        )
        first, *others = (self._side(span.book, own, its_cut) for own, its_cut in days if own)
        return sum(others, first)

    def _side(self, book: DayBook, indicator_day: IndicatorDay, cut: Cut) -> Side:
        if (indicator_day, cut) not in self._sides:
            chosen = self._roster.in_scope(indicator_day.indicator)

            def so_far(field: Field) -> Floats:
                return sum_through(book, indicator_day, field, cut, self._roster) * chosen

            def total(field: Field) -> float | None:
                return float(so_far(field).sum()) if indicator_day.carries(field, len(chosen)).any() else None

            sales = so_far(SALES)
            self._sides[indicator_day, cut] = Side(
                indicator_day.indicator,
                sales - so_far(REFUNDS) if self._net else sales,
                (indicator_day.by_series(SALES, len(chosen)) > 0) & chosen,
                float(sales.sum()),
                None if (indicator_day.lacks(ORDERS, len(chosen)) & chosen).any() else total(ORDERS),
                total(MEMBER_SALES),
                so_far(ORDERS),
            )
        return self._sides[indicator_day, cut]

    def _by_store(self, baseline: Baseline, now: Side, then: Side) -> StoreSides:
        """A listed store that sold nothing today still counts: that is a loss, not a closure."""
        roster = self._roster
        sells, sold = (each.by_store(each.has_sold, roster) > 0 for each in (now, then))
        alike = sold & (sells | roster.is_listed) & roster.is_open & roster.was_open_on(baseline.day)
        return StoreSides(now.by_store(now.amounts, roster), then.by_store(then.amounts, roster), alike)


def growth(ours: float, theirs: float) -> float | None:
    return ours / theirs - 1 if theirs > 0 else None
