"""A site on fresh servers, for one benchmark run."""

import logging
import os
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from zoneinfo import ZoneInfo

from pipeline.lab.servers.kafka import KafkaServer
from pipeline.lab.servers.mariadb import MariaDbServer
from tests.support.site import Site

EVENING_HOUR = 20


@contextmanager
def evening_site():
    """It is evening there, so that today is nearly full, and failover has its default times."""
    logging.disable()
    with TemporaryDirectory() as scratch, patch.dict(os.environ):
        folder = Path(scratch)
        with KafkaServer(folder / "kafka") as kafka, MariaDbServer(folder / "db") as mariadb:
            os.environ["SALESDECK_DATABASE__PASSWORD"] = mariadb.password.reveal()
            os.environ["XDG_STATE_HOME"] = str(folder / "state")
            site = Site(folder, kafka, mariadb)
            site.zone = ZoneInfo(f"Etc/GMT{(datetime.now(UTC).hour - EVENING_HOUR + 12) % 24 - 12:+}")
            site.sections["business"]["time_zone"] = site.zone.key
            del site.sections["failover"]
            site.create_schema()
            try:
                yield site
            finally:
                site.close()
