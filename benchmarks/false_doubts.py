"""Runs the real chain at a steady rate under default settings, and counts its boards' doubts."""

import sys
import tempfile
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path

import tomlkit

from app.stack.stack import Stack
from benchmarks.speed.orders import SECONDS, sell, start_chain
from tests.support.pos import zone_at_noon
from tests.support.processes import Follower

RATE, MINUTES = 500, 10


def state_of(line):
    doubts = [f"{each['reason']} {each['amount']} {each['against']}" for each in line["doubts"]]
    return " ".join([line["route"], line["state"], *["checked"] * bool(line["checked"]), *doubts])


def main():
    zone, commits = zone_at_noon(), []
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        stack = running.enter_context(Stack(folder, {"business": {"time_zone": zone.key}}))
        pos = start_chain(stack, zone)
        stack.standby.start()
        tables_alone, settings = folder / "tables.toml", tomlkit.parse(stack.config.read_text())
        del settings["kafka"]
        tables_alone.write_text(tomlkit.dumps(settings))
        boards = {each.stem: running.enter_context(Follower(each)) for each in (stack.config, tables_alone)}
        for board in boards.values():
            board.until()
            board.lines.clear()
        # Flink keeps every line in its state, and two to an order would fill its heap.
        rates = [sell(pos, RATE, commits, lines=1) for _each in range(MINUTES * 60 // SECONDS)]
        print(f"{len(rates) * SECONDS} s at {sum(rates) / len(rates):.0f} orders a second.")
        doubted = 0
        for name, board in boards.items():
            board.until(total=commits[-1][1], timeout=300)
            doubted += sum(bool(each["doubts"] or each["stale_parts"]) for each in board.lines)
            spells = [f"{len(list(lines))} × {state}" for state, lines in groupby(board.lines, state_of)]
            print(f"{name}: {', '.join(spells)}")
        has_scanned = "Starting" in stack.standby.said
        print(f"{doubted} samples had a doubt. The standby {'scanned' if has_scanned else 'stayed cold'}.")
    sys.exit(bool(doubted or has_scanned))


if __name__ == "__main__":
    main()
