"""The demo's Products, Stock and Members pages, each from a launch of its own, beside its first total."""

import subprocess
import sys
import time

# The real command, with a tap on the window.
_TAPPED = """
import sys
from app.host import display

def start_qt(start=display.start_qt, page=sys.argv[1]):
    application = start()
    from widgets.shell.window import BoardWindow
    present = BoardWindow._present

    def tapped(window):
        present(window)
        if window.snapshot.figures and window.open_name != page:
            print("total", flush=True)
            window.open_page(page)
        elif (answer := window.snapshot.details.get(page)) and answer.result and not answer.is_reading:
            print("page", flush=True)
            window.close()

    BoardWindow._present = tapped
    return application

display.start_qt, sys.argv = start_qt, ["salesdeck", "demo", "--page", "overview"]
from app.cli.main import main
main()
"""


def rows():
    for page in ("products", "stock", "members"):
        began = time.monotonic()
        with subprocess.Popen(
            [sys.executable, "-c", _TAPPED, page], stdout=subprocess.PIPE, text=True
        ) as demo:
            assert demo.stdout.readline() == "total\n"
            total = time.monotonic() - began
            assert demo.stdout.readline() == "page\n"
            whole = time.monotonic() - began - total
        yield (
            f"The demo's {page}, against its first total",
            whole / total,
            "≤",
            3,
            f"{whole:.1f} and {total:.1f} s",
        )
