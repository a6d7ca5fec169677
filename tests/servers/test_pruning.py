import asyncio
from datetime import timedelta

from tests.support.changelogs import encoded
from tests.support.processes import net, report, salesdeck


def test_old_days_go_by_the_clock_and_baselines_and_foreign_tables_stay(site):
    site.create_schema()
    site.sql("CREATE TABLE total_day (day DATE, sales INT)")
    ago = {days: site.today - timedelta(days=days) for days in (-400, 0, 8, 364, 430, 431, 500, 700)}
    for day in ago.values():
        site.sql(
            "INSERT INTO store_hour (hour, store_id, channel, sales) VALUES (%s, 'A', 'c', "
            "1), (%s, 'A', 'c', 1)",
            site.hour(0, day),
            site.hour(23, day),
        )
        site.sql(
            "INSERT INTO sku_day (day, sku, store_id, channel, sales) VALUES (%s, 'K', 'A', 'c', 1)", day
        )
        site.sql("INSERT INTO total_day VALUES (%s, 1)", day)
    keys = [{"hour": site.hour(9, ago[days]), "store_id": "A", "channel": "c"} for days in (0, 8, 364)]
    asyncio.run(
        site.produce(site.topics["store_hour"], encoded((each, each | {"sales": 5}) for each in keys))
    )
    campaign = {"name": "Old", "first_day": str(ago[500]), "last_day": str(ago[500])}
    changes = {
        "campaigns": [campaign],
        "retention": {"table_days": 430, "topic_days": 8},
        "indicators.total_day": {"table": "total_day"},
        "indicators.heartbeat": {"topic": ""},
    }

    def days_in(table, column):
        return {(site.today - day).days for (day,) in site.sql(f"SELECT DATE({column}) FROM {table}")}

    trial = salesdeck("prune", "--config", site.config(changes), "--dry-run").stdout
    assert (
        "store_hour: would remove 4 rows" in trial,
        "store_hour: would remove 1 keys" in trial,
        days_in("store_hour", "hour"),
    ) == (True, True, set(ago))
    least = {"database": {"url": site.url(site.documented_account("backfill"))}}
    assert salesdeck("prune", "--config", site.config(changes | least)).returncode == 0
    assert days_in("store_hour", "hour") == days_in("sku_day", "day") == set(ago) - {431, 700}
    assert days_in("total_day", "day") == set(ago)
    stream_only = site.config({"database": None, "indicators.heartbeat": {"topic": ""}})
    assert net(report("--config", stream_only, "--day", ago[8])) == 5
    assert report("--config", stream_only, "--day", ago[364], status=3)["total"] is None
    assert "store_hour: removed 0 keys" in salesdeck("prune", "--config", site.config(changes)).stdout
