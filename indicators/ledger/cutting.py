"""A day as far as an earlier time, or one hour of it."""

from dataclasses import replace

import numpy as np

from indicators.arrays import Ints
from indicators.ledger.catalog import Catalog
from indicators.ledger.daybook import Beat, DayBook
from indicators.ledger.indicator_day import HourBlock, IndicatorDay
from indicators.model.calendar import Calendar
from indicators.model.contract import CHANNEL, CHANNEL_MINUTE, Indicator, Kind
from indicators.model.dimensions import Dimensions


def one_hour(book: DayBook, slot: int) -> DayBook:
    indicator_days = {
        each: IndicatorDay(each, {slot: own.blocks[slot]})
        for each, own in book.indicator_days.items()
        if each.has_hours and slot in own.blocks
    }
    return replace(book, indicator_days=indicator_days)


def rows_before(book: DayBook, minute: int, catalog: Catalog) -> DayBook:
    """Through that minute of its day. Inside an hour, each channel's minutes are shared among its stores."""
    (slot, inside), minutes = divmod(minute, 60), book.indicator_days.get(CHANNEL_MINUTE)
    begun = minutes.blocks.get(slot) if minutes and inside else None
    if begun:
        is_before = np.resize(catalog.axes(CHANNEL_MINUTE).minute < inside, begun.width)
        begun = HourBlock(begun.values * is_before, begun.present * is_before)
    indicator_days = {}
    for indicator, own in book.indicator_days.items():
        blocks = {place: block for place, block in own.blocks.items() if place < slot}
        if begun and slot in own.blocks:
            blocks[slot] = (
                begun if indicator is CHANNEL_MINUTE else _shared(indicator, own.blocks[slot], begun, catalog)
            )
        if indicator.has_hours and blocks:
            indicator_days[indicator] = IndicatorDay(indicator, blocks)
    return replace(book, indicator_days=indicator_days, is_shared_out=bool(begun))


def as_read_at(book: DayBook, minute: int, calendar: Calendar, dimensions: Dimensions) -> DayBook:
    """With no channel in beyond that minute."""
    until = calendar.instant(calendar.slot_start(book.day, minute // 60)) + minute % 60 * 60_000
    # A channel's usual delay counts back from the reading, and not from the time that is shown.
    channels = book.beats or (dimensions.channels if book.indicator_days else {})
    beats = {each: Beat(until, min(until, book.through(each, dimensions))) for each in channels}
    return replace(book, beats=beats, read_at=until)


def _shared(indicator: Indicator, hour: HourBlock, minutes: HourBlock, catalog: Catalog) -> HourBlock:
    def channels(of: Indicator, block: HourBlock) -> Ints:
        return np.resize(catalog.axes(of).channel * (CHANNEL in indicator.ids), block.width)

    values, ours, theirs = (
        np.zeros_like(hour.values),
        channels(indicator, hour),
        channels(CHANNEL_MINUTE, minutes),
    )
    for channel in np.unique(ours).tolist():
        whole, so_far = hour.values[:, ours == channel], minutes.values[:, theirs == channel].sum(axis=1)
        sent = np.bitwise_or.reduce(minutes.present[theirs == channel], initial=0)
        for place, field in enumerate(indicator.values):
            if field.kind is not Kind.INSTANT and (total := whole[place].sum()):
                own = CHANNEL_MINUTE.values.index(field) if field in CHANNEL_MINUTE.values else None
                is_told = own is not None and sent >> own & 1
                amount = so_far[own] if is_told else total * (so_far[0] / max(whole[0].sum(), 1))
                # Rounding the running sum keeps the channel's total exact.
                values[place, ours == channel] = np.diff(
                    np.rint(whole[place].cumsum() / total * amount), prepend=0
                )
    instants = sum(1 << place for place, each in enumerate(indicator.values) if each.kind is Kind.INSTANT)
    return HourBlock(values, hour.present & ~np.uint32(instants))
