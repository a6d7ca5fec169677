"""Order files as the rows of result tables, for `backfill`."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime
from typing import Any

from datasource.files.orders.lines import Lines, wall_of
from datasource.files.orders.sums import add_up, line_values
from indicators.arrays import Ints
from indicators.model.business import Business
from indicators.model.calendar import SLOTS
from indicators.model.contract import (
    CHANNEL,
    CHANNEL_MINUTE,
    LAST_ORDER_AT,
    MEMBER,
    SKU,
    STORE,
    STORE_HOUR,
    Field,
    Indicator,
    Kind,
)
from pipeline.schema.result_writer import Results, Rows

_SECONDS = {Kind.HOUR: 3600, Kind.MINUTE: 60}


class FileOrders:
    channels: Collection[str] = ()

    def __init__(self, lines: Lines, business: Business) -> None:
        """The lines' times are on the business's clock."""
        self._lines, self._business, self._calendar = lines, business, business.calendar
        self._days = lines.day_numbers(business.calendar)
        self._ids: dict[Field, Sequence[str]] = {STORE: lines.store_ids, CHANNEL: lines.channel_ids}
        self._ids |= {
            each: own.to_pylist() for each, own in ((SKU, lines.sku_ids), (MEMBER, lines.member_ids)) if own
        }

    def hours(self, day: date) -> dict[datetime, Results]:
        indicators = (STORE_HOUR, CHANNEL_MINUTE)
        found: dict[datetime, Results] = {
            self._calendar.slot_start(day, slot): {each: {} for each in indicators} for slot in range(SLOTS)
        }
        for indicator, rows in self.rows(day, indicators).items():
            for key, row in rows.items():
                found[key[0].replace(minute=0)][indicator][key] = row
        return found

    def rows(self, day: date, indicators: Iterable[Indicator]) -> Results:
        lines = self._lines.take(self._days == day.toordinal())
        return {
            each: self._rows(lines, day, each.with_sums(self._business.measures.summed))
            for each in indicators
        }

    def skipped(self, day: date) -> str:
        return ""

    def _rows(self, lines: Lines, day: date, indicator: Indicator) -> Rows:
        known = {STORE: lines.store, CHANNEL: lines.channel, SKU: lines.sku, MEMBER: lines.member}
        codes: list[Ints] = [own for each in indicator.ids if (own := known.get(each)) is not None]
        if len(codes) < len(indicator.ids):
            return {}
        seconds = _SECONDS.get(indicator.key[0].kind)
        starts = lines.paid_at // seconds * seconds if seconds else lines.paid_at * 0
        groups = add_up(
            line_values(lines, self._business, indicator.values), indicator.values, starts, *codes
        )
        rows: Rows = {}
        for line, sums, present in zip(groups.first, groups.sums.T.tolist(), groups.present, strict=True):
            # A guest is no member.
            if codes[0][line] >= 0:
                ids = (self._ids[each][own[line]] for each, own in zip(indicator.ids, codes, strict=True))
                rows[wall_of(starts[line]) if seconds else day, *ids] = tuple(
                    self._spelled(each, sums[place]) if present >> place & 1 else None
                    for place, each in enumerate(indicator.values)
                )
        return rows

    def _spelled(self, field: Field, value: int) -> Any:
        return self._calendar.instant(wall_of(value // 1000)) if field is LAST_ORDER_AT else value
