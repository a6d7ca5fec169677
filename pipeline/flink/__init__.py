"""The stream job: an orders schema, its Debezium connector, and Flink SQL."""
