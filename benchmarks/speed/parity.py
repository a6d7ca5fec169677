"""The wall's rates and pauses beside the release's, on the same servers and messages."""

import sys
import time
from unittest.mock import patch

import numpy as np

from benchmarks.servers import evening_site
from benchmarks.speed import release
from benchmarks.speed.board import Wall
from benchmarks.speed.live import Sales, fill, under_load

LOADING_SECONDS = 45


def rows():
    found = []
    with evening_site() as site, release.checked_out() as folder:
        sales, config = Sales(site, fill(site)), site.config({"cache": {"enabled": False}})
        for path in ([folder, *sys.path], sys.path):
            # A spawned process imports from its parent's path, and each version has its own `board`.
            with patch.object(sys, "path", path), Wall(config) as wall:
                wall.painted(sales.total)
                time.sleep(LOADING_SECONDS)
                found.append(under_load(site, wall, sales))
    measures = {
        "Kafka to window, a second": ("≥", lambda own: own["our rate"]),
        "Message to pixel, p99, ms": ("≤", lambda own: own["to pixel"]),
        "Pauses at 10,000 a second, p99, ms": ("≤", lambda own: np.percentile(own["selling"], 99)),
        "Pauses flat out, p99, ms": ("≤", lambda own: np.percentile(own["flat out"], 99)),
        "The longest pause, ms": ("≤", lambda own: max(own["selling"] + own["flat out"])),
    }
    for name, (sign, measure) in measures.items():
        theirs, ours = map(measure, found)
        yield name, ours / theirs, sign, 1, f"{ours:,.0f} and the release's {theirs:,.0f}"
