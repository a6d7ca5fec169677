"""What feeds the board: result schema, scan job, order files, simulator and local servers. No Qt."""
