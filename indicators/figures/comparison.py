"""A period's total against each of its baselines."""

from dataclasses import dataclass, field, replace
from datetime import date

from indicators.engine.baselines import NoChange
from indicators.engine.days import Days, once_per_version
from indicators.engine.summary import Summary, summarise
from indicators.engine.sums import Sums
from indicators.figures.progress import known
from indicators.model.business import Baseline
from indicators.model.contract import MEMBER_SALES, ORDERS, SALES, Indicator
from indicators.model.query import Query


@dataclass(frozen=True)
class LikeForLike:
    ratio: float
    stores: int
    amounts: tuple[int, int] = field(default=(0, 0), compare=False)


@dataclass(frozen=True)
class Side:
    """One period within the scope, up to the cut."""

    indicator: Indicator | None
    sales: float
    orders: float | None
    member_sales: float | None

    @classmethod
    def of(cls, sums: Sums) -> "Side":
        others = (float(sums.of(each)[0]) if sums.has(each)[0] else None for each in (ORDERS, MEMBER_SALES))
        return cls(sums.indicators[0], float(sums.of(SALES)[0]), *others)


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
    sides: tuple[Side, Side] | None = field(default=None, compare=False, repr=False)


@once_per_version
def changes_of(days: Days, query: Query) -> tuple[Change, ...]:
    baselines = days.business.baselines_of(days.period(query))
    return tuple(_change(summarise(days, replace(query, baseline=each.kind)), each) for each in baselines)


def like_for_like(summary: Summary, cell: int = 0) -> LikeForLike | None:
    if summary.alike is None or (ratio := known(summary.like_for_like[cell])) is None:
        return None
    ours, theirs = (each.amounts.item(cell) for each in summary.alike)
    return LikeForLike(ratio, int(summary.stores_alike[cell]), (ours, theirs))


def growth(ours: float, theirs: float) -> float | None:
    return ours / theirs - 1 if theirs > 0 else None


def _change(total: Summary, baseline: Baseline) -> Change:
    pairing, is_whole_day = total.pairing, total.days.cut.is_whole_day
    if pairing is None or total.compared is None:
        return Change(baseline, is_whole_day, reason=pairing.reason if pairing else "no_figures")
    (now, then), ratio = map(Side.of, total.compared), known(total.change[0])
    return Change(
        baseline,
        is_whole_day,
        ratio,
        "nothing_sold" if ratio is None else None,
        total.compared[1].amounts.item(),
        like_for_like(total),
        None if now.orders is None else growth(now.orders, then.orders or 0),
        growth(now.sales / now.orders, then.sales / then.orders) if now.orders and then.orders else None,
        now.member_sales / now.sales - then.member_sales / then.sales
        if now.member_sales is not None and then.member_sales is not None and min(now.sales, then.sales) > 0
        else None,
        total.compared[0].amounts.item(),
        pairing.stops_at,
        pairing.missing,
        (now, then),
    )
