"""What Explore can be asked of a source, and what is missing where it cannot."""

from collections.abc import Collection

from indicators.engine.days import Days
from indicators.engine.summary import summarise
from indicators.figures.pivot import attribute_of
from indicators.language import _
from indicators.model.contract import COST, REFUNDS
from indicators.model.dimensions import CHANNEL_ATTRIBUTES, is_of_products
from indicators.model.measures import Measure
from indicators.model.period import TIME_PARTS
from indicators.model.query import Query


def dimensions_of(days: Days, *, has_products: bool) -> list[list[str]]:
    """Those of stores, of channels, of products and of time."""
    chain, known = days.in_full or days, days.chain.dimensions
    total = summarise(chain, Query(period="day")).sales.spans[0]
    of_stores = [each for each in known.groupings(days.business.hierarchy) if each not in TIME_PARTS]
    has_groups = len({each.group for each in days.chain.channels}) > 1
    return [
        [*of_stores, *["manager"] * ("manager" in known.attributes), "store"] * (len(days.chain.stores) > 1),
        ["channel"] * (len(days.chain.channels) > 1) + ["channel_group"] * has_groups,
        ["category", "brand", *known.products.groupings, "sku"] * has_products,
        [
            each
            for each in TIME_PARTS
            if each != "hour"
            or (chain.book.has_times and (total.indicators((), hours=True) or not chain.book.indicator_days))
        ],
    ]


def lacked_by(days: Days, query: Query, measure: Measure) -> list[Measure]:
    """The sums that it is made of, and that the source does not have at all."""

    def is_lacking(part: Measure) -> bool:
        if part.is_of_stores:
            return bool(days.products) or days.chain.dimensions.attribute_called(part.name) is None
        if part.field is REFUNDS and measure.name == "net":
            return False
        if days.products:
            return part.field not in days.products.fields
        if part.field is COST and days.chain.dimensions.products.has_costs:
            return False
        return bool(sales := summarise(days, query).sales) and not sales.carrying(part.field)

    return list(filter(is_lacking, days.business.measures.parts_of(measure)))


def is_itemised(days: Days, query: Query) -> bool:
    """Whether Explore adds up the rows of products. They may be alone in having a cost."""
    layout, measures = query.layout, days.business.measures
    is_whole = not (query.is_by_hour or query.is_rewound or query.scope.products) and query.scope.hour is None
    if layout.has_products or not (is_whole and days.chain.dimensions.products.has_costs):
        return layout.has_products
    chosen = (measures.by_name[each] for each in layout.measures if each in measures.by_name)
    return any(COST in measures.fields_of(each) for each in chosen) and not summarise(
        days, query
    ).sales.carrying(COST)


def no_dimension(days: Days, name: str) -> str:
    others = (
        days.chain.dimensions.short_name(each)
        for own in dimensions_of(days, has_products=True)
        for each in own
    )
    return _("There is no dimension {name!r}: there are {known}.", name=name, known=", ".join(others))


def why_unanswerable(days: Days, query: Query) -> str | None:
    layout, known = query.layout, days.chain.dimensions.attributes
    names = [*map(attribute_of, layout.dimensions)]
    usual: Collection[str] = ("id", *CHANNEL_ATTRIBUTES, *TIME_PARTS, *known)
    for name in (each for each in names if each not in usual and not is_of_products(each)):
        return no_dimension(days, name)
    for name in (each for each in layout.measures if each not in days.business.measures.by_name):
        return _(
            "There is no measure {name!r}: there are {known}.",
            name=name,
            known=", ".join(days.business.measures.by_name),
        )
    is_cut = layout.has_hours or query.scope.hour is not None
    if (layout.has_products or query.scope.products) and (
        is_cut or (query.is_rewound and days.book.route != "file")
    ):
        return _("Brands and products are kept only by whole days.")
    if query.is_by_hour and not days.book.has_times:
        return _("This source has no figures by the hour to go by.")
    if query.like_for_like and query.baseline == "target":
        return _("Targets are for all stores, so like for like needs an earlier period to compare with.")
    return None
