"""Faults. Each breaks a rig, checks what the board does meanwhile, and mends it."""

import asyncio
import json
import signal
import time
from contextlib import closing, suppress

from aiokafka import AIOKafkaProducer
from aiokafka.admin import NewPartitions

from datasource.problem import Problem
from tests.support.feeder import PRIMARY
from tests.support.processes import eventually, net
from tests.support.site import FAILBACK_AFTER, STALE_AFTER, START_AFTER

FAULTS = {}


def fault(function):
    FAULTS[function.__name__] = function
    return function


def _without_kafka(rig, lose, restore):
    lose()
    rig.sell()
    rig.shows("tables")
    restore()


def _without_database(rig, lose, restore):
    lose()
    rig.sell(is_recorded=False)
    rig.shows("stream")
    assert {(line["route"], line["state"]) for line in rig.board.watch(STALE_AFTER + 1)} == {
        ("stream", "live")
    }
    restore()
    # The tables must be usable again, not merely unneeded.
    rig.feeder.silence("stream")
    rig.sell()
    rig.shows("tables")
    rig.feeder.revive("stream")


@fault
def kafka_killed(rig):
    _without_kafka(rig, rig.site.kafka.kill, rig.site.kafka.start)


@fault
def kafka_frozen(rig):
    _without_kafka(rig, rig.site.kafka.freeze, rig.site.kafka.thaw)


@fault
def kafka_black_holed(rig):
    _without_kafka(rig, rig.kafka_link.swallow, rig.kafka_link.heal)


@fault
def database_killed(rig):
    _without_database(rig, rig.site.mariadb.kill, rig.site.mariadb.start)


@fault
def database_frozen(rig):
    _without_database(rig, rig.site.mariadb.freeze, rig.site.mariadb.thaw)


@fault
def database_black_holed(rig):
    _without_database(rig, rig.database_link.swallow, rig.database_link.heal)


@fault
def primary_stops(rig):
    rig.feeder.silence(*PRIMARY)
    rig.sell()
    assert rig.shows("standby")["step"]["to"] == "standby"
    rig.sell()
    rig.shows("standby")
    rig.feeder.revive(*PRIMARY)


@fault
def primary_flaps(rig):
    """It comes back for a moment between silences, for less than it takes to be trusted again."""
    rig.feeder.silence(*PRIMARY)
    rig.shows("standby")
    for _ in range(3):
        rig.feeder.writers["stream"].beat_age = rig.feeder.writers["tables"].beat_age = 0
        rig.feeder.revive(*PRIMARY)
        time.sleep(0.6)
        rig.feeder.writers["stream"].beat_age = rig.feeder.writers["tables"].beat_age = 30
        assert {line["route"] for line in rig.board.watch(2)} == {"standby"}
    rig.feeder.writers["stream"].beat_age = rig.feeder.writers["tables"].beat_age = 0


@fault
def beats_arrive_twenty_minutes_old(rig):
    for writer in rig.feeder.writers.values():
        writer.beat_age = 1200
    rig.shows("standby")
    assert {line["route"] for line in rig.board.watch(FAILBACK_AFTER + 1.5)} == {"standby"}
    for writer in rig.feeder.writers.values():
        writer.beat_age = 0


@fault
def job_replays_from_a_checkpoint(rig):
    feeder, total, seen = rig.feeder, rig.total, len(rig.board.lines)
    right = feeder.sales["stream"][rig.site.hour(8), "S0", "store"]
    for share, beat_age in ((0.25, 40), (0.5, 25), (0.75, 10), (1, 0)):
        with rig.site.lock:
            feeder.put(PRIMARY, "S0", right * int(share * 4) / 4, hour=8)
            for writer in feeder.writers.values():
                writer.beat_age = beat_age
        time.sleep(1.2)
    assert not (wrong := [line for line in rig.board.lines[seen:] if net(line) != total]), (total, wrong)
    assert any(line["state"] == "stale" or line["route"] == "standby" for line in rig.board.lines[seen:])


@fault
def job_restarts_with_wrong_sums(rig):
    feeder, total = rig.feeder, rig.total
    right = feeder.sales["stream"][rig.site.hour(8), "S0", "store"]
    feeder.silence(*PRIMARY)
    eventually(lambda: rig.site.sql("SELECT is_master FROM link_switch") == ((0,),))
    rig.shows("standby")
    feeder.put(PRIMARY, "S0", "0.01", hour=8)
    feeder.revive(*PRIMARY)
    eventually(lambda: "disagrees" in rig.job_state[1] and "08:00" in rig.job_state[1])
    assert {(line["route"], net(line)) for line in rig.board.watch(FAILBACK_AFTER + 2)} == {
        ("standby", total)
    }
    rig.job.kill()
    rig.board.until("standby", total, "stale")
    assert {(line["route"], net(line)) for line in rig.board.watch(1.5)} == {("standby", total)}
    rig.start_job()
    feeder.put(PRIMARY, "S0", right, hour=8)


def _with_a_transaction_that_aborts(rig, meanwhile):
    async def run():
        row = {"hour": rig.site.hour(9), "store_id": "never", "channel": "store", "sales": 999}
        async with AIOKafkaProducer(
            bootstrap_servers=rig.site.kafka.bootstrap_servers, transactional_id="test"
        ) as producer:
            await producer.begin_transaction()
            await producer.send_and_wait(rig.site.topics["store_hour"], json.dumps(row).encode(), b"never", 0)
            try:
                await asyncio.to_thread(meanwhile)
            finally:
                await producer.abort_transaction()

    asyncio.run(run())


@fault
def a_data_partition_stalls_under_a_healthy_heartbeat(rig):
    _with_a_transaction_that_aborts(rig, lambda: (rig.sell(), rig.shows("tables")))


@fault
def a_transaction_aborts(rig):
    _with_a_transaction_that_aborts(rig, lambda: None)


@fault
def one_channel_dies(rig):
    for writer in rig.feeder.writers.values():
        writer.beating = {"store"}
    line = rig.shows("stream", check=lambda line: line["partial"])
    assert [each["channel"] for each in line["partial"]] == ["tmall"]
    rig.feeder.revive(*PRIMARY)


@fault
def the_topic_is_recreated(rig):
    site, feeder = rig.site, rig.feeder
    feeder.silence("stream")
    feeder.flush()
    asyncio.run(site.administer(lambda admin: admin.delete_topics([site.topics["store_hour"]])))
    time.sleep(0.5)
    # A client that asks after the topic may have had the broker create it already.
    with suppress(Problem):
        site.create_schema()
    time.sleep(1)
    for key in list(feeder.sales["stream"]):
        feeder.writers["stream"].pending.extend(feeder.rows("stream", key))
    feeder.revive("stream")


@fault
def the_topic_gets_more_partitions(rig):
    async def grow(admin):
        topic = rig.site.topics["store_hour"]
        (described,) = await admin.describe_topics([topic])
        await admin.create_partitions({topic: NewPartitions(len(described["partitions"]) + 1)})

    asyncio.run(rig.site.administer(grow))
    time.sleep(1)
    for number in range(6):
        rig.sell(f"S{number}", paid_at=rig.site.now.replace(hour=8 + number % 3))


@fault
def a_commit_is_late(rig):
    rig.feeder.silence("stream")
    rig.shows("tables")
    key, sales = rig.sell("late", paid_at=rig.site.now.replace(hour=9), routes=["stream"])
    with closing(rig.site.connect(autocommit=False)) as connection:
        connection.cursor().execute(
            "REPLACE INTO store_hour (hour, store_id, channel, sales, orders) VALUES (%s, %s, %s, %s, 1)",
            (*key, sales),
        )
        # Other writes carry the cursor well past this row's `updated_at`.
        for _ in range(7):
            rig.sell()
            time.sleep(1)
        connection.commit()
    rig.shows("tables")
    rig.feeder.revive("stream")


@fault
def a_row_is_deleted(rig):
    rig.feeder.silence("stream")
    rig.sell("void", paid_at=rig.site.now.replace(hour=10))
    rig.shows("tables")
    rig.site.sql("DELETE FROM order_line WHERE store_id = 'void'")
    rig.feeder.put(PRIMARY, "void", None, hour=10)
    rig.shows("tables")
    rig.feeder.revive("stream")


def _with_the_clock_off(rig, error):
    rig.set_clock(error)
    time.sleep(1.5)
    rig.sell()
    rig.shows("stream")
    rig.set_clock(0)


@fault
def the_laptop_clock_jumps_ten_minutes_ahead(rig):
    _with_the_clock_off(rig, 600)


@fault
def the_laptop_clock_jumps_ten_minutes_back(rig):
    _with_the_clock_off(rig, -600)


@fault
def the_laptop_sleeps(rig):
    with rig.laptop_asleep():
        rig.kafka_link.swallow()
        rig.database_link.swallow()
        rig.sell()
        time.sleep(STALE_AFTER + 2)
        seen = len(rig.board.lines)
    assert eventually(lambda: rig.board.lines[seen:])[0]["state"] == "stale"
    rig.kafka_link.heal()
    rig.database_link.heal()


@fault
def both_links_die(rig):
    total = rig.total
    rig.job.process.send_signal(signal.SIGSTOP)
    rig.feeder.silence(*PRIMARY)
    rig.board.until(total=total, state="stale")
    time.sleep(STALE_AFTER / 2)
    rig.sell()
    assert {(line["state"], net(line)) for line in rig.board.watch(2.5)} == {("stale", total)}
    rig.feeder.revive(*PRIMARY)
    rig.job.process.send_signal(signal.SIGCONT)


@fault
def the_standby_job_is_killed_mid_scan(rig):
    eventually(lambda: rig.job_state[0] == "cold")
    total, seen = rig.total, len(rig.board.lines)
    with closing(rig.site.connect(autocommit=False)) as connection:
        # The first pass writes the early hours, and then waits on this row.
        connection.cursor().execute(
            "REPLACE INTO store_hour_standby (hour, store_id, channel, sales) VALUES (%s, 'S2', 'store', 1)",
            (rig.site.hour(10),),
        )
        connection.commit()
        connection.cursor().execute(
            "SELECT * FROM store_hour_standby WHERE hour = %s FOR UPDATE", (rig.site.hour(10),)
        )
        rig.feeder.silence(*PRIMARY)
        eventually(lambda: rig.job_state[0] == "starting")
        time.sleep(1.5)
        rig.job.kill()
    assert {line["state"] for line in rig.board.watch(1.5)} == {"stale"}
    rig.start_job()
    rig.shows("standby")
    assert {net(line) for line in rig.board.lines[seen:]} == {total}
    rig.feeder.revive(*PRIMARY)


@fault
def a_quiet_night(rig):
    eventually(lambda: rig.job_state[0] == "cold")
    lines = rig.board.watch(STALE_AFTER + START_AFTER + 2)
    assert {(line["route"], line["state"]) for line in lines} == {("stream", "live")}
    assert rig.job_state[0] == "cold"
