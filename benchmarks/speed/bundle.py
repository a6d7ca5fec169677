"""The size of the Linux bundle."""

import subprocess

from benchmarks.speed.release import ROOT


def rows():
    subprocess.run([ROOT / "dev", "package"], stdout=subprocess.DEVNULL, check=True)
    size = subprocess.check_output(["du", "-sm", ROOT / "dist" / "salesdeck"]).split()[0]
    yield "The Linux bundle, MB", int(size), "≤", 350, ""
