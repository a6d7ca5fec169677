"""What can go wrong with a past day. Like today's faults, each runs to its `yield` when it begins."""

from tests.simulation import faults
from tests.simulation.shape import CHANNELS, DAY, HOUR, LAYOUTS
from tests.simulation.world import Order, Sums, day_of


def _some_day(world, rng):
    """Mostly one that viewers are likely to meet."""
    return world.midnight(rng.choice([1, 1, 2, 2, 7, 7, 8, rng.randint(1, 16)]))


def _rows(copies, names, start):
    return [
        (copy, name, key, row)
        for copy in copies
        for name in names
        for key, row in sorted(copy.held.on(name, day_of(start)).items())
    ]


def _some_rows(world, rng):
    """Of one day: in one indicator or all, and on one route or all."""
    names = rng.choice([world.shape.indicators, [faults.some_indicator(world, rng)]])
    return _rows(faults.some_copies(world, rng), names, _some_day(world, rng))


def _lose_afternoon(world, rows):
    """A row for the whole day then has only part of it."""
    for copy, name, key, row in rows:
        if name.endswith("_day"):
            copy.write(name, key, row._make(each // 2 for each in row), world.now())
        elif key[0][11:] >= "12":
            copy.write(name, key, None, world.now())


def _delete(world, rows):
    for copy, name, key, _row in rows:
        copy.write(name, key, None, world.now())


def half_loaded_day(world, rng):
    _lose_afternoon(world, _some_rows(world, rng))
    yield


def deleted_past_rows(world, rng):
    rows = _some_rows(world, rng)
    _delete(world, rng.sample(rows, min(len(rows), rng.choice([1, 3]))))
    yield


def deleted_day(world, rng):
    _delete(world, _some_rows(world, rng))
    yield


def rejected_past_rows(world, rng):
    for copy, name, key, row in _some_rows(world, rng)[::3]:
        copy.sink.garbling[name] = "commas"
        copy.write(name, key, row, world.now())
        del copy.sink.garbling[name]
    yield


def day_only_in_stream(world, rng):
    rows = _rows([world.copies["tables"]], world.shape.indicators, _some_day(world, rng))
    rng.choice([_delete, _lose_afternoon])(world, rows)
    yield


def _scan(world, start):
    scanned = Sums()
    for order in world.orders + world.restated:
        for name, key in scanned.add(order, world.standby.names) if start <= order.at < start + DAY else ():
            world.standby.write(name, key, scanned.rows[name][key], world.now())


def day_only_in_standby(world, rng):
    start, standby = _some_day(world, rng), world.standby
    rng.choice([_delete, _lose_afternoon])(world, _rows(world.copies.values(), world.shape.indicators, start))
    _scan(world, start)
    for channel in () if standby.last_beat else CHANNELS:
        at = world.midnight() + HOUR
        standby.sink.beat({"channel": channel, "beat_at": at, "complete_through": at}, at)
    yield


def pinned_standby(world, rng):
    """Support has pinned every screen to it, and leaves them there."""
    world.is_pinned = True
    world.tables.driver.execute("UPDATE link_switch SET is_master = 0, pinned = 1, version = version + 1")
    yield from day_only_in_standby(world, rng)


def _correction(world, rng):
    start = _some_day(world, rng)
    order = rng.choice([each for each in world.orders if start <= each.at < start + DAY and each.paid >= 500])
    # It keeps the order's parity, so that members' sales stay within sales.
    less = -(order.paid // 8 * 2 + order.paid % 2)
    return rng.choice(
        [
            Order(order.at, order.store, order.channel, less, is_correction=True),
            Order(start + 20 * HOUR, order.store, order.channel, rng.randrange(500, 3000)),
        ]
    )


def restated_in_tables(world, rng):
    world.happen(order := _correction(world, rng))
    world.restate(order, [world.copies["tables"]])
    yield


def unapplied_change(world, rng):
    """The job records it, and its day is scanned again later."""
    world.happen(order := _correction(world, rng))
    run, day = world.tables.driver.execute, day_of(order.at)
    run("REPLACE INTO late_change VALUES (?, ?, ?)", (day, world.now(), abs(order.paid)))
    world.unapplied[day] += 1
    yield
    world.restate(order, [world.copies["tables"]])
    if world.is_pinned and world.standby.held.on("store_hour", day):
        # A standby that is serving follows the changes to the days that it holds.
        _scan(world, order.at // DAY * DAY)
    world.unapplied[day] -= 1
    if not world.unapplied[day]:
        run("DELETE FROM late_change WHERE day = ?", (day,))


def late_message(world, rng):
    world.arrive(_correction(world, rng))
    yield


def wrong_orders(world, rng):
    name = faults.some_indicator(world, rng)
    for copy, _name, key, row in _rows(faults.some_copies(world, rng), [name], _some_day(world, rng)):
        copy.write(name, key, row._replace(orders=5 * row.orders), world.now())
    yield


def wrong_members(world, rng):
    for copy, name, key, row in _some_rows(world, rng):
        if "member_sales" in world.shape.values(name):
            copy.write(name, key, row._replace(members=40 * row.paid), world.now())
    yield


def half_reloaded_stores(world, rng):
    world.tables.list_stores(rng.sample(world.stores, 3))
    yield
    world.tables.list_stores(world.stores)


def _without_channel(world, channel, since):
    world.stopped_at[channel] = min(since, world.stopped_at.get(channel, since))
    first_hour = f"{day_of(since)} {since % DAY // HOUR:02}"
    for copy in world.copies.values():
        copy.waiting[channel] += 1
        for name in copy.names:
            for key in sorted(copy.held.rows[name]):
                if channel in key and key[0] >= first_hour:
                    copy.hold_back(name, key, world.now())
    yield
    for copy in world.copies.values():
        copy.waiting[channel] -= 1


def dead_channel(world, rng):
    """It stopped at noon on an earlier day."""
    channel, at = rng.choice(CHANNELS), world.midnight(rng.choice([1, 2])) + 12 * HOUR
    at = min(at, world.stopped_at.get(channel, at))
    for copy in world.copies.values():
        copy.sink.beat({"channel": channel, "beat_at": at, "complete_through": at}, world.now())
    yield from _without_channel(world, channel, at)


def web_a_day_late(world, _rng):
    """Only the list of channels says so, since there is no heartbeat."""
    world.is_web_a_day_late = True
    world.tables.list_channels({"shop": 0, "web": DAY // 1000})
    yield from _without_channel(world, "web", (world.now() - DAY) // HOUR * HOUR + 2 * HOUR)


def only_backfilled(world, _rng):
    """Yesterday has just been written, and the job has not begun."""
    copies, names = world.copies.values(), world.shape.indicators
    _delete(world, _rows(copies, names, world.midnight()))
    for copy, name, key, row in _rows(copies, names, world.midnight(1)):
        copy.write(name, key, row, world.now())
    world.job_down += 1
    yield
    world.job_down -= 1


def lost_product_rows(world, rng):
    rows = _rows([world.products], ["sku_day"], rng.choice([world.midnight(), _some_day(world, rng)]))
    rng.choice([_delete, _lose_afternoon])(world, rng.choice([rows, rows[::2]]))
    yield


def _dead_details(world, name, days):
    """Their table was last written so many days ago."""
    for days_ago in range(days):
        _delete(world, _rows([world.products], [name], world.midnight(days_ago)))
    world.products.dead[name] += 1
    yield
    world.products.dead[name] -= 1


def dead_products(world, rng):
    yield from _dead_details(world, "sku_day", rng.choice([1, 2, 4]))


def dead_members(world, rng):
    yield from _dead_details(world, "member_day", rng.choice([1, 2]))


def old_stock_count(world, rng):
    world.products.sink.count_stock(rng.choice("CE"), 900, world.now() - 3 * DAY)
    yield


def rebranded_product(world, rng):
    world.products.sink.list_product("Q", "Bolt", world.now())
    yield


# These began before the schedule did.
FROM_THE_START = (dead_channel, web_a_day_late, only_backfilled, dead_members, old_stock_count)


def possible_in(shape):
    has_tables, is_hourly = "tables" in shape.routes, shape.indicators in LAYOUTS[:2]
    found = [half_loaded_day, deleted_past_rows, deleted_day, rejected_past_rows, late_message]
    found += [wrong_orders, wrong_members, faults.job_down]
    found += [restated_in_tables, unapplied_change, half_reloaded_stores, faults.database_down] * has_tables
    found += [faults.kafka_down] * ("kafka" in shape.routes) + [day_only_in_stream] * (len(shape.routes) > 1)
    found += [dead_channel] * 2 * (shape.has_heartbeat and is_hourly)
    found += [web_a_day_late] * 5 * (has_tables and is_hourly and not shape.has_heartbeat)
    found += [only_backfilled] * 3 * (not shape.has_heartbeat)
    details = [lost_product_rows, dead_products, rebranded_product, dead_members, old_stock_count]
    found += details * 2 * shape.has_products
    return found + [day_only_in_standby, day_only_in_standby, pinned_standby] * shape.has_standby
