"""One seeded schedule: an installation, its faults, and a board that starts at any moment."""

import asyncio
import random
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from indicators.model.doubts import Reason
from indicators.snapshot.snapshot import State
from tests.simulation import faults, past_faults
from tests.simulation.actors import Disk, Job, Screen
from tests.simulation.invariant import Invariant
from tests.simulation.loop import SimulatedLoop
from tests.simulation.products import stepped_details
from tests.simulation.shape import RULES, STEP, Shape
from tests.simulation.versions import Versions
from tests.simulation.viewers import Viewer, visits_dealt
from tests.simulation.world import World

_SETTLING_SECONDS, _HEALTHY_SECONDS, _RECOVERY_SECONDS = 24, 120, 400
_VIEWERS = 2
_MAY_FALL = (
    faults.doubled_rows,
    past_faults.late_message,
    past_faults.restated_in_tables,
    past_faults.unapplied_change,
)


@dataclass(frozen=True)
class Dealt:
    fault: object
    begins: int
    ends: int

    def __repr__(self):
        return f"{self.fault.__name__} {self.begins}–{self.ends} s"


class Schedule:
    def __init__(self, seed, *, is_healthy=False, has_past=False, tell=None, may_settle=True):
        self._seed, self._is_healthy, self._tell = seed, is_healthy, tell
        rng = self._rng = random.Random(f"{seed} {is_healthy}")
        self.shape, self.faults = Shape.dealt(rng), []
        # A board that has been running for a while has let go of the tables, and only samples them.
        delay = _SETTLING_SECONDS * (may_settle and seed % 2)
        for _each in range(0 if is_healthy else rng.choice([1, 1, 2, 2, 3])):
            begins = delay + STEP * rng.randrange(1, 16)
            lasts = rng.choice([2, 8, 20, 40, 44, 56])
            self.faults.append(Dealt(rng.choice(faults.possible_in(self.shape)), begins, begins + lasts))
        self.starts = [STEP * rng.choice([0, 0, rng.randrange(20)])]
        if rng.random() < 0.15:
            self.starts.append(self.starts[0] + STEP * rng.randrange(3, 25))
        self.visits = []
        if has_past:
            self.shape = self.shape.with_past(rng).with_products(random.Random(f"{seed} products"))
            self.faults = [self._deal_past_fault(rng) for _each in self.faults]
            self.visits = [visits_dealt(rng, self.shape) for _each in range(_VIEWERS)]

    @property
    def _last(self):
        ends = [each.ends for each in self.faults] + [each[-1].begins for each in self.visits]
        return max([*ends, *self.starts, _HEALTHY_SECONDS * self._is_healthy])

    def _deal_past_fault(self, rng):
        """Most outlast the time that a board is given to notice them."""
        fault = rng.choice(past_faults.possible_in(self.shape))
        begins = 0 if fault in past_faults.FROM_THE_START else rng.choice([0, STEP * rng.randrange(1, 20)])
        return Dealt(fault, begins, begins + rng.choice([20, 80, 100, 100]))

    def __str__(self):
        return f"{self.shape}\nFaults: {self.faults}. The board starts at {self.starts} s."

    def run(self):
        """Returns what went wrong, or None."""
        # Boards draw their jitter from it.
        random.seed(self._seed)
        with (
            TemporaryDirectory() as folder,
            stepped_details(),
            asyncio.Runner(loop_factory=SimulatedLoop) as runner,
        ):
            self._disk = Disk(Path(folder))
            failure = runner.run(self._run(runner.get_loop()))
        replay = f"python -m tests.simulation --seed {self._seed}" + " --healthy" * self._is_healthy
        replay += " --past" * bool(self.shape.past_days)
        return failure and f"{failure}.\n{self}\nReplay it: {replay}"

    async def _run(self, loop):
        world = self._world = World(self.shape, self._rng, loop.time)
        self._invariant, self._screen = Invariant(world), None
        self._running = [each.fault(world, self._rng) for each in self.faults]
        self._job = await Job(world, loop).start() if self.shape.has_standby else None
        self._versions = Versions(world)
        self._viewers = [Viewer(world, self._versions, self._disk, each) for each in self.visits]
        try:
            for second in range(0, self._last + _RECOVERY_SECONDS, STEP):
                await self._step(second, loop)
                if failure := (self._screen and self._check(second)) or self._check_viewers():
                    return f"At {second} s, {failure}"
                if (
                    second > self._last + self.shape.web_delay + self.shape.table_lag
                    and not self._unrecovered()
                ):
                    return self._check_figures()
            return f"Long after the last fault, {self._unrecovered()}"
        finally:
            for each in filter(None, (self._screen, self._job, *(each.screen for each in self._viewers))):
                await each.running.aclose()

    async def _step(self, second, loop):
        world = self._world
        await asyncio.sleep(second - loop.time())
        for dealt, running in zip(self.faults, self._running, strict=True):
            if second in (dealt.begins, dealt.ends):
                next(running, None)
            if second == dealt.ends and not any(each.begins <= second < each.ends for each in self.faults):
                world.resend()
        world.is_selling = second <= self._last
        if world.topics and self._rng.random() < 0.03:
            world.topics.append(self._rng.choice(self.shape.indicators), 0, None, b"junk", world.now())
        world.step()
        if second in self.starts:
            if self._screen:
                await self._screen.running.aclose()
            self._screen = await Screen(world, loop, self._disk).start()
            self._invariant.restart()
        for each in self._viewers:
            await each.arrive(second, loop)
        await asyncio.sleep(STEP / 4)
        for each in filter(None, (self._job, self._screen, *self._viewers)):
            each.step()
        if self._viewers:
            self._versions.note()

    def _check(self, second):
        board, job = self._screen.board, self._job
        if self._tell:
            self._tell(second, self._world, board, job)
        if self._is_healthy:
            doubts = board.status().doubts
            # Tables that lag by more than `stale_after`, and do not say so, really are short.
            if self.shape.has_heartbeat or self.shape.table_lag < RULES.stale_after:
                doubts += tuple(
                    each for route in board.feed.conditions.values() for each in route.verdict.doubts
                )
            if doubts or board.status().stale_parts or (job and job.has_scanned):
                return f"a healthy system raised {doubts or board.status().stale_parts or 'the standby'}"
        return self._invariant.check(board, job.copy if job and job.is_warm else None)

    def _check_viewers(self):
        for each in self._viewers:
            if self._tell and each.snapshot:
                print(f"        {each}")
            if failure := each.wrong_figure() or (self._is_healthy and each.false_caveat()):
                return f"{failure}, on {each}"
        return None

    def _unrecovered(self):
        board, truth = self._screen.board, self._world.true_paid()
        status, paid = board.status(), board.book and board.book.paid / 10_000
        if paid != truth:
            return f"{paid} is shown for {truth}"
        job = None if self._world.is_pinned else self._job
        if job and (job.scanning_since is not None or not job.switch.is_master):
            return "the standby still scans"
        is_idle = not self.shape.has_heartbeat and not truth
        doubts = [each for each in status.doubts if not self._needs_support(each)]
        if doubts or (status.state is not State.LIVE and not status.doubts and not is_idle):
            return f"the right total is {status.state}, with {doubts}"
        for each in self._viewers:
            if failure := each.unrecovered(self._needs_support):
                return f"{failure}, on {each}"
        return None

    def _needs_support(self, doubt):
        """Nothing can show a board that lost rows have all come back, or that a fall was a correction."""
        is_alone = len(self.shape.routes) == 1
        dealt = {each.fault for each in self.faults}
        # With nothing else being sent, a few garbled rows are most of a topic's recent messages.
        is_garbled = faults.new_format in dealt or {past_faults.rejected_past_rows, faults.job_down} <= dealt
        return (
            doubt.is_minor
            or (
                is_alone
                and (
                    (doubt.reason is Reason.EXPIRED and faults.retention in dealt)
                    or (doubt.reason in (Reason.REJECTED, Reason.UNREADABLE) and is_garbled)
                )
            )
            or (doubt.reason is Reason.FELL and not dealt.isdisjoint(_MAY_FALL))
        )

    def _check_figures(self):
        headline, truth = self._screen.board.snapshot().figures.headline, self._world.true_paid()
        shown = headline.totals.sales / 10_000 if headline else 0
        return None if shown == truth else f"At the end, the headline is {shown} for {truth}"
