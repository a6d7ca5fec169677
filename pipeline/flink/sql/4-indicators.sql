-- Indicators: one aggregate each, grouped by exactly its key, so that a sink never deletes before it updates.

-- New members' sales, orders and listed costs are added beside the lines, so that a late row never retracts a sale.
CREATE TEMPORARY VIEW store_hour_part AS
SELECT
  hour_number, store_id, channel, sales, refunds, CAST(0 AS BIGINT) AS orders, units, discount, sold_second,
  member_sales, 0 AS new_member_sales$own_parts
FROM fact
UNION ALL
SELECT hour_number, store_id, channel, 0, 0, 0, 0, 0, CAST(NULL AS BIGINT), 0, sales$own_none
FROM new_member_fact
UNION ALL
SELECT minute_number / 60, store_id, channel, 0, 0, 1, 0, 0, CAST(NULL AS BIGINT), 0, 0$own_none
FROM first_sale
UNION ALL
SELECT hour_number, store_id, channel, 0, 0, 0, 0, 0, CAST(NULL AS BIGINT), 0, 0$own_listed
FROM listed_fact;

CREATE TEMPORARY VIEW store_hour AS
SELECT
  `hour`, store_id, channel, SUM(sales) AS sales, SUM(refunds) AS refunds, SUM(orders) AS orders,
  SUM(units) AS units, SUM(discount) AS discount, SUM(member_sales) AS member_sales,
  SUM(new_member_sales) AS new_member_sales,
  1000 * UNIX_TIMESTAMP(CAST(
    TIMESTAMPADD(SECOND, CAST(MOD(MAX(sold_second), 3600) AS INT), CAST(`hour` AS TIMESTAMP(0))) AS STRING
  )) AS last_order_at$own_sums
FROM (SELECT *, CAST(TIMESTAMPADD(HOUR, hour_number, $epoch) AS STRING) AS `hour` FROM store_hour_part)
GROUP BY `hour`, store_id, channel;

CREATE TEMPORARY VIEW channel_minute_part AS
SELECT minute_number, channel, sales, refunds, CAST(0 AS BIGINT) AS orders FROM fact
UNION ALL
SELECT minute_number, channel, 0, 0, 1 FROM first_sale;

CREATE TEMPORARY VIEW channel_minute AS
SELECT `minute`, channel, SUM(sales) AS sales, SUM(refunds) AS refunds, SUM(orders) AS orders
FROM (SELECT *, CAST(TIMESTAMPADD(MINUTE, minute_number, $epoch) AS STRING) AS `minute` FROM channel_minute_part)
GROUP BY `minute`, channel;

CREATE TEMPORARY VIEW brand_day AS
SELECT `day`, store_id, channel, brand, SUM(sales) AS sales, SUM(refunds) AS refunds, SUM(units) AS units
FROM (SELECT *, CAST(TIMESTAMPADD(DAY, day_number, DATE '1970-01-01') AS STRING) AS `day` FROM branded_fact)
GROUP BY `day`, store_id, channel, brand;

CREATE TEMPORARY VIEW sku_day_part AS
SELECT day_number, sku, store_id, channel, sales, refunds, units, discount$own_parts FROM fact
UNION ALL
SELECT day_number, sku, store_id, channel, 0, 0, 0, 0$own_listed FROM listed_fact;

CREATE TEMPORARY VIEW sku_day AS
SELECT
  `day`, sku, store_id, channel,
  SUM(sales) AS sales, SUM(refunds) AS refunds, SUM(units) AS units, SUM(discount) AS discount$own_sums
FROM (SELECT *, CAST(TIMESTAMPADD(DAY, day_number, DATE '1970-01-01') AS STRING) AS `day` FROM sku_day_part)
GROUP BY `day`, sku, store_id, channel;

CREATE TEMPORARY VIEW member_day AS
SELECT
  `day`, member_id, store_id, channel,
  SUM(sales) AS sales, SUM(refunds) AS refunds, COUNT(DISTINCT paid_order) AS orders
FROM (SELECT *, CAST(TIMESTAMPADD(DAY, day_number, DATE '1970-01-01') AS STRING) AS `day` FROM member_fact)
GROUP BY `day`, member_id, store_id, channel;

-- A channel's beat is its slowest partition's, less a margin for the sums that are still on their way out.
-- Until every partition has beaten, and during a snapshot, it is a time before all the open days.
CREATE TEMPORARY VIEW lane_beat AS
SELECT
  BTRIM(`after`.channel, $padding) AS channel, CAST(`after`.lane AS INT) AS lane,
  IF(op = 'r', 0, CAST(`after`.beat_at AS BIGINT) - 2000) AS beat_at,
  COALESCE(CAST(`after`.complete_through AS BIGINT), -1) AS complete_through
FROM order_event
WHERE `source`.`table` IN ('order_heartbeat', $heartbeat_table) AND op <> 'd';

CREATE TEMPORARY VIEW heartbeat AS
SELECT
  channel,
  GREATEST(COALESCE(LEAST(
$lane_beats
  ), 0), $before_open_days) AS beat_at,
  NULLIF(LEAST(
$lane_marks
  ), -1) AS complete_through
FROM lane_beat
GROUP BY channel;

-- Copied as they are, for the result database. A deleted row keeps its name there, but has no stock.
CREATE TEMPORARY VIEW stock AS
SELECT
  COALESCE(`after`.sku, `before`.sku) AS sku, COALESCE(`after`.warehouse, `before`.warehouse) AS warehouse,
  COALESCE(`after`.on_hand, 0) AS on_hand, COALESCE(`after`.counted_at, `before`.counted_at) AS counted_at
FROM reference_event
WHERE `source`.`table` = 'stock';
