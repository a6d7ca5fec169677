"""Prints each measure beside its target: `./dev bench [--check] [--PART]…`.

With --check, a miss is named last and the exit status is 1.
"""

import argparse
import sys
from importlib import import_module

PARTS = ("peers", "live", "parity", "details", "demo", "files", "sizes", "orders", "bundle")


def main():
    parser = argparse.ArgumentParser("./dev bench", description="With no part named, it runs them all.")
    for flag in ("check", *PARTS):
        parser.add_argument(f"--{flag}", action="store_true")
    given, misses = vars(parser.parse_args()), []
    for part in [each for each in PARTS if given[each]] or PARTS:
        for name, figure, sign, target, remark in import_module(f"benchmarks.speed.{part}").rows():
            is_met = not sign or (figure >= target if sign == "≥" else figure <= target)
            misses += [name] * (not is_met)
            goal = f"{sign} {target:g}" if sign else ""
            print(f"{name:<50}{figure:>8.2f}  {goal:<8}{'' if is_met else 'MISS':<6}{remark}", flush=True)
    if misses:
        print(f"Missed: {'; '.join(misses)}.")
    sys.exit(bool(misses) and given["check"])


if __name__ == "__main__":
    main()
