"""Support's word that a fall in sales was a real correction: for the fleet, or else for this computer."""

import time
from contextlib import suppress

import msgspec

from app.export.saving import write_whole
from app.host.paths import records_file
from datasource.connections.source import Source
from datasource.feed.feed import Feed
from datasource.fleet.fleet import Fleet, checked_reason, operator
from datasource.problem import Problem
from indicators.language import _
from indicators.model.doubts import Acceptance

_READ_EVERY_SECONDS = 1


class OwnAcceptance:
    """The one in this user's files, which every board of theirs on the same source obeys."""

    def __init__(self, source: Source) -> None:
        self._path = records_file("accepted", source.place).with_suffix(".json")
        self._known: Acceptance | None = None
        self._read_at = float("-inf")

    def read(self) -> Acceptance | None:
        if time.monotonic() - self._read_at >= _READ_EVERY_SECONDS:
            self._read_at = time.monotonic()
            with suppress(OSError, msgspec.DecodeError):
                self._known = msgspec.json.decode(self._path.read_bytes(), type=Acceptance)
        return self._known

    def write(self, acceptance: Acceptance) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(self._path, msgspec.json.encode(acceptance))


def present_sales(feed: Feed, reason: str) -> Acceptance:
    """Today's paid sales as the source now has them, whatever is held on screen."""
    books = [
        book
        for name, route in feed.routes.items()
        if feed.conditions[name].is_alive and (book := route.book(feed.decoding.today()))
    ]
    if not books:
        raise Problem(_("No route is fresh, so there are no figures to accept."))
    book = next((each for each in books if each.route is feed.policy.shown), books[0])
    return Acceptance(feed.clock.now(), book.paid, operator(), checked_reason(reason))


def record(feed: Feed, acceptance: Acceptance) -> str:
    """It blocks. Returns a sentence that says who will obey."""
    database = feed.source.switch_database
    if database and Fleet(database, feed.decoding).accept(acceptance):
        return _("Accepted for every screen.")
    OwnAcceptance(feed.source).write(acceptance)
    return _("Accepted on this computer only, since there is no link_switch table with a place for it.")
