"""Past days of the simulated chain, made as result rows since nobody needs their single orders."""

from datetime import date
from typing import Any

import numpy as np

from indicators.ledger.catalog import Ints
from indicators.model.calendar import SLOTS
from indicators.model.contract import CHANNEL_MINUTE, STORE_HOUR, Indicator
from indicators.model.dimensions import Group
from indicators.model.money import SCALE
from pipeline.lab.simulator.chain import BUSINESS, CHANNELS, Chain
from pipeline.lab.simulator.demand import Footfall
from pipeline.lab.simulator.members import MEMBER_SHARE
from pipeline.lab.simulator.orders import REFUNDS_PER_ORDER

_USUAL_WEEKS = 4
Columns = dict[str, list[Any]]


def history_days(day: date, *, whole_campaign: bool) -> list[date]:
    skipped = BUSINESS.usual_days(day)[_USUAL_WEEKS:]
    return [each for each in BUSINESS.history_for(day, whole_campaign=whole_campaign) if each not in skipped]


def past_day(chain: Chain, seed: int, day: date, *, with_minutes: bool) -> dict[Indicator, Columns]:
    random = np.random.default_rng([seed, 3, day.toordinal()])
    orders = random.poisson(Footfall(chain, seed).hourly_orders(day))

    def worth(count: Ints) -> Ints:
        return np.rint(random.gamma(3 * count, chain.average_order / 3) * 10).astype(np.int64) * (SCALE // 10)

    members = random.binomial(orders, MEMBER_SHARE)
    member_sales = worth(members)
    sums = {
        "sales": member_sales + worth(orders - members),
        "refunds": worth(random.binomial(orders, REFUNDS_PER_ORDER)),
        "orders": orders,
    }
    hour, store = np.nonzero(orders)
    rows: dict[Indicator, Columns] = {
        STORE_HOUR: {
            "hour": np.array([f"{day} {each:02}:00:00" for each in range(SLOTS)], object)[hour].tolist(),
            "store_id": np.array([each.id for each in chain.stores], object)[store].tolist(),
            "channel": np.array([each.id for each in CHANNELS], object)[chain.channel[store]].tolist(),
            **{
                name: values[hour, store].tolist()
                for name, values in (sums | {"member_sales": member_sales}).items()
            },
        }
    }
    if with_minutes:
        rows[CHANNEL_MINUTE] = _minutes(chain, day, sums)
    return rows


def _minutes(chain: Chain, day: date, sums: dict[str, Ints]) -> Columns:
    """Spreads each channel's hour over its minutes, so that the two indicators agree exactly."""
    columns: Columns = {name: [] for name in ("minute", "channel", *sums)}
    for number, channel in enumerate(CHANNELS):
        totals = {name: values[:, chain.channel == number].sum(axis=1) for name, values in sums.items()}
        for hour in np.flatnonzero(totals["orders"]).tolist():
            reached = np.append(
                Footfall.minute_shape(day, hour, channel.group is Group.ONLINE).cumsum()[:-1], 1
            )
            columns["minute"] += [f"{day} {hour:02}:{minute:02}:00" for minute in range(60)]
            columns["channel"] += [channel.id] * 60
            for name, total in totals.items():
                columns[name] += np.diff(np.rint(reached * total[hour]).astype(np.int64), prepend=0).tolist()
    return columns
