"""Which earlier days the figures of a period draw on."""

from datetime import date

from indicators.engine.targets import days_of_shape, periods_with_targets
from indicators.engine.trading import SHUT_DAYS
from indicators.figures.recent import recent_days
from indicators.model.business import Business
from indicators.model.calendar import ONE_DAY
from indicators.model.dimensions import Dimensions
from indicators.model.holidays import year_before
from indicators.model.period import Period, days_from
from indicators.trends import close


def totals_needed(
    period: Period, business: Business, dimensions: Dimensions, newest: date
) -> tuple[list[date], list[date]]:
    """Those that it is summed from, and those that only trends, targets and like for like go by."""
    is_span = period.kind not in ("day", "campaign")
    baselines, margin = business.baselines_of(period), SHUT_DAYS * ONE_DAY
    summed = [*period.earlier[::-1], *(day for each in baselines for day in each.days[::-1])] * is_span
    others = [*recent_days(period.day - ONE_DAY)[::-1], *(day for each in baselines for day in each.later)]
    if is_span and period.kind != "range":
        others += map(business.anniversary, days_from(period.day - close.RECENT_DAYS * ONE_DAY, period.last))
    for days in (period.days, *(each.days for each in baselines)) if not dimensions.sold else ():
        # Only the days around a silence can say whether a store was shut.
        others += days_from(min(days) - margin, min(max(days), period.day) + margin)
    for each in periods_with_targets(period, business, dimensions.target_periods):
        others += (day for own in days_of_shape(each, business, newest) for day in own)
        # A store's own target is spread over the days on which it traded.
        others += each.days if ("store", each.name) in dimensions.targets_by_level else ()
    for country in () if dimensions.sold else business.countries or [None]:
        # Whether a store shuts on a holiday is learnt from last year's.
        before = filter(None, (year_before(country, each.year).get(each) for each in period.days))
        others += (day for each in before for day in days_from(each - margin, each + margin))
    known = dict.fromkeys(each for each in summed if each < period.day)
    held = (each for each in dict.fromkeys(others) if each != period.day and each < max(newest, period.day))
    return list(known), [each for each in held if each not in known]
