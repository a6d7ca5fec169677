"""The standby job: scans the orders while the primary is down, and hands back when it is right."""
