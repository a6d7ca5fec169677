"""Sends digests and reviews when they are due. What has been sent is kept on disk, and outlives a restart."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from app.alerts.delivery import Delivery, Message
from app.alerts.destination import Destination
from app.alerts.digest import digest
from app.alerts.records import AlertRecords
from app.boards.session import Session
from app.export.saving import spreadsheet
from app.report.run import settled
from app.report.still import still_picture
from datasource.problem import Problem
from indicators.language import _, dotted
from indicators.model.business import Business
from indicators.model.calendar import ONE_DAY
from indicators.model.dimensions import Scope
from indicators.model.query import Query
from indicators.snapshot.snapshot import Snapshot

log = logging.getLogger(__name__)

_LOOK_SECONDS, _PATIENCE_SECONDS = 1, 600


@dataclass(frozen=True)
class Errand:
    destination: Destination
    region: str
    # The last day that it covers.
    day: date


class _NoSuchRegion(Problem):
    """Another try would not mend it."""


class Schedule:
    def __init__(
        self,
        destinations: Sequence[Destination],
        records: AlertRecords,
        open_session: Callable[[Query], Session],
    ) -> None:
        self._destinations, self._records, self._open_session = destinations, records, open_session
        # By destination and region: the last day that has been taken on in this run, or sent in another.
        self._begun = {each: records.all(f"sent {each.name}", date) for each in destinations}
        self._unfinished: dict[Errand, Delivery] = {}

    def due(self, business: Business, now: int) -> Iterator[Errand]:
        """Only the latest of each: after a week's outage, nobody is sent seven."""
        calendar = business.calendar
        today = calendar.day_of(now)
        for destination in self._destinations:
            settings, begun = destination.settings, self._begun[destination]
            first = today if settings.every == "day" else business.fiscal.period(settings.every, today).first
            is_after_midnight = settings.at.hour < calendar.cutoff_hour
            if now >= calendar.instant(datetime.combine(first + ONE_DAY * is_after_midnight, settings.at)):
                for region in sorted(destination.regions) or [""]:
                    if begun.get(region, date.min) < first - ONE_DAY:
                        yield Errand(destination, region, first - ONE_DAY)

    async def run(self, business: Business, now: Callable[[], int]) -> None:
        while True:
            for errand in list(self.due(business, now())):
                self._begin(errand)
            self._unfinished = {errand: each for errand, each in self._unfinished.items() if not each.is_over}
            for errand, delivery in self._unfinished.items():
                if delivery.is_due:
                    await self._send(errand, delivery)
            await asyncio.sleep(_LOOK_SECONDS)

    def _begin(self, errand: Errand) -> None:
        destination, region = errand.destination, errand.region
        for earlier, delivery in self._unfinished.items():
            if (earlier.destination, earlier.region) == (destination, region) and not delivery.is_over:
                delivery.fail("the next one is due", is_last=True)
        self._begun[destination][region] = errand.day
        what = f"The {destination.settings.about} for {destination.name}" + (f" ({region})" if region else "")
        self._unfinished[errand] = Delivery(destination, what)

    async def _send(self, errand: Errand, delivery: Delivery) -> None:
        if delivery.arrived:
            await delivery.send(delivery.arrived)
            return
        try:
            message = await self._message(errand)
        except Exception as error:
            # Whatever spoils a digest must not stop the alarms.
            delivery.fail(_reason(error), is_last=isinstance(error, _NoSuchRegion))
            return
        await delivery.send(message)
        if delivery.arrived:
            name, about = errand.destination.name, errand.destination.settings.about
            self._records.put(f"sent {name}", errand.region, errand.day)
            log.info("Sent %s the %s through %s. %s", name, about, errand.day, errand.region)

    async def _message(self, errand: Errand) -> Message:
        settings = errand.destination.settings
        session = self._open_session(
            Query(Scope(errand.region or None), errand.day, settings.period or settings.every)
        )
        session.show_page(None, "review")
        snapshot = session.as_shown(await asyncio.wait_for(settled(session), _PATIENCE_SECONDS))
        if snapshot.figures is None:
            regions = session.board.feed.dimensions.regions
            is_misspelt = errand.region and regions and errand.region not in regions
            raise (_NoSuchRegion if is_misspelt else Problem)(" ".join(snapshot.status.problems))
        title = dotted(snapshot.business.name, _("Review") if settings.about == "review" else _("Digest"))
        return Message(title, digest(snapshot), True, await _files(session, snapshot, errand.destination))


async def _files(session: Session, snapshot: Snapshot, destination: Destination) -> dict[str, bytes]:
    """Those that can be made. The text does not wait for the others."""
    files = {}
    for form in destination.forms:
        try:
            files[f"review-{snapshot.day}.{form}"] = (
                spreadsheet(form, snapshot, "review", "")
                if form == "xlsx"
                else await still_picture(session, snapshot, form, "review")
            )
        except Exception as error:
            log.warning(
                "The %s for %s could not be made, and is left out: %s", form, destination.name, _reason(error)
            )
    return files


def _reason(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "the figures took too long to load"
    return str(error) if isinstance(error, Problem) else repr(error)
