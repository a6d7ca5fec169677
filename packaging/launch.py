"""The bundle's two programs start here."""

import multiprocessing
import os
import sys

if __name__ == "__main__":
    # A windowed program has no streams on Windows.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
    multiprocessing.freeze_support()
    from app.cli.main import main

    main()
