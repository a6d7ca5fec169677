"""Every page's figures as typed tables."""
