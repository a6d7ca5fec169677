CREATE TABLE store_hour (
	hour DATETIME NOT NULL, 
	store_id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	channel VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	sales DECIMAL(20, 4) NOT NULL, 
	refunds DECIMAL(20, 4), 
	orders BIGINT, 
	units DECIMAL(20, 4), 
	discount DECIMAL(20, 4), 
	member_sales DECIMAL(20, 4), 
	new_member_sales DECIMAL(20, 4), 
	last_order_at BIGINT, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (hour, store_id, channel)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_store_hour_updated_at ON store_hour (updated_at);

CREATE TABLE store_hour_standby (
	hour DATETIME NOT NULL, 
	store_id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	channel VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	sales DECIMAL(20, 4) NOT NULL, 
	refunds DECIMAL(20, 4), 
	orders BIGINT, 
	units DECIMAL(20, 4), 
	discount DECIMAL(20, 4), 
	member_sales DECIMAL(20, 4), 
	new_member_sales DECIMAL(20, 4), 
	last_order_at BIGINT, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (hour, store_id, channel)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_store_hour_standby_updated_at ON store_hour_standby (updated_at);

CREATE TABLE channel_minute (
	minute DATETIME NOT NULL, 
	channel VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	sales DECIMAL(20, 4) NOT NULL, 
	refunds DECIMAL(20, 4), 
	orders BIGINT, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (minute, channel)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_channel_minute_updated_at ON channel_minute (updated_at);

CREATE TABLE channel_minute_standby (
	minute DATETIME NOT NULL, 
	channel VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	sales DECIMAL(20, 4) NOT NULL, 
	refunds DECIMAL(20, 4), 
	orders BIGINT, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (minute, channel)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_channel_minute_standby_updated_at ON channel_minute_standby (updated_at);

CREATE TABLE brand_day (
	day DATE NOT NULL, 
	store_id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	channel VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	brand VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	sales DECIMAL(20, 4) NOT NULL, 
	refunds DECIMAL(20, 4), 
	units DECIMAL(20, 4), 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (day, store_id, channel, brand)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_brand_day_updated_at ON brand_day (updated_at);

CREATE TABLE brand_day_standby (
	day DATE NOT NULL, 
	store_id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	channel VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	brand VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	sales DECIMAL(20, 4) NOT NULL, 
	refunds DECIMAL(20, 4), 
	units DECIMAL(20, 4), 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (day, store_id, channel, brand)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_brand_day_standby_updated_at ON brand_day_standby (updated_at);

CREATE TABLE heartbeat (
	channel VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	beat_at BIGINT NOT NULL, 
	complete_through BIGINT, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (channel)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_heartbeat_updated_at ON heartbeat (updated_at);

CREATE TABLE heartbeat_standby (
	channel VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	beat_at BIGINT NOT NULL, 
	complete_through BIGINT, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (channel)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_heartbeat_standby_updated_at ON heartbeat_standby (updated_at);

CREATE TABLE sku_day (
	day DATE NOT NULL, 
	sku VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	store_id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	channel VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	sales DECIMAL(20, 4) NOT NULL, 
	refunds DECIMAL(20, 4), 
	units DECIMAL(20, 4), 
	discount DECIMAL(20, 4), 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (day, sku, store_id, channel)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_sku_day_updated_at ON sku_day (updated_at);

CREATE TABLE sku_day_standby (
	day DATE NOT NULL, 
	sku VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	store_id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	channel VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	sales DECIMAL(20, 4) NOT NULL, 
	refunds DECIMAL(20, 4), 
	units DECIMAL(20, 4), 
	discount DECIMAL(20, 4), 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (day, sku, store_id, channel)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_sku_day_standby_updated_at ON sku_day_standby (updated_at);

CREATE TABLE member_day (
	day DATE NOT NULL, 
	member_id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	store_id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	channel VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	sales DECIMAL(20, 4) NOT NULL, 
	refunds DECIMAL(20, 4), 
	orders BIGINT, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (day, member_id, store_id, channel)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_member_day_member ON member_day (member_id, day, sales, refunds, orders);

CREATE INDEX ix_member_day_updated_at ON member_day (updated_at);

CREATE TABLE member_day_standby (
	day DATE NOT NULL, 
	member_id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	store_id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	channel VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	sales DECIMAL(20, 4) NOT NULL, 
	refunds DECIMAL(20, 4), 
	orders BIGINT, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (day, member_id, store_id, channel)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_member_day_standby_updated_at ON member_day_standby (updated_at);

CREATE TABLE stock (
	sku VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	warehouse VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	on_hand DECIMAL(20, 4) NOT NULL, 
	counted_at BIGINT, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (sku, warehouse)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_stock_updated_at ON stock (updated_at);

CREATE TABLE stock_standby (
	sku VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	warehouse VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	on_hand DECIMAL(20, 4) NOT NULL, 
	counted_at BIGINT, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (sku, warehouse)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_stock_standby_updated_at ON stock_standby (updated_at);

CREATE TABLE store (
	id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	name VARCHAR(255), 
	region VARCHAR(128) COLLATE utf8mb4_bin, 
	city VARCHAR(255), 
	latitude DOUBLE, 
	longitude DOUBLE, 
	opens_at TIME, 
	closes_at TIME, 
	opened_on DATE, 
	closed_on DATE, 
	manager VARCHAR(255), 
	phone VARCHAR(64), 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (id)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_store_region ON store (region);

CREATE INDEX ix_store_updated_at ON store (updated_at);

CREATE TABLE channel (
	id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	name VARCHAR(255), 
	channel_group VARCHAR(16), 
	delay_seconds INTEGER, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (id)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_channel_updated_at ON channel (updated_at);

CREATE TABLE target (
	period VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	scope VARCHAR(16) NOT NULL, 
	scope_id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	amount DECIMAL(20, 4), 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (period, scope, scope_id)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_target_updated_at ON target (updated_at);

CREATE TABLE store_note (
	day DATE NOT NULL, 
	id VARCHAR(32) NOT NULL, 
	store_id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	flag VARCHAR(16) NOT NULL, 
	is_handled BOOL NOT NULL, 
	note VARCHAR(500) NOT NULL, 
	noted_by VARCHAR(255) NOT NULL, 
	noted_at BIGINT NOT NULL, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (day, id)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_store_note_updated_at ON store_note (updated_at);

CREATE TABLE product (
	sku VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	name VARCHAR(255), 
	brand VARCHAR(128) COLLATE utf8mb4_bin, 
	category VARCHAR(128) COLLATE utf8mb4_bin, 
	launched_on DATE, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (sku)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_product_updated_at ON product (updated_at);

CREATE TABLE `member` (
	id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	joined_on DATE, 
	tier VARCHAR(128) COLLATE utf8mb4_bin, 
	channel VARCHAR(128) COLLATE utf8mb4_bin, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (id)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_member_updated_at ON `member` (updated_at);

CREATE TABLE warehouse (
	id VARCHAR(128) COLLATE utf8mb4_bin NOT NULL, 
	name VARCHAR(255), 
	kind VARCHAR(16), 
	region VARCHAR(128) COLLATE utf8mb4_bin, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (id)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_warehouse_updated_at ON warehouse (updated_at);

CREATE TABLE member_export (
	id VARCHAR(32) NOT NULL, 
	exported_by VARCHAR(255), 
	exported_at BIGINT, 
	segment VARCHAR(1000), 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (id)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_member_export_updated_at ON member_export (updated_at);

CREATE TABLE link_switch (
	id INTEGER NOT NULL, 
	is_master BOOL NOT NULL, 
	pinned BOOL, 
	changed_by VARCHAR(255), 
	reason VARCHAR(1000), 
	changed_at BIGINT, 
	version INTEGER, 
	warm_until BIGINT, 
	is_disputed BOOL, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (id)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_link_switch_updated_at ON link_switch (updated_at);

CREATE TABLE link_switch_log (
	version INTEGER NOT NULL, 
	is_master BOOL, 
	pinned BOOL, 
	changed_by VARCHAR(255), 
	reason VARCHAR(1000), 
	changed_at BIGINT, 
	was_master BOOL, 
	was_pinned BOOL, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (version)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_link_switch_log_updated_at ON link_switch_log (updated_at);

CREATE TABLE standby_job (
	id INTEGER NOT NULL, 
	state VARCHAR(16), 
	detail VARCHAR(1000), 
	host VARCHAR(255), 
	seen_at BIGINT, 
	is_faulty BOOL, 
	details_from DATE, 
	details_at BIGINT, 
	updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), 
	PRIMARY KEY (id)
)CHARSET=utf8mb4 COMMENT='Made by salesdeck schema';

CREATE INDEX ix_standby_job_updated_at ON standby_job (updated_at);

INSERT INTO link_switch (id, is_master, pinned, version) VALUES (1, true, false, 0);

CREATE OR REPLACE SQL SECURITY INVOKER VIEW store_hour_current AS
SELECT store_hour.hour, store_hour.store_id, store_hour.channel, store_hour.sales, store_hour.refunds, store_hour.orders, store_hour.units, store_hour.discount, store_hour.member_sales, store_hour.new_member_sales, store_hour.last_order_at, store_hour.updated_at 
FROM store_hour 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 1 UNION ALL SELECT store_hour_standby.hour, store_hour_standby.store_id, store_hour_standby.channel, store_hour_standby.sales, store_hour_standby.refunds, store_hour_standby.orders, store_hour_standby.units, store_hour_standby.discount, store_hour_standby.member_sales, store_hour_standby.new_member_sales, store_hour_standby.last_order_at, store_hour_standby.updated_at 
FROM store_hour_standby 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 0;

CREATE OR REPLACE SQL SECURITY INVOKER VIEW channel_minute_current AS
SELECT channel_minute.minute, channel_minute.channel, channel_minute.sales, channel_minute.refunds, channel_minute.orders, channel_minute.updated_at 
FROM channel_minute 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 1 UNION ALL SELECT channel_minute_standby.minute, channel_minute_standby.channel, channel_minute_standby.sales, channel_minute_standby.refunds, channel_minute_standby.orders, channel_minute_standby.updated_at 
FROM channel_minute_standby 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 0;

CREATE OR REPLACE SQL SECURITY INVOKER VIEW brand_day_current AS
SELECT brand_day.day, brand_day.store_id, brand_day.channel, brand_day.brand, brand_day.sales, brand_day.refunds, brand_day.units, brand_day.updated_at 
FROM brand_day 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 1 UNION ALL SELECT brand_day_standby.day, brand_day_standby.store_id, brand_day_standby.channel, brand_day_standby.brand, brand_day_standby.sales, brand_day_standby.refunds, brand_day_standby.units, brand_day_standby.updated_at 
FROM brand_day_standby 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 0;

CREATE OR REPLACE SQL SECURITY INVOKER VIEW heartbeat_current AS
SELECT heartbeat.channel, heartbeat.beat_at, heartbeat.complete_through, heartbeat.updated_at 
FROM heartbeat 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 1 UNION ALL SELECT heartbeat_standby.channel, heartbeat_standby.beat_at, heartbeat_standby.complete_through, heartbeat_standby.updated_at 
FROM heartbeat_standby 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 0;

CREATE OR REPLACE SQL SECURITY INVOKER VIEW sku_day_current AS
SELECT sku_day.day, sku_day.sku, sku_day.store_id, sku_day.channel, sku_day.sales, sku_day.refunds, sku_day.units, sku_day.discount, sku_day.updated_at 
FROM sku_day 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 1 UNION ALL SELECT sku_day_standby.day, sku_day_standby.sku, sku_day_standby.store_id, sku_day_standby.channel, sku_day_standby.sales, sku_day_standby.refunds, sku_day_standby.units, sku_day_standby.discount, sku_day_standby.updated_at 
FROM sku_day_standby 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 0;

CREATE OR REPLACE SQL SECURITY INVOKER VIEW member_day_current AS
SELECT member_day.day, member_day.member_id, member_day.store_id, member_day.channel, member_day.sales, member_day.refunds, member_day.orders, member_day.updated_at 
FROM member_day 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 1 UNION ALL SELECT member_day_standby.day, member_day_standby.member_id, member_day_standby.store_id, member_day_standby.channel, member_day_standby.sales, member_day_standby.refunds, member_day_standby.orders, member_day_standby.updated_at 
FROM member_day_standby 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 0;

CREATE OR REPLACE SQL SECURITY INVOKER VIEW stock_current AS
SELECT stock.sku, stock.warehouse, stock.on_hand, stock.counted_at, stock.updated_at 
FROM stock 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 1 UNION ALL SELECT stock_standby.sku, stock_standby.warehouse, stock_standby.on_hand, stock_standby.counted_at, stock_standby.updated_at 
FROM stock_standby 
WHERE (SELECT link_switch.is_master 
FROM link_switch 
 LIMIT 1) = 0;

