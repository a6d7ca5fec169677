"""Real Kafka and MariaDB servers on loopback, with private data folders."""
