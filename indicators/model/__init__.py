"""What things mean: the contract, money, the calendar and dimensions."""
