"""Fills a site to the reference size: 5,000 stores, 10 channels, an 11-day campaign and its baselines."""

from datetime import timedelta

STORES, CHANNELS, REGION_STORES = 5000, 10, 300
CAMPAIGN_DAYS = 11


def campaign_settings(site):
    first = site.today - timedelta(days=CAMPAIGN_DAYS - 1)
    paired = first - timedelta(days=364)
    return [
        {
            "name": "Campaign",
            "first_day": str(first),
            "last_day": str(site.today),
            "paired_first_day": str(paired),
        }
    ]


def past_days(site):
    back = {*range(1, CAMPAIGN_DAYS), *range(7, 57, 7), 364}
    return [site.today - timedelta(days=each) for each in sorted(back)]


def fill_dimensions(site, stores=STORES):
    site.sql(
        "INSERT INTO store (id, name, region) SELECT CONCAT('S', seq), CONCAT('Store number "
        f"', seq), CONCAT('R', seq DIV {REGION_STORES}) FROM seq_0_to_{stores - 1}"
    )
    site.sql(
        "INSERT INTO channel (id, name, channel_group) SELECT CONCAT('c', seq), "
        f"CONCAT('Channel ', seq), IF(seq < 6, 'online', 'offline') FROM seq_0_to_{CHANNELS - 1}"
    )


def fill_day(site, day, hours=24, stores=STORES, suffix=""):
    """Rows are dated when a pipeline would have last written them: as their hour ended."""
    written = "LEAST(CONVERT_TZ({} + INTERVAL 1 HOUR, %s, @@time_zone), NOW() - INTERVAL 1 MINUTE)"
    offset = f"{site.zone.utcoffset(None).total_seconds() / 3600:+03.0f}:00"
    hour = "%s + INTERVAL h.seq HOUR"
    site.sql(
        f"""INSERT INTO store_hour{suffix} (hour, store_id, channel, sales, refunds, orders, units, discount,
            member_sales, new_member_sales, last_order_at, updated_at)
        SELECT {hour}, CONCAT('S', s.seq), CONCAT('c', s.seq MOD {CHANNELS}),
            ROUND(4000 + 2000 * RAND(1) + s.seq MOD 97 * 30, 2), ROUND(90 * RAND(2), 2),
            8 + FLOOR(5 * RAND(3)), 17, 310.5, 3000.25, 600.75, 1700000000000, {written.format(hour)}
        FROM seq_0_to_{hours - 1} h, seq_0_to_{stores - 1} s""",
        *(str(day), str(day), offset),
    )
    minute = "h.hour + INTERVAL m.seq MINUTE"
    # Each hour's sums are spread evenly over its minutes, and the first takes what is left over.
    share = "IF(m.seq, FLOOR(h.{0} / 60), h.{0} - 59 * FLOOR(h.{0} / 60))".format
    site.sql(
        f"""INSERT INTO channel_minute{suffix}
        SELECT {minute}, h.channel, {share("sales")}, {share("refunds")}, 80, {written.format(minute)}
        FROM seq_0_to_59 m, (
            SELECT hour, channel, SUM(sales) sales, SUM(refunds) refunds FROM store_hour{suffix}
            WHERE hour >= %s AND hour < %s + INTERVAL 1 DAY GROUP BY hour, channel
        ) h""",
        *(offset, str(day), str(day)),
    )
