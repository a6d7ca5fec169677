"""Runs `salesdeck` with clocks that a test can move: `python laptop.py CLOCK_FILE ARGUMENTS…`.

The file holds how far the wall clock is off, and how long the monotonic clock has stood still.
"""

import mmap
import struct
import sys
import time
from pathlib import Path

LAYOUT = struct.Struct("dd")


def command_with_clock(path, error):
    path.write_bytes(LAYOUT.pack(error, 0))
    return [sys.executable, "-P", __file__, str(path)]


if __name__ == "__main__":
    with Path(sys.argv.pop(1)).open("rb") as file:
        shared = mmap.mmap(file.fileno(), LAYOUT.size, access=mmap.ACCESS_READ)
    wall, monotonic = time.time, time.monotonic
    time.time = lambda: wall() + LAYOUT.unpack(shared)[0]
    time.monotonic = lambda: monotonic() - LAYOUT.unpack(shared)[1]

    from app.cli.main import main

    main()
