"""Past days of the simulated chain, made as sums, since nobody needs their single orders."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

import numpy as np

from indicators.arrays import Ints
from indicators.ledger.catalog import Catalog
from indicators.ledger.daybook import Beat, DayBook
from indicators.ledger.indicator_day import HourBlock, IndicatorDay
from indicators.model.calendar import SLOTS
from indicators.model.contract import CHANNEL_MINUTE, STORE_HOUR, Indicator, RouteName
from indicators.model.dimensions import Group
from indicators.model.money import SCALE
from pipeline.lab.simulator.chain import BUSINESS, CHANNELS, Chain
from pipeline.lab.simulator.demand import Footfall
from pipeline.lab.simulator.members import MEMBER_SHARE
from pipeline.lab.simulator.orders import REFUNDS_PER_ORDER

Columns = dict[str, list[Any]]
# By field: hours × stores, or hours × the minutes of each channel in turn.
Sums = dict[str, Ints]
_FIRST_DAY = date(2024, 12, 1)


def store_hours(chain: Chain, seed: int, day: date) -> Sums:
    random = np.random.default_rng([seed, 3, day.toordinal()])
    orders = random.poisson(Footfall(chain, seed).hourly_orders(day))

    def worth(count: Ints) -> Ints:
        return np.rint(random.gamma(3 * count, chain.average_order / 3) * 10).astype(np.int64) * (SCALE // 10)

    members = random.binomial(orders, MEMBER_SHARE)
    member_sales = worth(members)
    return {
        "sales": member_sales + worth(orders - members),
        "refunds": worth(random.binomial(orders, REFUNDS_PER_ORDER)),
        "orders": orders,
        "member_sales": member_sales,
    }


def past_day(chain: Chain, seed: int, day: date, *, with_minutes: bool) -> dict[Indicator, Columns]:
    """As the rows of result tables."""
    sums = store_hours(chain, seed, day)
    hours = np.array([f"{day} {each:02}" for each in range(SLOTS)], object)
    channels = np.array([each.id for each in CHANNELS], object)
    hour, store = np.nonzero(sums["orders"])
    columns = {
        STORE_HOUR: {
            "hour": hours[hour] + ":00:00",
            "store_id": np.array([each.id for each in chain.stores], object)[store],
            "channel": channels[chain.channel[store]],
            **{name: values[hour, store] for name, values in sums.items()},
        }
    }
    if with_minutes:
        sums = _channel_minutes(chain, day, sums)
        hour, place = np.nonzero(sums["sales"] | sums["refunds"] | sums["orders"])
        columns[CHANNEL_MINUTE] = {
            "minute": hours[hour] + np.array([f":{each:02}:00" for each in range(60)], object)[place % 60],
            "channel": channels[place // 60],
            **{name: values[hour, place] for name, values in sums.items()},
        }
    return {
        indicator: {name: each.tolist() for name, each in own.items()} for indicator, own in columns.items()
    }


def past_books(
    chain: Chain, seed: int, catalog: Catalog, days: Iterable[tuple[date, bool]]
) -> Iterator[DayBook]:
    """Straight into a board, since two years of them would take minutes to write to tables."""
    places = zip(chain.stores, chain.channel.tolist(), strict=True)
    by_store = [catalog.add_series(STORE_HOUR, (0, store.id, CHANNELS[each].id)) for store, each in places]
    by_minute = [
        catalog.add_series(CHANNEL_MINUTE, (minute, each.id)) for each in CHANNELS for minute in range(60)
    ]
    for day, has_hours in days:
        sums, end = store_hours(chain, seed, day), BUSINESS.calendar.day_end(day)
        made = [_indicator_day(STORE_HOUR, by_store, sums)]
        if has_hours:
            made.append(_indicator_day(CHANNEL_MINUTE, by_minute, _channel_minutes(chain, day, sums)))
        beats = {each.id: Beat(end, end) for each in CHANNELS}
        yield DayBook(
            day, RouteName.TABLES, {each.indicator: each for each in made if day >= _FIRST_DAY}, beats, end
        )


def _indicator_day(indicator: Indicator, series: list[int], sums: Sums) -> IndicatorDay:
    rows = {place: sums[each.name] for place, each in enumerate(indicator.values) if each.name in sums}
    values = np.zeros((SLOTS, len(indicator.values), max(series) + 1), np.int64)
    for place, own in rows.items():
        values[:, place, series] = own
    present: Any = values.any(axis=1) * np.uint32(sum(1 << place for place in rows))
    return IndicatorDay(
        indicator,
        {slot: HourBlock(values[slot], present[slot]) for slot in range(SLOTS) if present[slot].any()},
    )


def _channel_minutes(chain: Chain, day: date, sums: Sums) -> Sums:
    """Spreads each channel's hour over its minutes, so that the two indicators agree exactly."""
    shapes = [
        [Footfall.minute_shape(day, hour, each.group is Group.ONLINE) for each in CHANNELS]
        for hour in range(SLOTS)
    ]
    reached, in_channel = np.cumsum(shapes, axis=2), np.eye(len(CHANNELS), dtype=np.int64)[chain.channel]
    reached[:, :, -1] = 1
    return {
        name: np.diff(
            np.rint(reached * (sums[name] @ in_channel)[:, :, None]).astype(np.int64), prepend=0
        ).reshape(SLOTS, -1)
        for name in ("sales", "refunds", "orders")
    }
