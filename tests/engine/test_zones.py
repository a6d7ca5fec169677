"""A chain in five time zones, through both of America's clock changes."""

from datetime import date, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from app.boards.files import FileRequest, file_session
from indicators.anomalies.findings import Standing
from indicators.engine.local_time import cutoff_warning
from indicators.figures.pivot import TOTAL, Pivot
from indicators.model.business import Business
from indicators.model.calendar import Calendar
from indicators.model.dimensions import Dimensions, Scope, Store
from indicators.model.query import Layout, Query
from tests.support.looking import looking
from tests.support.processes import salesdeck
from widgets.content.wording import Wording

HOME = "America/New_York"
# Honolulu's store has no peer on its clock.
ZONES = {HOME: 9, "America/Chicago": 6, "America/Phoenix": 5, "America/Los_Angeles": 6, "Pacific/Honolulu": 1}
BUSINESS = Business(Calendar(ZoneInfo(HOME), 4))
OPENS, CLOSES, AN_HOUR = 10, 20, 40


def write_chain(folder, last, *, is_one_zone=False, has_hours=True, dead=()):
    """Gives its lines. `dead` has stores, each with the local hour at which its till dies on the last day."""
    luck, days = np.random.default_rng(5), pd.date_range(end=last, periods=42)
    stores = pd.DataFrame(
        {"id": f"{zone[-4:]}{each}", "region": zone, "time_zone": HOME if is_one_zone else zone}
        for zone, count in ZONES.items()
        for each in range(count)
    )
    parts = []
    for store in stores.itertuples():
        # They come steadily, so that no flag is due to chance.
        day, places = days.repeat(count := AN_HOUR * (CLOSES - OPENS)), np.tile(np.arange(count), len(days))
        local = (day + pd.to_timedelta(OPENS + (places + luck.random(len(day))) / AN_HOUR, "h")).floor("s")
        local = local[local < pd.Timestamp(last) + pd.Timedelta(hours=dict(dead).get(store.id, 24))]
        paid_at = local.tz_localize(store.time_zone).tz_convert(HOME).tz_localize(None)
        parts.append(pd.DataFrame({"paid_at": paid_at, "store": store.id, "amount": 20, "local": local}))
    lines = pd.concat(parts, ignore_index=True)
    lines.drop(columns="local").to_parquet(folder / "orders.parquet")
    hours = {"opens_at": f"{OPENS}:00", "closes_at": f"{CLOSES}:00"} if has_hours else {}
    stores.assign(**hours).to_csv(folder / "stores.csv", index=False)
    return lines


def opened(folder):
    return looking(file_session(FileRequest([folder], declared=BUSINESS)))


def at_home(day, hours, zone):
    return (pd.Timestamp(day) + pd.Timedelta(hours=hours)).tz_localize(zone).tz_convert(HOME).time()


@pytest.mark.parametrize(("change", "has_hours"), [(date(2026, 3, 8), True), (date(2026, 11, 1), False)])
def test_no_store_is_flagged_for_being_asleep(tmp_path, change, has_hours):
    write_chain(tmp_path, change + timedelta(4), has_hours=has_hours)
    with opened(tmp_path) as look:
        for day in (change + timedelta(each) for each in range(-2, 5)):
            for hour in (10, 11, 12, 13, 14, 16, 20, 21, 22, 23, 1):
                stores = look(Query(day=day, at=time(hour, 50))).figures.stores
                assert not (stores.flags or stores.incidents), (day, hour)
        stores = look(Query(day=change, at=time(11, 50))).figures.stores
    asleep = {
        each.region
        for each, own in zip(stores.roster, stores.standings, strict=True)
        if own == Standing.OUT_OF_HOURS
    }
    assert asleep == (set(list(ZONES)[2:]) if has_hours else set())


def test_a_dead_till_is_found_as_soon_in_every_zone_as_in_a_chain_with_one(tmp_path):
    day, dead = date(2026, 3, 10), {zone: (f"{zone[-4:]}0", 17) for zone in ZONES}
    waits = []
    for is_one_zone in (True, False):
        write_chain(tmp_path, day, is_one_zone=is_one_zone, dead=dead.values())
        with opened(tmp_path) as look:

            def is_found(zone, minutes, is_one_zone=is_one_zone, look=look):
                at = at_home(day, 17 + minutes / 60, HOME if is_one_zone else zone)
                stores = look(Query(day=day, at=at)).figures.stores
                return any(
                    stores.roster[each.store].id == dead[zone][0] and each.kind == "silent"
                    for each in stores.flags.values()
                )

            waits.append(
                [next((each for each in range(15, 65, 5) if is_found(zone, each)), None) for zone in ZONES]
            )
    assert all(alone <= 30 and zoned <= alone + 5 for alone, zoned in zip(*waits, strict=True))


def test_hours_and_weekdays_in_local_time_equal_pandas(tmp_path):
    last = date(2026, 11, 8)
    lines = write_chain(tmp_path, last)
    lines = lines[(lines.paid_at - pd.Timedelta(hours=4)).dt.date > last - timedelta(14)]
    query = Query(
        day=last,
        period="range",
        first=last - timedelta(13),
        layout=Layout(("weekday",), "hour"),
        local_time=True,
    )
    with opened(tmp_path) as look:
        pivot = look(query, "explore").detail(Pivot)
        row = pivot.children(TOTAL)[0]
        clicked = look(pivot.link(row, 2), "explore").detail(Pivot)
        one = look(Query(Scope("America/Phoenix"), last, local_time=True))
    summary, cells = pivot.innermost
    found = {tuple(summary.key(each).values()): summary.sales.net[each] / 10_000 for each in cells}
    keys = [lines.local.dt.day_name().str.lower(), lines.local.dt.hour.astype(str)]
    assert found == lines.groupby(keys).amount.sum().to_dict()
    assert clicked.figure(TOTAL, pivot.measures[0]).value == pivot.figure(row, pivot.measures[0], 2).value
    selling = [Wording(one).hour_of(each.slot) for each in one.figures.hours.elapsed if each.amount]
    assert selling == list(range(OPENS, CLOSES))


def test_a_file_is_asked_which_clock_it_keeps_unless_each_store_keeps_its_own(tmp_path):
    lines = write_chain(tmp_path, date(2026, 6, 1))
    assert f"--time-zone {HOME}" in salesdeck("report", tmp_path).stderr
    lines.assign(paid_at=lines.local).drop(columns="local").to_parquet(tmp_path / "orders.parquet")
    with opened(tmp_path) as look:
        stores = look(Query(day=date(2026, 6, 1), at=time(11, 50))).figures.stores
    assert set(stores.standings.tolist()) == {Standing.NORMAL}


def test_a_cutoff_inside_some_stores_day_is_named_with_one_that_is_not():
    def warning(hour):
        stores = [Store(zone, zone, opens_at=time(9), closes_at=time(22), time_zone=zone) for zone in ZONES]
        return cutoff_warning(
            Dimensions({each.id: each for each in stores}), Calendar(ZoneInfo(HOME), hour), date(2026, 1, 5)
        )

    # In summer, Honolulu closes at 04:00 in New York.
    assert warning(0).endswith("cutoff_hour = 4, none would be.")
    assert "1 store is trading: Pacific/Honolulu" in warning(3)
    assert warning(4) == ""
