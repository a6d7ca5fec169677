"""What all screens share through the database: the switch, lists, plans, notes and their own standing."""
