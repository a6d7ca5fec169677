"""A source's real routes: its Kafka and its database."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from datasource.clock import Clock
from datasource.connections.source import Source
from datasource.decode.rows import Decoding
from datasource.feed.database_routes import DatabaseRoutes
from datasource.feed.feed import Feed, Routes
from datasource.health import RouteHealth
from datasource.kafka.formats.codec import Codec
from datasource.kafka.route import StreamRoute
from datasource.kafka.subscription import Subscription
from datasource.local.cache.board_cache import BoardCache
from indicators.model.doubts import Acceptance


def open_feed(
    source: Source,
    clock: Clock,
    decoding: Decoding | None = None,
    memory: BoardCache | None = None,
    own_acceptance: Callable[[], Acceptance | None] = lambda: None,
    others: Routes | None = None,
) -> Feed:
    """Nothing is connected until the feed runs."""
    decoding, stream = decoding or Decoding(source.business.calendar, clock, source.naming), None
    if source.kafka:
        codec = Codec(source.kafka.registry, memory.folder if memory else None, source.business.currency)
        subscribe = partial(Subscription.open, source.kafka, source.naming, source.rules.stale_after, codec)
        stream = StreamRoute(source.kafka, subscribe, decoding, RouteHealth(source.rules, source.business))
    sql = DatabaseRoutes(source, decoding) if source.database else None
    return Feed(
        source,
        replace(others or Routes(), stream=stream, sql=sql),
        decoding,
        memory,
        own_acceptance=own_acceptance,
    )
