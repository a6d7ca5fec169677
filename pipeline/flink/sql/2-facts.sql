-- Facts: the latest state of each line and refund of an open day. Days are numbered from 1970.

$line_events
CREATE TEMPORARY VIEW dated_event AS
SELECT
  *,
  (time_before - $cutoff_millis) / 86400000 AS day_before,
  (time_after - $cutoff_millis) / 86400000 AS day_after,
  TIMESTAMPDIFF(DAY, $first_midnight, CAST(TO_TIMESTAMP_LTZ(ts_ms, 3) AS TIMESTAMP(3))) AS commit_day,
  TIMESTAMPDIFF(DAY, $first_midnight, LOCALTIMESTAMP) AS today
FROM line_event;

-- A day is closed to a change committed more than $open_days days after it; to any change once the job is a
-- further day behind, since its state will soon expire; and if it is before $first_day, since the topic may
-- hold only a part of it.
CREATE TEMPORARY VIEW bounded_event AS
SELECT
  *,
  GREATEST(IF(is_snapshot, 0, commit_day - $open_days), today - $open_days - 1, $first_day_number) AS first_open_day
FROM dated_event;

-- A row that is deleted, or leaves the open days, stays as a zero, so that its old sums are overwritten.
CREATE TEMPORARY VIEW open_event AS
SELECT *, IF(is_counted, time_after, time_before) / 1000 AS paid_second
FROM (
  SELECT
    *,
    (day_after BETWEEN first_open_day AND commit_day + 1) IS TRUE AS is_counted,
    (day_before BETWEEN first_open_day AND commit_day + 1) IS TRUE AS was_counted
  FROM bounded_event
)
WHERE is_counted OR was_counted;

-- Padding is no part of an id.
CREATE TEMPORARY VIEW cleaned_line AS
SELECT
  order_system, kind, id,
  COALESCE(NULLIF(BTRIM(store_id, $padding), ''), '(blank)') AS store_id,
  COALESCE(NULLIF(BTRIM(channel, $padding), ''), '(blank)') AS channel,
  COALESCE(NULLIF(BTRIM(sku, $padding), ''), '(blank)') AS sku,
  NULLIF(BTRIM(member_id, $padding), '') AS member_id,
  CONCAT_WS('/', order_system, BTRIM(order_id, $padding)) AS order_id,
  CAST(IF(is_counted, IF(kind = 'refund', -amount, amount), 0) AS DECIMAL(20, 4)) AS amount,
  quantity, discount,$own_cleaned
  paid_second, line_offset, header_offset
FROM open_event;

-- Keeping the last event of each row makes one that is delivered twice harmless.
CREATE TEMPORARY VIEW latest_line AS
SELECT order_system, kind, id, store_id, channel, sku, member_id, order_id, amount, quantity, discount, paid_second$own
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY order_system, kind, id ORDER BY $newest_first) AS newness
  FROM cleaned_line
)
WHERE newness = 1;

CREATE TEMPORARY VIEW fact AS
SELECT
  order_system, kind, id, store_id, channel, sku, member_id,
  CAST((paid_second - $cutoff_millis / 1000) / 86400 AS INT) AS day_number,
  CAST(paid_second / 3600 AS INT) AS hour_number,
  CAST(paid_second / 60 AS INT) AS minute_number,
  $line_sums
FROM latest_line;

-- An order counts once a day, at its first sale, however many times it is paid.
CREATE TEMPORARY VIEW first_sale AS
SELECT day_number, store_id, channel, paid_order, MIN(minute_number) AS minute_number
FROM fact
WHERE paid_order IS NOT NULL
GROUP BY day_number, store_id, channel, paid_order;
