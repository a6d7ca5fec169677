"""The bundle's two programs start here."""

import multiprocessing

if __name__ == "__main__":
    from app.runtime.guard import open_streams

    open_streams()
    multiprocessing.freeze_support()
    from app.cli.main import main

    main()
