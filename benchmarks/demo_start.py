"""How soon after launch the demo's total is on screen, and first moves."""

import statistics
import subprocess
import sys
import time

RUNS = 5

# The real command, with a tap on the headline's painter.
_TAPPED = """
import sys
from app.cli import main as cli
from app.runtime import display
from app.cli import windows

def start_qt():
    application = display.start_qt()
    from widgets.pages.overview.total import TotalPanel
    draw = TotalPanel.draw
    TotalPanel.draw = lambda *arguments: (draw(*arguments), print(arguments[-1].amount, flush=True))
    return application

windows.start_qt, sys.argv = start_qt, ["salesdeck", "demo"]
cli.main()
"""


def launch():
    began, seen = time.monotonic(), {}
    with subprocess.Popen([sys.executable, "-c", _TAPPED], stdout=subprocess.PIPE, text=True) as demo:
        for amount in demo.stdout:
            seen.setdefault(amount, time.monotonic() - began)
            if len(seen) == 2:
                demo.terminate()
    return list(seen.values())[:2]


if __name__ == "__main__":
    shown, moved = map(statistics.median, zip(*(launch() for _ in range(RUNS)), strict=True))
    print(f"Median of {RUNS} launches: first total after {shown:.1f} s, moving after {moved:.1f} s.")
