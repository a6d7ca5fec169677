"""Prints each measure beside its target. With --check, a miss is named last and the exit status is 1."""

import sys

import numpy as np

from benchmarks.speed import live
from benchmarks.speed.peers import BATCHES, HOURS, Ours, Pandas, Perspective, contend


def _beside_peers():
    ours, perspective, pandas = map(contend, (Ours, Perspective, Pandas))
    for name, peer, least in (("Perspective", perspective, 4), ("pandas", pandas, 5)):
        for size in BATCHES:
            own, theirs = ours["rates"][size], peer["rates"][size]
            yield (
                f"Rate against {name}, batches of {size:,}",
                own / theirs,
                "≥",
                least,
                f"{own:,.0f} and {theirs:,.0f} a second",
            )
    own, theirs = ours["megabytes"], perspective["megabytes"]
    yield "Memory against Perspective", own / theirs, "≤", 0.25, f"{own:.0f} and {theirs:.0f} MB"
    few, many = (contend(Ours, stores, HOURS[-72:]) for stores in (5000, 50_000))
    for name, key in (("time", "loading"), ("memory", "megabytes")):
        yield (
            f"Ten times the stores, {name}",
            many[key] / few[key],
            "≤",
            12,
            f"{many[key]:.1f} and {few[key]:.1f}",
        )


def _on_the_wall():
    found = live.measure()
    own, bare, window = found["our rate"], found["bare rate"], found["bare window"]
    yield "Kafka to window, against getmany", own / bare, "≥", 0.7, f"{own:,.0f} and {bare:,.0f} a second"
    phases = {
        "idle": "idle",
        "selling": "at 10,000 a second",
        "flat out": "flat out",
        "history": "loading history",
    }
    for phase, name in phases.items():
        yield (
            f"Longest pause {name}, ms",
            max(found[phase]),
            "≤",
            50,
            f"p99 {np.percentile(found[phase], 99):.1f}",
        )
    yield "Message to pixel, p99, ms", found["to pixel"], "≤", 300, ""
    for phase, name, most in (("cached", "from the cache", 2.5), ("cold", "cold", 6)):
        remark = f"{found[phase]:.2f} and {window:.2f} s"
        yield f"Launch {name}, against a bare window", found[phase] / window, "≤", most, remark
    yield "Whole process, MB", found["megabytes"], "≤", 500, ""
    yield (
        "A quiet wall, % of one core",
        found["quiet"] * 100,
        "≤",
        2.6,
        f"history took {found['history seconds']:.0f} s",
    )


def main():
    misses = []
    for part in (_beside_peers, _on_the_wall):
        for name, figure, sign, target, remark in part():
            is_met = figure >= target if sign == "≥" else figure <= target
            misses += [name] * (not is_met)
            print(
                f"{name:<45}{figure:>8.2f}  {sign} {target:<6.3g}{'' if is_met else 'MISS':<6}{remark}",
                flush=True,
            )
    if misses:
        print(f"Missed: {'; '.join(misses)}.")
    sys.exit(bool(misses) and "--check" in sys.argv)


if __name__ == "__main__":
    main()
