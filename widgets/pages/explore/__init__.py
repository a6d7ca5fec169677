"""Any measures by any dimensions."""
