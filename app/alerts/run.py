"""The `alert` command."""

import asyncio
import logging
from contextlib import closing, suppress
from functools import partial
from itertools import chain

from app.alerts.alarms import Alarms
from app.alerts.delivery import Delivery, Message
from app.alerts.destination import Destination
from app.alerts.outbox import Letter, Outbox
from app.alerts.records import AlertRecords
from app.alerts.schedule import Schedule
from app.boards.live import live_board, session_of
from app.host.metrics import Metrics, board_readings
from app.host.paths import records_file
from app.settings.schema import Settings
from datasource.feed.board import Board
from datasource.problem import Problem
from indicators.language import _, ngettext
from indicators.model.query import Query
from indicators.snapshot.snapshot import Snapshot
from themes import locales
from widgets.content.wording import Wording

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.25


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
        closing(AlertRecords(records_file("alerts", board.feed.source.place))) as records,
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
        metrics = Metrics(settings.metrics.host, metrics_port)
        asyncio.run(_watch(board, outboxes, schedule, records, settings, metrics))


def _destinations(settings: Settings) -> list[Destination]:
    locales.activate(settings.display.language, settings.display.locale)
    if not settings.alerts:
        raise Problem("There is nobody to alert: add an [[alerts]] section to the settings.")
    return [Destination(each) for each in settings.alerts]


async def _watch(
    board: Board,
    outboxes: list[Outbox],
    schedule: Schedule,
    records: AlertRecords,
    settings: Settings,
    metrics: Metrics,
) -> None:
    couriers, unknown = [Courier(each) for each in outboxes], set[str]()
    async with board.feed.running():
        scheduled = asyncio.ensure_future(schedule.run(board.feed.business, board.feed.clock.now))
        while True:
            if scheduled.done():
                scheduled.result()
            records.catch_up()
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


class Courier:
    """One message in flight for a destination, so that a slow service holds up no other."""

    def __init__(self, outbox: Outbox) -> None:
        self._outbox, self.failures = outbox, 0
        self._unfinished: tuple[Letter, Delivery] | None = None
        self._trip: asyncio.Future[None] | None = None

    def tick(self, alarms: Alarms, snapshot: Snapshot, elapsed: float) -> None:
        letter = self._outbox.due(alarms, elapsed)
        if self._trip and not self._trip.done():
            return
        if self._trip:
            self._trip = self._trip.result()
        last, delivery = self._unfinished or (None, None)
        if last and delivery and delivery.arrived:
            # A dead target must not hold up the others' news, nor get an alarm after its all-clear.
            if letter or delivery.is_due:
                self._start(last, delivery, delivery.arrived, elapsed, is_last=letter is not None)
        elif letter:
            if not (last and delivery and letter.news <= last.news):
                delivery = Delivery(self._outbox.destination, f"A message to {self._outbox.destination.name}")
            if delivery.is_due:
                self._start(letter, delivery, _message(letter, snapshot), elapsed)
        else:
            self._unfinished = None

    def _start(
        self, letter: Letter, delivery: Delivery, message: Message, elapsed: float, *, is_last: bool = False
    ) -> None:
        async def deliver() -> None:
            was_told = delivery.arrived is not None
            self.failures = 0 if await delivery.send(message, is_last=is_last) else self.failures + 1
            self._unfinished = None if delivery.is_over else (letter, delivery)
            if delivery.arrived and not was_told:
                self._outbox.delivered(letter)
                keys = (each.key + (" cleared" if letter.is_clearing else "") for each in letter.alarms)
                log.info("Told %s: %s", self._outbox.destination.name, ", ".join(keys))
            elif delivery.is_over and not was_told:
                self._outbox.set_aside(letter, elapsed)

        self._trip = asyncio.ensure_future(deliver())


def _message(letter: Letter, snapshot: Snapshot) -> Message:
    formats, count = Wording(snapshot).formats, len(letter.alarms)
    what = (
        _("{count} cleared", count=count)
        if letter.is_clearing
        else ngettext("{count} alert", "{count} alerts", count)
    )
    sent_at = f"{formats.day(snapshot.day)} {formats.time(snapshot.status.now)}"
    return Message(
        f"{snapshot.business.name}: {what}", "\n".join([*letter.lines, sent_at]), letter.is_clearing
    )
