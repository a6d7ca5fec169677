"""What one person keeps between runs: filters, a watch list, snoozes and notes."""
