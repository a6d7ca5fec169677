"""The Stores list's columns, and a store as one of its rows."""

import math
from decimal import Decimal

import numpy as np

from indicators.anomalies.findings import Standing
from indicators.figures.figures import Stores
from indicators.figures.targets import progress as target_progress
from indicators.language import _
from indicators.model.measures import Measure
from indicators.snapshot.snapshot import Snapshot
from themes.formats import DASH
from widgets.content.store_wording import FLAG_MARKS, HANDLED_MARK, StoreWording, standing_words
from widgets.content.wording import Wording
from widgets.kit.canvas import LEFT
from widgets.kit.flag_colours import tone_of
from widgets.kit.row_painting import SHAPE, Column, ListRow
from widgets.pages.stores.listing import measure_key

WATCH_MARK = "◆"


class StoreRows:
    def __init__(self, stores: Stores, snapshot: Snapshot, wording: Wording) -> None:
        self._stores = stores
        self._desk = snapshot.desk
        self._wording = wording
        self._words = StoreWording(wording)
        self._measured = stores.measured
        self._ranks = np.zeros(len(stores.roster), np.int64)
        self._ranks[stores.order] = stores.rank

    def columns(self) -> list[Column]:
        """A column that no store has a figure for is left out."""
        stores, formats, listed = self._stores, self._wording.formats, self._stores.order
        widest = formats.money(int(np.abs(stores.amount).max(initial=0)) + 10**7)
        count = formats.count(len(listed))
        states = [
            _("No sale since {time}", time="88:88"),
            _("{share} of expected", share="88%"),
            _("Rank {then} → {now}", then=88, now=count),
            _("Snoozed to {time}", time="88:88"),
        ]
        columns = [
            self._desk.watched and Column("watch", "", WATCH_MARK),
            Column("rank", _("Rank"), count),
            stores.ranked_since is not None
            and Column("move", _("Move"), f"▲ {len(listed) // 10}", LEFT, need=4),
            Column("name", _("Store"), align=LEFT),
            Column("amount", self._wording.basis(), widest, is_strong=not self._measured.chosen),
            *map(self._measure_column, self._measured.shown),
            np.isfinite(stores.expected[listed]).any()
            and Column(
                "expected",
                _("Expected"),
                formats.rough_money(int(np.nanmax(stores.expected[listed]))) + "8",
                need=7,
            ),
            np.isfinite(stores.change[listed]).any() and Column("change", _("Change"), "▲ 188%", need=5),
            stores.target[listed].any() and Column("target", _("Target"), "188%", need=1),
            stores.has_orders[listed].any()
            and Column("orders", _("Orders"), formats.count(int(stores.orders.max())), need=2),
            stores.details
            and len(stores.details.trading_slots) > 1
            and Column(SHAPE, _("Hours"), "8" * 6, LEFT, need=6),
            Column("state", _("State"), "\n".join(f"▼ {each}" for each in states), LEFT, need=8),
        ]
        return [each for each in columns if isinstance(each, Column)]

    def _measure_column(self, measure: Measure) -> Column:
        largest = np.nan_to_num(np.abs(self._measured.by_store(measure).floats[self._stores.order])).max(
            initial=0
        )
        widest = self._wording.formats.measure(measure.kind, Decimal(-largest))
        is_chosen = measure == self._measured.chosen
        return Column(
            measure_key(measure),
            measure.title,
            widest,
            is_strong=is_chosen,
            need=9 if is_chosen else 7 if measure.formula else 3,
        )

    def row(self, number: int) -> ListRow:
        stores, formats = self._stores, self._wording.formats
        store = stores.roster[number]
        flag = stores.flags.get(number)
        gained = int(stores.places_gained[number])
        expected = float(stores.expected[number])
        change = float(stores.change[number])
        target = int(stores.target[number])
        cells = {
            "watch": WATCH_MARK * (store.id in self._desk.watched),
            "rank": formats.count(int(self._ranks[number])),
            "move": f"{'▲' if gained > 0 else '▼'} {abs(gained)}" if gained else "",
            "name": store.name,
            "amount": formats.money(int(stores.amount[number])),
            "expected": DASH if math.isnan(expected) else formats.rough_money(round(expected)),
            "change": formats.change(None if math.isnan(change) else change),
            "target": self._wording.attained(progress)
            if (progress := target_progress(target, int(stores.amount[number]), None))
            else DASH,
            "orders": formats.count(int(stores.orders[number]) if stores.has_orders[number] else None),
            "state": self.state(number),
        }
        for each in self._measured.shown:
            cells[measure_key(each)] = formats.measure(each.kind, self._measured.of_store(number, each))
        return ListRow(
            cells,
            (tone_of(flag, needs_call=self._desk.needs_call(store.id, flag)) if flag else None),
            self._hours(number),
        )

    def state(self, number: int) -> str:
        store_id, flag, desk = self._stores.roster[number].id, self._stores.flags.get(number), self._desk
        if note := desk.handling(store_id, flag):
            return f"{HANDLED_MARK} " + _("Handled by {who}", who=note.by)
        if flag and store_id in desk.snoozed_until:
            return _("Snoozed to {time}", time=self._wording.time(desk.snoozed_until[store_id]))
        if flag:
            return f"{FLAG_MARKS[flag.kind]} {self._words.finding(flag)}"
        if desk.catch_up and store_id in desk.catch_up.cleared:
            return _("Flag cleared")
        return (
            ""
            if self._stores.unjudged and self._stores.standings[number] == Standing.NOT_JUDGED
            else standing_words(Standing(self._stores.standings[number]))
        )

    def _hours(self, number: int) -> tuple[float, ...]:
        """From the store's first sale. The open hour is left off, or every store would seem to crash."""
        details = self._stores.details
        if details is None or not (hours := details.hours(number)):
            return ()
        first = next((slot for slot in details.trading_slots if hours[slot]), details.trading_slots.start)
        return hours[max(first - 1, details.trading_slots.start) : details.trading_slots.stop]
