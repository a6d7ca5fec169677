"""A period's total against each of its baselines."""

from dataclasses import dataclass, field, replace
from datetime import date

from indicators.engine.baselines import NoChange
from indicators.engine.days import Days, once_per_version
from indicators.engine.summary import Summary, summarise
from indicators.engine.sums import Sums
from indicators.engine.trading import missing_days, trading_of
from indicators.figures.progress import known
from indicators.model.business import Baseline
from indicators.model.measures import Measure
from indicators.model.query import Query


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
    our_amount: int | None = None
    # The minute of the day at which both stop, when they cannot follow today's figures to their end.
    stops_at: int | None = None
    # Days of the baseline that have no figures, where ours have.
    missing: tuple[date, ...] = ()
    # Ours and theirs: the days on which most of the stores were meant to trade.
    trading_days: tuple[int, int] = (0, 0)
    # For one day: the stores that have only ours off, and those that had only theirs.
    stores_off: tuple[int, int] = (0, 0)
    # Ours and theirs, as they were compared.
    sides: tuple[Sums, Sums] | None = field(default=None, compare=False, repr=False)

    def values(self, measure: Measure) -> tuple[float, float] | None:
        """Ours and theirs, if both are known."""
        ours, theirs = (
            (known(each.floats_of(measure)[0]) for each in self.sides) if self.sides else (None, None)
        )
        return None if ours is None or theirs is None else (ours, theirs)

    def growth_of(self, measure: Measure) -> float | None:
        return growth(*values) if (values := self.values(measure)) else None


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


def _trading_days(total: Summary, baseline: Baseline) -> tuple[int, int]:
    days, period = total.days, total.period
    if days.business.grain != "day":
        return 0, 0
    trading, stores = trading_of(days), total.grouping.roster.is_covered
    # A day with no figures that is not missing is one on which the whole chain was shut.
    ours, theirs = (
        trading.count_days(sorted({*each} - {*days.empty(each)} | {*missing_days(days, each)}), stores)
        for each in ((*period.earlier, period.day), baseline.days)
    )
    return ours, theirs


def _stores_off(total: Summary, baseline: Baseline) -> tuple[int, int]:
    roster = total.grouping.roster
    if not total.period.is_one_day:
        return 0, 0
    trading = trading_of(total.days)
    ours, theirs = (
        trading.is_off_so_far(each) & trading.is_open(each) & roster.is_covered
        for each in (total.period.day, baseline.day)
    )
    return int((ours & ~theirs).sum()), int((theirs & ~ours).sum())


def _change(total: Summary, baseline: Baseline) -> Change:
    pairing, is_whole_day = total.pairing, total.days.cut.is_whole_day
    if pairing is None or total.compared is None:
        return Change(baseline, is_whole_day, reason=pairing.reason if pairing else "no_figures")
    ratio = known(total.change[0])
    return Change(
        baseline,
        is_whole_day,
        ratio,
        "nothing_sold" if ratio is None else None,
        total.compared[1].amounts.item(),
        like_for_like(total),
        total.compared[0].amounts.item(),
        pairing.stops_at,
        pairing.missing,
        _trading_days(total, baseline),
        _stores_off(total, baseline),
        total.compared,
    )
