"""Reads indicators from Kafka and SQL, judges each route, and chooses what is shown. No Qt."""
