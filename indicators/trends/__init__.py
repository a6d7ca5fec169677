"""What many days say: where a period is heading, why it changed, and which stores stay weak."""
