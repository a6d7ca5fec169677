-- Settings

SET 'pipeline.name' = 'salesdeck $job';
SET 'parallelism.default' = '$parallelism';
SET 'table.local-time-zone' = '$time_zone';
SET 'execution.checkpointing.interval' = '10 s';
SET 'execution.checkpointing.externalized-checkpoint-retention' = 'RETAIN_ON_CANCELLATION';
SET 'restart-strategy.type' = 'exponential-delay';
SET 'restart-strategy.exponential-delay.max-backoff' = '10 s';
-- Longer than any day stays open, so that no sum is ever begun again from nothing.
SET 'table.exec.state.ttl' = '$state_days d';
-- An update's retraction and its new value then leave an aggregate as one change.
SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.allow-latency' = '250 ms';
SET 'table.exec.mini-batch.size' = '20000';
SET 'execution.buffer-timeout.interval' = '20 ms';
-- Under load, this keeps what is in flight behind a heartbeat to about a second.
SET 'taskmanager.network.memory.buffer-debloat.enabled' = 'true';
SET 'table.exec.sink.upsert-materialize' = 'NONE';
SET 'table.exec.sink.keyed-shuffle' = 'FORCE';

-- Sources: Debezium's events, as they are. Dates in them are days.

CREATE TEMPORARY TABLE order_event (
  `before` $order_row,
  `after` $order_row,
  `source` ROW<name STRING, `table` STRING, ts_ms BIGINT>,
  op STRING,
  event_offset BIGINT METADATA FROM 'offset' VIRTUAL
) WITH (
  'connector' = 'kafka',
  'topic' = $orders_topic,
  'scan.startup.mode' = 'earliest-offset',
  'format' = 'json',
$kafka
);

CREATE TEMPORARY TABLE reference_event (
  `before` $reference_row,
  `after` $reference_row,
  `source` ROW<`table` STRING>,
  op STRING
) WITH (
  'connector' = 'kafka',
  'topic' = $reference_topic,
  'scan.startup.mode' = 'earliest-offset',
  'format' = 'json',
$kafka
);
