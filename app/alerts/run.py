"""The `alert` command."""

import asyncio
import logging
from contextlib import closing, suppress
from functools import partial
from itertools import chain

from app.alerts.alarms import Alarms
from app.alerts.destination import Destination
from app.alerts.outbox import Letter, Outbox
from app.alerts.schedule import Schedule
from app.boards.live import live_board, session_of
from app.host.paths import records_file
from app.runtime.metrics import Metrics, board_readings
from app.settings.schema import Settings
from datasource.feed.board import Board
from datasource.local.records import LocalRecords
from datasource.problem import Problem
from indicators.language import _, ngettext
from indicators.model.query import Query
from indicators.snapshot.snapshot import Snapshot
from themes import locales
from widgets.content.wording import Wording

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.25
# DingTalk and WeCom take 20 messages a minute.
_PAUSE_SECONDS, _LONGEST_RETRY_SECONDS = 3.2, 60


def send_tests(settings: Settings) -> int:
    failed = False
    for each in _destinations(settings):
        refusal = each.send(settings.business.name, _("This is a test of Salesdeck's alerts."), is_good=True)
        print(f"{each.name}: {f'not delivered; {refusal}' if refusal else 'sent'}.")
        failed |= bool(refusal)
    return int(failed)


def run_alerts(settings: Settings, metrics_port: int | None = None) -> None:
    destinations, board = _destinations(settings), live_board(settings, Query())
    board.reports_sources = True
    with (
        closing(LocalRecords(records_file("alerts", board.feed.source.place), is_exclusive=True)) as records,
        suppress(KeyboardInterrupt),
    ):
        outboxes = [
            Outbox(each, records, settings.alerting.confirm_after)
            for each in destinations
            if not each.is_scheduled
        ]
        schedule = Schedule(
            [each for each in destinations if each.is_scheduled], records, partial(session_of, settings)
        )
        log.info("Watching for %s.", ", ".join(each.name for each in destinations))
        asyncio.run(_watch(board, outboxes, schedule, settings, Metrics(settings.metrics.host, metrics_port)))


def _destinations(settings: Settings) -> list[Destination]:
    locales.activate(settings.display.language, settings.display.locale)
    if not settings.alerts:
        raise Problem("There is nobody to alert: add an [[alerts]] section to the settings.")
    return [Destination(each) for each in settings.alerts]


async def _watch(
    board: Board, outboxes: list[Outbox], schedule: Schedule, settings: Settings, metrics: Metrics
) -> None:
    turns = {each.destination.address: asyncio.Lock() for each in outboxes}
    couriers, unknown = [_Courier(each, turns[each.destination.address]) for each in outboxes], set[str]()
    async with board.feed.running():
        scheduled = asyncio.ensure_future(schedule.run(board.feed.business, board.feed.clock.now))
        while True:
            if scheduled.done():
                scheduled.result()
            snapshot = board.refresh()
            alarms = Alarms(
                snapshot, expects_job=bool(settings.orders), pin_seconds=settings.alerting.forgotten_pin_after
            )
            for courier in couriers:
                courier.tick(alarms, snapshot, board.feed.clock.elapsed())
            failing = {
                own.destination.name: float(each.failures)
                for own, each in zip(outboxes, couriers, strict=True)
            }
            metrics.take(
                chain(
                    board_readings(snapshot),
                    [("failed_deliveries", "Failures in a row.", "destination", failing)],
                )
            )
            if snapshot.figures:
                named = {region for each in outboxes for region in each.destination.regions}
                for region in named.difference(board.feed.dimensions.regions, unknown):
                    log.warning("No store is in region %r, so its alerts go to nobody.", region)
                    unknown.add(region)
            await asyncio.sleep(_TICK_SECONDS)


class _Courier:
    """One message in flight for a destination, so that a slow service holds up no other."""

    def __init__(self, outbox: Outbox, turn: asyncio.Lock) -> None:
        """Those with one address share a `turn`."""
        self._outbox, self._turn, self.failures = outbox, turn, 0
        self._trip: asyncio.Future[None] | None = None

    def tick(self, alarms: Alarms, snapshot: Snapshot, elapsed: float) -> None:
        letter = self._outbox.due(alarms, elapsed)
        if self._trip and self._trip.done():
            self._trip = self._trip.result()
        if letter and self._trip is None:
            self._trip = asyncio.ensure_future(self._take_turn(letter, snapshot))

    async def _take_turn(self, letter: Letter, snapshot: Snapshot) -> None:
        async with self._turn:
            await self._deliver(letter, snapshot)
            await asyncio.sleep(min(_PAUSE_SECONDS * 2**self.failures, _LONGEST_RETRY_SECONDS))

    async def _deliver(self, letter: Letter, snapshot: Snapshot) -> None:
        destination, wording, count = self._outbox.destination, Wording(snapshot), len(letter.alarms)
        what = (
            _("{count} cleared", count=count)
            if letter.is_clearing
            else ngettext("{count} alert", "{count} alerts", count)
        )
        sent_at = f"{wording.formats.day(snapshot.day)} {wording.formats.time(snapshot.status.now)}"
        text = "\n".join([*letter.lines, sent_at])
        title = f"{snapshot.business.name}: {what}"
        refusal = await asyncio.to_thread(destination.send, title, text, is_good=letter.is_clearing)
        if refusal is None:
            self._outbox.delivered(letter)
            self.failures = 0
            log.info(
                "Told %s: %s",
                destination.name,
                ", ".join(each.key + (" cleared" if letter.is_clearing else "") for each in letter.alarms),
            )
        else:
            self.failures = min(self.failures + 1, 10)
            log.warning(
                "A message to %s was not delivered, and will be tried again: %s.", destination.name, refusal
            )
