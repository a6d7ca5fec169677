"""Whether a route's sums are right. A heartbeat shows only that it is alive."""
