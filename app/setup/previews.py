"""A board's headline in a few words, for checking a mapping against a total that the user knows."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date

from datasource.clock import Clock
from datasource.connections.source import Source
from datasource.decode.rejects import Rejects
from datasource.feed.board import Board
from datasource.feed.opening import open_feed
from datasource.fleet.switch_table import SwitchTable
from datasource.problem import Problem
from datasource.sql.discovery import Discovery
from indicators.engine.local_time import cutoff_warning
from indicators.language import _, dotted, ngettext
from indicators.model.query import Query
from indicators.snapshot.snapshot import Snapshot
from widgets.content.status_wording import StatusWording
from widgets.setup.controls import Preview

_PREVIEW_SECONDS = 90


def preview_of(snapshot: Snapshot, rejects: Rejects, details: Sequence[str]) -> Preview:
    wording, figures = StatusWording(snapshot), snapshot.figures
    headline, formats = figures.headline if figures else None, wording.formats
    orders = headline and headline.totals.orders
    stores = figures and figures.stores and len(figures.stores.order)
    total = dotted(
        formats.day(snapshot.day, year=True),
        formats.money(headline.amount, cents=True) if headline else _("No sales"),
        ngettext("{count} order", "{count} orders", orders) if orders else "",
        ngettext("{count} store", "{count} stores", stores) if stores else "",
    )
    skipped = [f"{wording.skipped()}: {each}" for each in rejects.samples()[:1]]
    return Preview(total, details, "\n".join([*snapshot.status.problems, *skipped]))


async def preview_source(source: Source, last_sampled: date) -> Preview:
    """By the board's own readers. With nothing sold today, the sample's last day stands in."""
    feed = open_feed(source, Clock())
    try:
        async with feed.running(), asyncio.timeout(_PREVIEW_SECONDS):
            snapshot = await _first_figures(Board(feed))
            figures = snapshot.figures
            if figures and not (figures.headline and figures.headline.amount) and last_sampled < snapshot.day:
                snapshot = await _first_figures(Board(feed, Query(day=last_sampled)))
    except TimeoutError:
        raise Problem(_("The figures did not load in time.")) from None
    if snapshot.figures is None:
        raise Problem("\n".join(snapshot.status.problems))
    preview = preview_of(snapshot, feed.decoding.rejects, [StatusWording(snapshot).freshness()])
    cutoff = cutoff_warning(feed.dimensions, feed.business.calendar, snapshot.day)
    warnings = [preview.warning, cutoff, *(feed.stream.suspicions if feed.stream else ())]
    return replace(preview, warning="\n".join(filter(None, warnings)))


def preview_switch(source: Source) -> str:
    assert source.database is not None
    with source.database.connected(UTC) as connection:
        table = SwitchTable.find(Discovery(connection, source.database, source.naming), with_records=False)
        switch = table.read(connection) if table else None
    if switch is None:
        raise Problem(_("The switch's table has no row."))
    return _("The switch is on the primary.") if switch.is_master else _("The switch is on the standby.")


async def _first_figures(board: Board) -> Snapshot:
    board.gatherer.reads_history = False
    while not ((snapshot := board.refresh()).figures or snapshot.status.is_settled):  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    return snapshot
