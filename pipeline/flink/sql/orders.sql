-- The orders schema that the pipeline reads. Run it in each order system's database.
-- Times are wall-clock times in its time_zone, by default the business's.
-- The server needs a row binlog and its event scheduler on.

-- A line is written when it is ordered. Payment sets paid_at, and an order's lines may be paid apart.
-- Cancelling sets cancelled_at and changes no figure: money that goes back is a refund.
CREATE TABLE sale_line (
  id BIGINT AUTO_INCREMENT PRIMARY KEY,
  order_id VARCHAR(128) NOT NULL,
  store_id VARCHAR(128) NOT NULL,
  channel VARCHAR(128) NOT NULL,
  member_id VARCHAR(128),
  sku VARCHAR(128) NOT NULL,
  quantity DECIMAL(20,4) NOT NULL,
  amount DECIMAL(20,4) NOT NULL,  -- paid, after the discount
  discount DECIMAL(20,4) NOT NULL DEFAULT 0,
${own_columns}  paid_at DATETIME,
  cancelled_at DATETIME,
  updated_at TIMESTAMP(3) NOT NULL DEFAULT NOW(3) ON UPDATE NOW(3),
  INDEX (order_id), INDEX (paid_at), INDEX (updated_at)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

-- It repeats its line's keys, because the sale may be months older than anything that the job remembers.
CREATE TABLE refund (
  id BIGINT AUTO_INCREMENT PRIMARY KEY,
  order_id VARCHAR(128) NOT NULL,
  store_id VARCHAR(128) NOT NULL,
  channel VARCHAR(128) NOT NULL,
  member_id VARCHAR(128),
  sku VARCHAR(128) NOT NULL,
  amount DECIMAL(20,4) NOT NULL CHECK (amount >= 0),
${own_columns}  refunded_at DATETIME,  -- NULL until the money has gone back
  updated_at TIMESTAMP(3) NOT NULL DEFAULT NOW(3) ON UPDATE NOW(3),
  INDEX (refunded_at), INDEX (updated_at)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE channel (
  id VARCHAR(128) PRIMARY KEY, name VARCHAR(255), channel_group VARCHAR(16), delay_seconds INT
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE store (
  id VARCHAR(128) PRIMARY KEY, name VARCHAR(255), region VARCHAR(128), city VARCHAR(255)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE member (
  id VARCHAR(128) PRIMARY KEY, joined_on DATE, tier VARCHAR(128), channel VARCHAR(128)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE product (
  sku VARCHAR(128) PRIMARY KEY, name VARCHAR(255), brand VARCHAR(128), category VARCHAR(128), launched_on DATE,
  unit_cost DECIMAL(20,4)  -- for the sales that have no cost of their own
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE warehouse (
  id VARCHAR(128) PRIMARY KEY, name VARCHAR(255), kind VARCHAR(16), region VARCHAR(128)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE stock (
  sku VARCHAR(128), warehouse VARCHAR(128), on_hand DECIMAL(20,4) NOT NULL,
  counted_at BIGINT,  -- epoch milliseconds
  PRIMARY KEY (sku, warehouse)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

-- A channel has a row for each partition of the orders topic, so that its beat has travelled behind all of
-- its orders. Add a channel with CALL add_heartbeat('store'). A forwarder that writes its own beat_at and
-- complete_through, in epoch milliseconds, clears is_timed.
CREATE TABLE order_heartbeat (
  channel VARCHAR(128), lane INT, beat_at BIGINT NOT NULL DEFAULT 0, complete_through BIGINT,
  is_timed BOOLEAN NOT NULL DEFAULT TRUE,
  PRIMARY KEY (channel, lane)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE PROCEDURE add_heartbeat (name VARCHAR(128) CHARSET utf8mb4)
  INSERT IGNORE INTO order_heartbeat (channel, lane) VALUES $lane_rows;

-- By UTC, since the server's own wall clock repeats an hour when clocks go back. An event keeps the
-- zone that it was made in, and would not run in that hour.
SET time_zone = '+00:00';
CREATE EVENT beat ON SCHEDULE EVERY 1 SECOND
  DO UPDATE order_heartbeat
     SET beat_at = TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000 WHERE is_timed;

-- What the standby job and backfill scan.
CREATE VIEW order_line AS
SELECT l.paid_at, l.store_id, l.channel, l.order_id, l.amount, l.quantity, l.discount, l.sku, p.brand,
       l.member_id, m.joined_on AS member_joined, l.updated_at$own_of_line
FROM sale_line l LEFT JOIN product p ON p.sku = l.sku LEFT JOIN member m ON m.id = l.member_id
UNION ALL
SELECT r.refunded_at, r.store_id, r.channel, r.order_id, -r.amount, 0, 0, r.sku, p.brand,
       r.member_id, NULL, r.updated_at$own_of_refund
FROM refund r LEFT JOIN product p ON p.sku = r.sku;
