"""Each figure that a viewer is shown is true, or a caveat is about the very days that make it wrong."""

from datetime import UTC, datetime, timedelta
from math import inf
from typing import NamedTuple

from indicators.model.doubts import Reason
from indicators.snapshot.caveats import Kind
from tests.simulation.shape import BRANDS, DAY, HOUR
from tests.simulation.versions import NOTICE, Part

_UNITS = 10_000
_FIELDS = {"net": "paid", "paid": "paid", "orders": "orders", "members": "members"}
# These excuse one measure and no other.
_ONLY = {Reason.ORDERS: "orders", Reason.MEMBERS: "members", Kind.DELAYED: None, Kind.ESTIMATED: None}


class Shown(NamedTuple):
    label: str
    value: float
    days: list
    part: Part
    measure: str = "net"
    # The last day stops between the first and the last of these.
    hours: tuple = (24,)
    about: str = "figure"


def days_of(query, day):
    first = {
        "day": day,
        "week": day - timedelta(day.weekday()),
        "month": day.replace(day=1),
        "range": query.first,
    }[query.period]
    return [first + timedelta(each) for each in range((day - first).days + 1)]


def start_of(day):
    return round(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp() * 1000)


class Audit:
    """Of one snapshot. While `is_loading`, witnesses are still being read, so any copy may be believed."""

    def __init__(self, snapshot, caveats, versions, *, is_loading=False, notice=NOTICE):
        self._snapshot, self._caveats, self._versions = snapshot, caveats, versions
        self._part, self._notice, self._is_loading = Part.of(snapshot.query.scope), notice, is_loading
        ages = [each.since or 0 for each in caveats if each.kind in (Kind.STALE, Kind.OLD)]
        self._horizon = min([snapshot.status.now, *ages]) - notice
        self._is_unlisted = any(each.kind is Kind.UNLISTED for each in caveats)

    def wrong_figure(self, *, with_rows=True):
        if not (figures := self._snapshot.figures) or self._is_unlisted:
            return None
        table = "sku_day" if self._part.brand else None
        return self._wrong(self._shown(figures), table) or (
            with_rows and self._wrong(self._rows(figures), table)
        )

    def wrong_details(self, page, answer):
        """Such a page shows its own age."""
        if not (answer and answer.result) or self._is_unlisted:
            return None
        self._horizon = min(self._horizon, (answer.as_of or 0) - NOTICE) if self._notice else self._horizon
        ask, part = answer.ask, self._part
        days = [ask.first + timedelta(each) for each in range((ask.last - ask.first).days + 1)]
        if page == "members":
            shown = [Shown("the buyers' sum", answer.result.buyers.amount / _UNITS, days, part, "members")]
            return self._wrong(shown, "member_day")
        shown, sellers = [], {each.id: each for each in answer.result.brands}
        for brand in set(BRANDS.values()):
            own, seller = part._replace(brand=brand), sellers.get(brand)
            shown.append(Shown(f"the figure of {brand}", seller.amount / _UNITS if seller else 0, days, own))
            if seller and seller.baseline is not None and not ask.is_open:
                amount = seller.baseline / _UNITS
                shown.append(
                    Shown(f"the baseline of {brand}", amount, ask.baseline.days, own, about="baseline")
                )
        return self._wrong(shown, "sku_day")

    def _wrong(self, figures, table):
        for shown in figures:
            ranges = [self._range(shown, day, table) for day in shown.days]
            low, high = map(sum, zip(*ranges, strict=True))
            if not low - 0.01 <= shown.value <= high + 0.01:
                return f"{shown.label} is {shown.value:.0f} for {low}" + f" to {high}" * (high > low)
        return None

    def _rows(self, figures):
        """A list that does not add up to the headline says by how much."""
        snapshot, part, hours = self._snapshot, self._part, self._hours_shown()
        days, channels, stores = days_of(snapshot.query, snapshot.day), figures.channels, figures.stores
        for group in channels.groups if channels and not channels.gap else ():
            for line in group.lines:
                own = part._replace(channel=line.channel.id)
                yield Shown(f"channel {own.channel}", line.amount / _UNITS, days, own, hours=hours)
        for number in stores.order if stores and not stores.gap else ():
            own = part._replace(store=stores.roster[number].id)
            yield Shown(f"store {own.store}", stores.amount[number] / _UNITS, days, own, hours=hours)
        for line in figures.trend.days if figures.headline else ():
            if line.amount is not None and line.day in days[:-1]:
                yield Shown(f"the day {line.day}", line.amount / _UNITS, [line.day], part)

    def _shown(self, figures):
        snapshot, part = self._snapshot, self._part
        days = days_of(snapshot.query, snapshot.day)
        if headline := figures.headline:
            totals, hours = headline.totals, self._hours_shown()
            yield Shown("the total", headline.amount / _UNITS, days, part, "net", hours)
            yield Shown("the paid total", totals.sales / _UNITS, days, part, "paid", hours)
            if totals.orders is not None:
                yield Shown("the count of orders", totals.orders, days, part, "orders", hours)
            if totals.member_sales is not None:
                yield Shown("the members' part", totals.member_sales / _UNITS, days, part, "members", hours)
        for change in figures.changes:
            if change.ratio is not None:
                (kind, own), hours = (
                    (change.baseline.kind, change.baseline.days),
                    self._hours_compared(change),
                )
                ours, theirs = change.our_amount / _UNITS, change.their_amount / _UNITS
                assert abs((1 + change.ratio) * theirs - ours) < 0.01 * (1 + abs(change.ratio))
                yield Shown(f"our side against {kind}", ours, days, part, "net", hours)
                hours = (24,) if change.baseline.is_spent else hours
                yield Shown(f"the baseline {kind}", theirs, own, part, "net", hours, "baseline")
                if (orders := change.sides[1].totals().orders) is not None:
                    yield Shown(f"the orders of {kind}", orders, own, part, "orders", hours, "baseline")

    def _hours_shown(self):
        """The last day stops between these whole hours. Rewound to a time still to come, it stops earlier."""
        snapshot, at = self._snapshot, self._snapshot.query.at
        if at is None:
            return (24,)
        reached = max(self._horizon - start_of(snapshot.day), 0) // HOUR
        return min(at.hour, reached), at.hour + bool(at.minute)

    def _hours_compared(self, change):
        """Both last days stop where ours has got to, which is somewhere between these whole hours."""
        snapshot, status, at = self._snapshot, self._snapshot.status, self._snapshot.query.at
        start = start_of(snapshot.day)
        ends = [start + DAY]
        ends += [start + at.hour * HOUR + at.minute * 60_000] if at else []
        ends += [start + change.stops_at * 60_000] if change.stops_at is not None else []
        latest = min(status.now, *ends)
        earliest = min(latest, self._horizon - NOTICE, *(each.through for each in status.delays))
        return range(max(earliest - start, 0) // HOUR, -((start - latest) // HOUR) + 1)

    def _range(self, shown, day, table):
        part, hours = shown.part, shown.hours if day == shown.days[-1] else (24,)
        versions = self._versions.of.get((table, str(day)) if table else str(day))
        if table and tuple(hours) != (24,):
            # They have no hours, so a day that is cut may be any part of itself.
            hours = (0, 24)
        if not versions:
            return 0, 0
        if self._is_excused(day, shown):
            rows = [row for each in versions if (row := each.total(part))]
            return -max(each.refunded for each in rows), max(max(each) for each in rows)
        horizon, end = -inf if self._is_loading else self._horizon, start_of(day) + hours[0] * HOUR
        low, high, field = inf, -inf, _FIELDS[shown.measure]
        for each in versions:
            is_broken = each.is_broken or (field == "members" and each.has_impossible_members)
            if each.fair_until < horizon or is_broken or self._lacks(each, part, day, end):
                continue
            if rows := [row for hour in {hours[0], hours[-1]} if (row := each.total(part, hour))]:
                # Between two hours, the sales may have come before the refunds or after them.
                values = [getattr(row, field) for row in rows]
                refunds = [row.refunded * (shown.measure == "net") for row in rows]
                low, high = min(low, min(values) - max(refunds)), max(high, max(values) - min(refunds))
        return low, high

    def _lacks(self, version, part, day, end):
        """A channel that is only as late as it usually is need only be named."""
        late = (each for each in self._caveats if each.kind is Kind.DELAYED and day in each.days)
        lacking = (each for each, since in version.lacks.items() if since < end)
        return version.lacks and any(
            part.channel in (None, each) for each in set(lacking) - {own.channel.id for own in late}
        )

    def _is_excused(self, day, shown):
        channel = shown.part.channel
        return any(
            each.about == shown.about
            and day in each.days
            and _ONLY.get(each.kind, shown.measure) == shown.measure
            for each in self._caveats
            if not (each.channel and channel and each.channel.id != channel)
        )
