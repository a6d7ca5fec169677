"""Works out what the Explore page asks, away from the window's thread."""

from collections.abc import Iterator

from datasource.details.product_rows import itemised_days
from datasource.details.reading import Details
from datasource.problem import Problem
from indicators.checks.accounts import MINOR_SHARE
from indicators.days.itemised import is_short
from indicators.details.answers import DetailQuery
from indicators.engine.days import Days
from indicators.engine.summary import Summary, summarise
from indicators.figures.answerable import no_dimension, why_unanswerable
from indicators.figures.pivot import MOST_CELLS, MOST_COLUMNS, Pivot, TooLargeError, attribute_of
from indicators.language import _
from indicators.model.contract import REFUNDS, SALES, SKU_DAY
from indicators.model.dimensions import is_of_products
from indicators.model.doubts import Doubt, Reason
from indicators.model.period import TIME_PARTS, days_from


def explore_sales(ask: DetailQuery) -> Pivot:
    assert ask.days is not None
    _check(ask)
    (pivot,) = _pivot(ask.days, ask)
    return pivot


def explore_products(details: Details) -> Iterator[Pivot]:
    ask, layout, measures = details.ask, details.ask.query.layout, details.question.business.measures
    _check(ask)
    is_by_brand = set(filter(is_of_products, layout.dimensions)) == {"brand"}
    details.require(details.of_products if is_by_brand else SKU_DAY)
    assert ask.days is not None
    for name in (each for each in details.question.attributes if not details.has(each)):
        raise Problem(no_dimension(ask.days, name))
    chosen = [measures.by_name[each] for each in layout.measures]
    fields = [SALES, REFUNDS, *(field for each in chosen for field in measures.fields_of(each))]
    yield from _pivot(
        itemised_days(details, list(map(attribute_of, layout.dimensions)), fields, copies=True), ask
    )


def _check(ask: DetailQuery) -> None:
    if ask.days and (reason := why_unanswerable(ask.days, ask.query)):
        raise Problem(reason)


def _places_short(days: Days, ask: DetailQuery) -> Iterator[Doubt]:
    """Where products are split by place, each place's must add up to its own sales."""
    names = map(attribute_of, ask.query.layout.dimensions)
    by = tuple(each for each in names if not (is_of_products(each) or each in TIME_PARTS))
    # On an open day alone, a small store's may merely be behind.
    if not (by and ask.sold and ask.days) or ask.scope.products or (ask.is_open and ask.first == ask.last):
        return
    held, sold = (_paid_by_key(summarise(each, ask.query, by)) for each in (days, ask.days))
    gap = sum(paid - held.get(key, 0) for key, paid in sold.items() if is_short(held.get(key, 0), paid))
    if gap > MINOR_SHARE * sum(sold.values()):
        since = days.business.calendar.day_start(ask.first)
        yield Doubt(Reason.SHORT, since, round(gap), days=tuple(days_from(ask.first, ask.last)))


def _paid_by_key(summary: Summary) -> dict[tuple[str | None, ...], int]:
    paid = summary.sales.of(SALES)
    return {tuple(summary.key(each).values()): paid.item(each) for each in paid.nonzero()[0].tolist()}


def _pivot(days: Days, ask: DetailQuery) -> Iterator[Pivot]:
    try:
        pivot = Pivot(days, ask.query)
        pivot.work_out()
        pivot.doubts = tuple(_places_short(days, ask)) if days.products else ()
        yield pivot
        # A report gives it, and by then the source can no longer be asked.
        for each in (pivot.total, pivot.innermost[0]) if days.products else ():
            each.change_alike(pivot.measures[0])
    except TooLargeError:
        text = _(
            "That is over the limit of {cells:,} figures or {columns:,} columns. "
            "Choose a filter, a shorter period or fewer dimensions.",
            cells=MOST_CELLS,
            columns=MOST_COLUMNS,
        )
        raise Problem(text) from None
    finally:
        days.forget()
