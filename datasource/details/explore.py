"""Works out what the Explore page asks, away from the window's thread."""

from collections.abc import Iterator

from datasource.details.product_rows import itemised_days
from datasource.details.reading import Details
from datasource.problem import Problem
from indicators.details.answers import DetailQuery
from indicators.engine.days import Days
from indicators.figures.answerable import no_dimension, why_unanswerable
from indicators.figures.pivot import MOST_CELLS, MOST_COLUMNS, Pivot, TooLargeError, attribute_of
from indicators.language import _
from indicators.model.contract import REFUNDS, SALES, SKU_DAY
from indicators.model.dimensions import is_of_products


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


def _pivot(days: Days, ask: DetailQuery) -> Iterator[Pivot]:
    try:
        pivot = Pivot(days, ask.query)
        pivot.work_out()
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
