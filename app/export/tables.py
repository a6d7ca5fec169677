"""Each page's figures as tables of typed cells."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from app.export.cells import Cell, Quantity, Record, Table, measure_cell, money_cell
from app.export.source_tables import source_tables
from app.report.details import grids_in
from indicators.anomalies.findings import Standing
from indicators.details.answers import DETAIL_PAGES
from indicators.figures.areas import areas
from indicators.figures.figures import Figures, Headline, Hours, Stores
from indicators.language import _
from indicators.model.money import SCALE
from indicators.snapshot.snapshot import MASK, Snapshot
from widgets.content.grids import CellKind, Grid
from widgets.content.store_wording import StoreWording, flag_word, standing_words
from widgets.content.wording import Wording, level_words


class Tables:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._wording = snapshot, Wording(snapshot)
        self._words, self._amount = StoreWording(self._wording), self._wording.basis()

    def of(self, page: str, rows: Sequence[int] | None = None) -> list[Table]:
        """`rows` are the store numbers to list, in order. By default, all by rank."""
        figures, sources = self._snapshot.figures, self._snapshot.sources
        if page == "sources":
            return (
                [self._masked(each) for each in source_tables(self._snapshot, sources) if each.records]
                if sources
                else []
            )
        if page in DETAIL_PAGES:
            return [self._masked(_of_grid(each)) for each in grids_in(self._snapshot, page) if each.rows]
        if figures is None or figures.headline is None:
            return []
        stores, hours = figures.stores, figures.hours
        makers: dict[str, Callable[[], Table | None]] = {
            "total": lambda: Table(
                _("Total"), [self._total(figures, figures.headline)] if figures.headline else []
            ),
            "channels": lambda: self._channels(figures),
            "incidents": lambda: self._incidents(stores) if stores else None,
            "stores": lambda: (
                self._stores(stores, stores.order.tolist() if rows is None else rows) if stores else None
            ),
            "areas": lambda: self._areas(stores) if stores else None,
            "comparisons": lambda: self._comparisons(figures),
            "hours": lambda: self._hours(hours) if hours else None,
            "minutes": lambda: self._minutes(figures),
        }
        wanted = {
            "overview": ("total", "channels", "incidents", "stores", "hours"),
            "pace": ("total", "comparisons", "hours", "minutes"),
            "stores": ("incidents", "stores"),
            "regions": ("areas",),
        }[page]
        return [self._masked(table) for name in wanted if (table := makers[name]()) and table.records]

    def _masked(self, table: Table) -> Table:
        if not self._snapshot.is_masked:
            return table
        hidden = (_("Manager"), _("Phone"))
        records: list[Record] = [
            {
                name: MASK if isinstance(cell, Decimal) else cell
                for name, cell in each.items()
                if name not in hidden
            }
            for each in table.records
        ]
        return Table(table.title, records)

    def _total(self, figures: Figures, headline: Headline) -> Record:
        totals, target, close = headline.totals, figures.target, figures.projection
        return {
            _("Name"): _("Total"),
            self._amount: money_cell(headline.amount),
            _("Paid"): money_cell(totals.sales),
            _("Refunds"): money_cell(totals.refunds),
            _("Orders"): totals.orders,
            _("Member sales"): money_cell(totals.member_sales),
            **{
                each.title: measure_cell(each, figures.measured.total(each))
                for each in figures.measured.shown
            },
            _("Change"): figures.change.ratio if figures.change else None,
            _("Target"): money_cell(target.target if target else None),
            _("Share due by now"): target.due if target else None,
            _("Close, low"): _estimate(close.low if close else None),
            _("Projected close"): _estimate(close.mid if close else None),
            _("Close, high"): _estimate(close.high if close else None),
        }

    def _channels(self, figures: Figures) -> Table:
        lines = (
            [line for group in figures.channels.groups for line in group.lines] if figures.channels else []
        )
        return Table(
            _("Channels"),
            [
                {
                    _("Id"): each.channel.id,
                    _("Name"): each.channel.name,
                    self._amount: money_cell(each.amount),
                }
                for each in lines
            ],
        )

    def _incidents(self, stores: Stores) -> Table:
        return Table(
            _("Incidents"),
            [
                {
                    _("Name"): self._words.incident_title(each),
                    _("Reason"): self._words.incident_reason(each),
                    _("Gap"): _estimate(each.money),
                }
                for each in stores.incidents
            ],
        )

    def _stores(self, stores: Stores, rows: Sequence[int]) -> Table:
        ranks, records = dict(zip(stores.order.tolist(), stores.rank.tolist(), strict=True)), list[Record]()
        for number in rows:
            store = stores.roster[number]
            flag = stores.flags.get(number)
            change = float(stores.change[number])
            note = self._snapshot.desk.handling(store.id, flag)
            records.append(
                {
                    _("Rank"): ranks[number],
                    _("Move"): int(stores.places_gained[number]) if stores.ranked_since is not None else None,
                    _("Id"): store.id,
                    _("Name"): store.name,
                    _("Region"): store.region,
                    _("City"): store.city,
                    self._amount: money_cell(int(stores.amount[number])),
                    **{
                        each.title: measure_cell(each, stores.measured.of_store(number, each))
                        for each in stores.measured.shown
                    },
                    _("Expected"): _estimate(float(stores.expected[number])),
                    _("Change"): None if math.isnan(change) else change,
                    _("Target"): money_cell(int(stores.target[number]) or None),
                    _("Orders"): int(stores.orders[number]) if stores.has_orders[number] else None,
                    _("Flag"): (flag_word(flag.kind) if flag else None),
                    _("Reason"): self._words.reason(flag)
                    if flag
                    else standing_words(Standing(stores.standings[number])),
                    _("Gap"): _estimate(flag.money if flag else None),
                    _("Handled"): (self._words.note(note) if note else None),
                    _("Manager"): store.manager,
                    _("Phone"): store.phone,
                }
            )
        return Table(_("Stores"), records)

    def _areas(self, stores: Stores) -> Table:
        return Table(
            level_words(self._snapshot.level).plural,
            [
                {
                    _("Rank"): each.rank,
                    _("Name"): each.name,
                    self._amount: money_cell(each.amount),
                    _("Like for like"): (each.like_for_like.ratio if each.like_for_like else None),
                    _("Stores on both sides"): (each.like_for_like.stores if each.like_for_like else None),
                    _("Target"): money_cell(each.target.target if each.target else None),
                    _("Pace"): (each.target.pace if each.target else None),
                    _("Stores"): each.stores,
                    _("To call"): each.to_call,
                    _("Reason"): (self._words.incident_reason(each.incident) if each.incident else None),
                }
                for each in areas(stores, self._snapshot.desk, self._snapshot.level)
            ],
        )

    def _comparisons(self, figures: Figures) -> Table:
        return Table(
            _("Comparisons"),
            [
                {
                    _("Name"): self._wording.baseline(each.baseline),
                    _("Day"): str(each.baseline.day),
                    _("Compared amount"): _estimate(each.our_amount),
                    _("Baseline"): _estimate(each.their_amount),
                    _("Change"): each.ratio,
                    _("Like for like"): (each.like_for_like.ratio if each.like_for_like else None),
                    _("Stores on both sides"): (each.like_for_like.stores if each.like_for_like else None),
                    _("Reason"): each.reason and self._wording.against(each),
                }
                for each in figures.changes
            ],
        )

    def _hours(self, hours: Hours) -> Table:
        return Table(
            _("Hours"),
            [
                {
                    _("Day"): str(each.day),
                    _("Time"): f"{each.hour:02}:00",
                    self._amount: money_cell(each.amount),
                    _("Baseline"): money_cell(hours.baseline_amounts[each.slot])
                    if hours.baseline and not each.is_open
                    else None,
                    _("Reason"): _("still coming in") if each.is_open else None,
                }
                for each in hours.elapsed
            ],
        )

    def _minutes(self, figures: Figures) -> Table | None:
        if (pulse := figures.pulse) is None or figures.is_campaign:
            return None
        hour_of, events = self._snapshot.business.calendar.hour_of, dict(pulse.events)
        return Table(
            _("Minutes"),
            [
                {
                    _("Time"): f"{hour_of(minute // 60):02}:{minute % 60:02}",
                    self._amount: money_cell(amount),
                    _("Event"): events.get(minute),
                    _("Reason"): _("still coming in") if minute >= pulse.settled else None,
                }
                for minute, amount in enumerate(pulse.amounts)
            ],
        )


def _estimate(units: float | None) -> Decimal | None:
    """To two decimal places: the rest would be noise."""
    return None if units is None or math.isnan(units) else money_cell(round(units / 100) * 100)


def _of_grid(grid: Grid) -> Table:
    def cell(value: Any, kind: CellKind) -> Cell:
        if value is None or kind == "money":
            return money_cell(value)
        if kind == "units":
            return Quantity(value / SCALE) if value % SCALE else int(value // SCALE)
        return Quantity(value) if kind == "hours" else str(value) if kind in ("text", "day") else value

    titles = [
        _("{title} (hours)", title=each.title) if each.kind == "hours" else each.title
        for each in grid.headings
    ]
    return Table(
        grid.title,
        [
            {
                title: cell(row.get(each.key), each.kind)
                for title, each in zip(titles, grid.headings, strict=True)
            }
            for row in grid.rows
        ],
    )
