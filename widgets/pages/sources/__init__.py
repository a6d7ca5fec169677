"""The Sources page, and the dialog that switches every screen."""
