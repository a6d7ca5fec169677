"""From a day and its history to the figures on a page."""
