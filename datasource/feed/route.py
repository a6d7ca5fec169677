"""What the feed needs of any route."""

from datetime import date
from typing import Protocol

from datasource.decode.rows import Decoding
from datasource.health import RouteHealth
from datasource.problem import Problem
from indicators.language import _
from indicators.ledger.daybook import DayBook
from indicators.model.contract import RouteName
from indicators.snapshot.row_count import RowCount

_CONVINCING_REJECTS = 20


class Route(Protocol):
    name: RouteName
    health: RouteHealth
    # Whether a heartbeat topic or table exists, even an empty one.
    offers_heartbeat: bool
    # Faults that leave the route working.
    notices: tuple[str, ...]
    # Its topics or tables of sales, as `Rejects` knows them, best first.
    sources: tuple[str, ...]

    @property
    def records_read(self) -> int: ...

    def book(self, day: date) -> DayBook | None:
        """None unless the route holds the whole of that day so far."""


class RecordedRoute(Route, Protocol):
    """One that is already in memory."""

    # How it was read.
    remarks: tuple[str, ...]
    rows: RowCount | None

    def take_in(self) -> None: ...

    def book(self, day: date, until: int | None = None) -> DayBook | None:
        """With only the lines paid before that instant, if one is given."""

    def first_sale(self, day: date) -> int | None: ...


def unreadable_source(route: Route, decoding: Decoding) -> Problem | None:
    """When not one record can be read, a healthy heartbeat must not vouch for a total of zero."""
    tallies = {source: decoding.rejects.tally(source) for source in route.sources}
    # An empty topic or table, such as `schema` makes, does not stand for those after it.
    for source, tally in [each for each in tallies.items() if each[1].accepted or each[1].rejected][:1]:
        if tally.rejected and not tally.accepted:
            book = route.book(decoding.today())
            if tally.rejected >= _CONVINCING_REJECTS or not (book and book.indicator_days):
                return Problem(
                    _(
                        "Every record in {source} was skipped: {last_reason}.",
                        source=source,
                        last_reason=tally.last_reason,
                    )
                )
    return None
