"""Sends digests and reviews when they are due. What has been sent is kept on disk, and outlives a restart."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from app.alerts.destination import Destination
from app.alerts.digest import digest
from app.export.saving import spreadsheet
from app.report.run import settled
from app.runtime.session import Session
from datasource.local.records import LocalRecords
from datasource.problem import Problem
from indicators.language import _, dotted
from indicators.model.business import Business
from indicators.model.calendar import ONE_DAY
from indicators.model.dimensions import Scope
from indicators.model.query import Query
from indicators.snapshot.snapshot import Snapshot

log = logging.getLogger(__name__)

_LOOK_SECONDS, _RETRY_SECONDS, _PAUSE_SECONDS, _PATIENCE_SECONDS = 1, 60, 3.2, 600


@dataclass(frozen=True)
class Errand:
    destination: Destination
    region: str
    # The last day that it covers.
    day: date


class Schedule:
    def __init__(
        self,
        destinations: Sequence[Destination],
        records: LocalRecords,
        open_session: Callable[[Query], Session],
    ) -> None:
        self._destinations, self._records, self._open_session = destinations, records, open_session

    def due(self, business: Business, now: int) -> Iterator[Errand]:
        """Only the latest of each: after a week's outage, nobody is sent seven."""
        calendar = business.calendar
        today = calendar.day_of(now)
        for destination in self._destinations:
            settings, sent = destination.settings, self._records.all(f"sent {destination.name}", date)
            first = today if settings.every == "day" else business.fiscal.period(settings.every, today).first
            is_after_midnight = settings.at.hour < calendar.cutoff_hour
            if now >= calendar.instant(datetime.combine(first + ONE_DAY * is_after_midnight, settings.at)):
                for region in sorted(destination.regions) or [""]:
                    if sent.get(region, date.min) < first - ONE_DAY:
                        yield Errand(destination, region, first - ONE_DAY)

    async def run(self, business: Business, now: Callable[[], int]) -> None:
        while True:
            has_failed = False
            for errand in list(self.due(business, now())):
                has_failed |= not await self.send(errand)
                await asyncio.sleep(_PAUSE_SECONDS)
            await asyncio.sleep(_RETRY_SECONDS if has_failed else _LOOK_SECONDS)

    async def send(self, errand: Errand) -> bool:
        destination, settings = errand.destination, errand.destination.settings
        try:
            session = self._open_session(
                Query(Scope(errand.region or None), errand.day, settings.period or settings.every)
            )
            session.show_page(None, "review")
            snapshot = session.as_shown(await asyncio.wait_for(settled(session), _PATIENCE_SECONDS))
            if snapshot.figures is None:
                raise Problem(" ".join(snapshot.status.problems))
            title = dotted(snapshot.business.name, _("Review") if settings.about == "review" else _("Digest"))
            files = await _files(session, snapshot, destination)
            refusal = await asyncio.to_thread(
                destination.send, title, digest(snapshot), is_good=True, files=files
            )
        except (Problem, TimeoutError) as error:
            refusal = str(error) or "the figures took too long to load"
        if refusal:
            log.warning(
                "The %s for %s was not sent, and will be tried again: %s",
                settings.about,
                destination.name,
                refusal,
            )
        else:
            self._records.put(f"sent {destination.name}", errand.region, errand.day)
            log.info(
                "Sent %s the %s through %s. %s", destination.name, settings.about, errand.day, errand.region
            )
        return not refusal


async def _files(session: Session, snapshot: Snapshot, destination: Destination) -> dict[str, bytes]:
    from app.export.still import still_picture

    name, forms = f"review-{snapshot.day}", destination.forms
    files = {
        f"{name}.{each}": await still_picture(session, snapshot, each, "review")
        for each in forms
        if each != "xlsx"
    }
    return files | ({f"{name}.xlsx": spreadsheet("xlsx", snapshot, "review", "")} if "xlsx" in forms else {})
