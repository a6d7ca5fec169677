"""Prints each measure beside its target. With --check, a miss is named last and the exit status is 1."""

import sys

from benchmarks.speed import live
from benchmarks.speed.peers import BATCHES, HOURS, Ours, Pandas, Perspective, contend


def _beside_peers():
    ours, perspective, pandas = map(contend, (Ours, Perspective, Pandas))
    for name, peer, least in (("Perspective", perspective, 2), ("pandas", pandas, 5)):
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
    own, bare, allowed = found["our rate"], found["bare rate"], max(2 * found["idle"], 20)
    yield "Kafka to window, against getmany", own / bare, "≥", 0.4, f"{own:,.0f} and {bare:,.0f} a second"
    yield "Timer p99 late, flat out, ms", found["flat out"], "≤", allowed, f"{found['idle']:.1f} when idle"
    yield (
        "Timer p99 late, loading history, ms",
        found["history"],
        "≤",
        allowed,
        f"it took {found['history seconds']:.0f} s",
    )
    yield "Message to pixel, p99, ms", found["to pixel"], "≤", 300, ""
    yield (
        "Launch from the cache, s",
        found["cached"],
        "≤",
        1,
        f"the libraries alone take {found['libraries']:.2f}",
    )
    yield "Launch cold, s", found["cold"], "≤", 3, ""
    yield "Whole process, MB", found["megabytes"], "≤", 500, ""
    yield "A quiet wall, % of one core", found["quiet"] * 100, "≤", 5, ""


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
