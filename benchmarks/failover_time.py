"""At the reference size and default settings, how long from the last beat until a board is live on
another route?
"""

import time
from threading import Event, Thread

from benchmarks import reference_chain as chain
from benchmarks.servers import EVENING_HOUR, evening_site
from datasource.health import Rules
from tests.support.feeder import PRIMARY, Feeder
from tests.support.processes import Follower, Job, eventually

ORDER_LINES = 1_200_000


def churn(site, stop):
    """Every store's open hour is rewritten each second, on both links."""
    while not stop.wait(1):
        for table in ("store_hour", "store_hour_standby"):
            site.sql(f"UPDATE {table} SET units = units + 1 WHERE hour = %s", site.hour(EVENING_HOUR))


def net_of(site, table):
    return site.sql(f"SELECT SUM(sales - refunds) FROM {table} WHERE hour >= %s", site.today)[0][0]


def main():
    with evening_site() as site:
        site.sections["failover"] = {"failback_after": 3}
        chain.fill_dimensions(site)
        for suffix in ("", "_standby"):
            chain.fill_day(site, site.today, EVENING_HOUR + 1, suffix=suffix)
        site.create_orders()
        site.sql(
            f"""INSERT INTO order_line (paid_at, store_id, channel, order_id, amount, updated_at)
            SELECT %s + INTERVAL seq * {EVENING_HOUR * 3600} DIV {ORDER_LINES} SECOND,
                CONCAT('S', seq MOD {chain.STORES}), CONCAT('c', seq MOD {chain.CHANNELS}),
                seq, 20 + seq MOD 977, NOW() - INTERVAL {ORDER_LINES} - seq SECOND
            FROM seq_1_to_{ORDER_LINES}""",
            site.hour(0),
        )
        feeder, stop = Feeder(site), Event()
        churning = Thread(target=churn, args=(site, stop), daemon=True)
        churning.start()
        with Follower(site.config()) as board:

            def measure(name, lose, route, total):
                board.until("stream")
                # Long enough for the other routes to have let their rows go.
                time.sleep(25)
                lose()
                line = board.until(route, total, timeout=300)
                seconds = (
                    board.times[board.lines.index(line)]
                    - feeder.writers["stream"].last_beat
                    + time.monotonic()
                    - time.time()
                )
                print(f"{name:<44}{seconds:>6.1f} s", flush=True)

            print(
                f"stale_after is {Rules.stale_after} s. Samples come once a second, which can add up to 1 s."
            )
            measure("Kafka frozen, to the tables", site.kafka.freeze, "tables", net_of(site, "store_hour"))
            site.kafka.thaw()
            measure(
                "Primary silent, to a warm standby",
                lambda: feeder.silence(*PRIMARY),
                "standby",
                net_of(site, "store_hour_standby"),
            )
            stop.set()
            churning.join()
            feeder.revive(*PRIMARY)
            feeder.silence("standby")
            with Job(site.config({"standby": None})):
                eventually(lambda: site.sql("SELECT state FROM standby_job"))
                ((ordered,),) = site.sql("SELECT SUM(amount) FROM order_line")
                measure(
                    f"To a cold standby (start_after {Rules.start_after} s)",
                    lambda: feeder.silence(*PRIMARY),
                    "standby",
                    ordered,
                )


if __name__ == "__main__":
    main()
