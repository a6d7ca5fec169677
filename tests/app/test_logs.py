import os
import subprocess
import sys

import pytest

_FLOOD = """
import logging
from app.host.logs import start_logging
start_logging("board")
for _ in range(8000):
    logging.getLogger("datasource").info("%s", "forged\\nline" + "x" * 1000)
"""


@pytest.mark.skipif(
    sys.platform != "linux", reason="Only there can the log folder be moved by the environment."
)
def test_logs_rotate_and_a_record_cannot_forge_a_line(tmp_path):
    subprocess.run(
        [sys.executable, "-c", _FLOOD], env=os.environ | {"XDG_STATE_HOME": str(tmp_path)}, check=True
    )
    logs = list((tmp_path / "salesdeck" / "log").iterdir())
    assert len(logs) == 5
    assert max(each.stat().st_size for each in logs) <= 1 << 20
    assert all("INFO forged line" in line for line in logs[0].read_text().splitlines())
