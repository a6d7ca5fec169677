"""Which polled routes must hold rows just now. The others are only sampled, which spares the database."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from datasource.decode.rows import Decoding
from datasource.feed.database_routes import DatabaseRoutes
from datasource.feed.policy import Condition
from datasource.health import NEVER
from datasource.kafka.route import StreamRoute
from datasource.local.cache.board_cache import BoardCache
from datasource.sql.link_reader import Demand
from datasource.sql.route import TableRoute
from indicators.ledger.daybook import DayBook
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import Link, RouteName
from indicators.snapshot.snapshot import Pin

# A route that was needed stays loaded for a while, so that a wavering stream does not thrash it.
_LINGER_SECONDS = 20


@dataclass(frozen=True)
class Needs:
    conditions: Mapping[RouteName, Condition]
    shown: RouteName | None
    pin: Pin | None
    is_master: bool
    # Routes that someone has asked to compare, and those of which a sample has differed.
    compared: frozenset[RouteName] = frozenset()
    suspects: frozenset[RouteName] = frozenset()

    @property
    def is_primary_failing(self) -> bool:
        return not any(each.is_steady or each.is_pending for each in self._primary)

    def tables(self) -> bool:
        """They warm up at the stream's first sign of trouble, so that they are ready when it goes stale."""
        stream = self.conditions.get(RouteName.STREAM)
        if self.shown is RouteName.TABLES or RouteName.TABLES in self.compared:
            return True
        return not (stream and stream.is_steady and stream.has_heartbeat) or self.is_questioned(
            RouteName.TABLES
        )

    def standby(self) -> bool:
        standby, is_compared = self.conditions.get(RouteName.STANDBY), RouteName.STANDBY in self.compared
        if standby is None:
            return False
        if self.shown is RouteName.STANDBY:
            return True
        is_ordered = self.pin.link is Link.STANDBY if self.pin else not self.is_master
        if not standby.has_heartbeat:
            return is_ordered or is_compared
        is_newest = all((standby.as_of or 0) > (each.as_of or 0) for each in self._primary)
        if self.shown is None and self.is_primary_failing and is_newest:
            return True
        is_wanted = is_ordered or is_compared or (self.is_primary_failing and not self.pin)
        return standby.is_alive and (is_wanted or self.is_questioned(RouteName.STANDBY))

    def is_questioned(self, witness: RouteName) -> bool:
        """Whether there is a question that all of this witness's rows could help to settle."""
        return witness in self.suspects or any(
            each.verdict.is_waiting or (name is not witness and each.verdict.wants_witnesses)
            for name, each in self.conditions.items()
            if each.is_alive
        )

    @property
    def _primary(self) -> list[Condition]:
        return [each for name, each in self.conditions.items() if name.link is Link.PRIMARY]


class Loading:
    def __init__(
        self, sql: DatabaseRoutes, stream: StreamRoute | None, decoding: Decoding, memory: BoardCache
    ) -> None:
        self._sql, self._stream, self._decoding, self._memory = sql, stream, decoding, memory
        self._needed: dict[RouteName, float] = {}

    def direct(self, needs: Needs, *, with_yesterday: bool) -> None:
        tables = self._sql.tables
        standby = self._sql.standby
        stream = self._stream
        today = self._decoding.today()
        # Samples are of an indicator that both carry.
        is_unlike = bool(stream and stream.indicators and stream.indicators[0] not in tables.indicators)
        days = self._days_for(tables, needs.tables() or is_unlike, with_yesterday)
        streamed = {day: book for day in days if stream and (book := stream.book(day)) and not book.losses}
        sampled = self._to_sample(tables, needs, stream.book(today) if stream else None)
        if needs.is_questioned(tables.name):
            # As a witness, the tables take nothing on the stream's word.
            tables.demand(
                Demand(days, (), lambda day: streamed.get(day) or self._memory.primary_book(day), sampled)
            )
        else:
            tables.demand(Demand(days, list(streamed.values()), self._memory.primary_book, sampled))
        shown = stream if needs.shown is RouteName.STREAM else tables
        sampled = self._to_sample(standby, needs, shown.book(today) if shown else None)
        standby.demand(Demand(self._days_for(standby, needs.standby(), with_yesterday), sampled=sampled))

    @staticmethod
    def _to_sample(witness: TableRoute, needs: Needs, book: DayBook | None) -> DayBook | None:
        condition = needs.conditions.get(witness.name)
        is_alive = (
            condition
            and condition.is_alive
            and (condition.has_heartbeat or witness.name.link is Link.PRIMARY)
        )
        return book if is_alive and book and not book.is_summary else None

    def _days_for(self, route: TableRoute, is_needed: bool, with_yesterday: bool) -> tuple[date, ...]:
        """Tomorrow is held ready for midnight, and yesterday while the primary has not finished it."""
        elapsed, today = self._decoding.clock.elapsed(), self._decoding.today()
        if is_needed and route.health.last_look:
            self._needed[route.name] = elapsed
        if elapsed - self._needed.get(route.name, NEVER) >= _LINGER_SECONDS:
            return ()
        has_yesterday = with_yesterday or today - ONE_DAY in route.books
        return (today, today + ONE_DAY, *((today - ONE_DAY,) if has_yesterday else ()))
