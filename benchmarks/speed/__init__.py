"""The speed targets, measured beside the peers: `./dev bench`."""
