"""A long seeded run of faults: `./dev bench fault_soak [FAULTS] [SEED]`.

Exit status 1 if any was not survived.
"""

import logging
import os
import random
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.faults import FAULTS
from tests.support.rig import Rig
from tests.support.servers import Certificates, make_database, make_kafka
from tests.support.site import STALE_AFTER, Site

# Most of a fault is waiting, so several installations are broken at once.
INSTALLATIONS = 3


def soak(names):
    """One board runs through them all, unless a failure forces a new one."""
    logging.disable()
    waiting, failures, oldest, samples, slowest = list(names), [], 0, 0, 0
    with TemporaryDirectory() as scratch:
        folder, certificates = Path(scratch), Certificates(Path(scratch))
        with (
            make_kafka(folder / "kafka", certificates) as kafka,
            make_database(folder / "db", certificates) as database,
        ):
            os.environ.update(SALESDECK_DATABASE__PASSWORD=database.password.reveal(), XDG_STATE_HOME=scratch)
            while waiting:
                site, name = Site(folder, kafka, database), "the start"
                try:
                    with Rig(site) as rig:
                        while waiting:
                            FAULTS[name := waiting.pop(0)](rig)
                            mended = time.monotonic()
                            rig.settle()
                            slowest = max(slowest, time.monotonic() - mended)
                            rig.assert_trustworthy()
                        oldest = max(oldest, rig.oldest_live_sample())
                        samples = samples + len(rig.board.lines)
                except Exception:
                    failures.append(name)
                    print(f"Failed in {name}:\n{traceback.format_exc()}", flush=True)
                site.close()
                database.start()
    return failures, oldest, samples, slowest


def main(count=216, seed=1):
    names = [*FAULTS] * -(-count // len(FAULTS))
    random.Random(seed).shuffle(names)
    began = time.monotonic()
    with ProcessPoolExecutor(INSTALLATIONS) as pool:
        failures, oldest, samples, slowest = zip(
            *pool.map(soak, (names[each:count:INSTALLATIONS] for each in range(INSTALLATIONS))), strict=True
        )
    failed = [name for each in failures for name in each]
    print(
        f"{count} faults of {len(FAULTS)} kinds, seed {seed}, "
        f"in {(time.monotonic() - began) / 60:.0f} min: {len(failed)} failed {failed}."
    )
    print(f"Slowest return to the stream with the exact total, once mended: {max(slowest):.1f} s.")
    print(
        f"Of {sum(samples):,} samples, the oldest called live was {max(oldest):.2f} s past "
        f"its beat; stale_after is {STALE_AFTER}."
    )
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
