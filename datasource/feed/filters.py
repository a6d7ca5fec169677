"""Whether a feed can answer a query's filters. A mistyped one would look like a day with no sales."""

from collections.abc import Iterator

from datasource.feed.feed import Feed
from datasource.feed.route import unreadable_source
from indicators.engine.exchange import Exchange
from indicators.engine.grouping import grouping_of
from indicators.engine.roster import Roster
from indicators.language import _
from indicators.ledger.daybook import DayBook
from indicators.model.dimensions import CHANNEL_ATTRIBUTES, Scope
from indicators.model.query import Query


def unanswerable(feed: Feed, book: DayBook, query: Query) -> str | None:
    route = feed.routes.get(book.route)
    if route and not book.indicator_days and (problem := unreadable_source(route, feed.decoding)):
        return str(problem)
    return next(
        (reason for scope in (query.scope, query.beside) if scope for reason in _faults(feed, book, scope)),
        None,
    )


def unknown_levels(feed: Feed) -> list[str]:
    """Not of a saved store list, which has only the columns that the hierarchy named at the time."""
    is_read = feed.sql is None or bool(feed.sql.reference and feed.sql.reference.dimensions)
    return feed.dimensions.unknown_levels(feed.business.hierarchy) if is_read else []


def _faults(feed: Feed, book: DayBook, scope: Scope) -> Iterator[str]:
    for attribute, values in scope.filters.items():
        for value in () if attribute in scope.products else values:
            if attribute in CHANNEL_ATTRIBUTES:
                yield from _unknown_channel(feed, book, attribute, value)
            else:
                yield from _unknown_place(feed, attribute, value)
    if book.indicator_days and not any(book.indicator_days_with(*scope.fields)):
        keys = " and ".join(field.name for field in scope.fields)
        yield _("This feed has no indicator keyed by {keys}, so it cannot be filtered that way.", keys=keys)


def unconvertible(exchange: Exchange, chain: Roster, book: DayBook | None, query: Query) -> str | None:
    advice = _("If the sales have been converted already, set business.amounts_converted = true.")
    for scope in filter(None, (query.scope, query.beside)):
        found = exchange.within(grouping_of(chain, scope, ()).roster)
        if found - {exchange.shown_in} and not (chain.dimensions.rates and exchange.reporting):
            text = _(
                "The sales are in {currencies}, which cannot be added. Set business.currency, "
                "and give exchange rates in the table `rate` or under [dimensions.rate].",
                currencies=", ".join(sorted({*found, exchange.shown_in} - {""})),
            )
            return f"{text} {advice}"
        held = [each.indicator for each in book.indicator_days_with(*scope.fields)] if book else []
        if held and not any(map(exchange.fits, held)):
            text = _(
                "Each row of {name} adds up sales in several currencies, so it cannot be converted.",
                name=held[0].name,
            )
            return f"{text} {advice}"
    return None


def _unknown_channel(feed: Feed, book: DayBook, attribute: str, value: str) -> Iterator[str]:
    ids = sorted({*feed.decoding.catalog.channels.ids, *feed.dimensions.channels, *book.beats})
    values = sorted({feed.dimensions.channel(each).attribute(attribute) for each in ids})
    if value not in values:
        known = (
            _("the channels are {channels}", channels=", ".join(values))
            if ids
            else _("this feed has no channels")
        )
        yield _("There is no channel {channel!r}: {known}.", channel=value, known=known)


def _unknown_place(feed: Feed, attribute: str, value: str) -> Iterator[str]:
    known, regions = feed.dimensions.attributes, feed.dimensions.regions
    if value in known.get(attribute, ()) or (
        attribute == "id" and value in feed.decoding.catalog.stores.numbers
    ):
        return
    if attribute == "region":
        others = (
            _("the regions are {regions}", regions=", ".join(regions))
            if regions
            else _("no store has a region")
        )
        yield _("There is no region {region!r}: {known}.", region=value, known=others)
    elif attribute != "id" and attribute not in known:
        yield _(
            "Stores have no attribute {name!r}: they have {known}.",
            name=attribute,
            known=", ".join(known) or "id",
        )
    else:
        yield _("No store's {name} is {value!r}.", name=attribute, value=value)
