"""When the standby scans, takes over and hands back: a pure state machine."""

from dataclasses import dataclass
from typing import Literal

from datasource.health import Rules
from indicators.snapshot.sources import Switch

# The warm standby's figures beside the primary's.
Merit = Literal["unknown", "worse", "equal", "better"]


@dataclass(frozen=True)
class PrimaryView:
    is_alive: bool
    has_heartbeat: bool = True
    # Why the links disagree; "" if they agree, and None until they have been compared.
    dispute: str | None = None
    # Its own witnesses leave none of its routes to be believed.
    is_doubted: bool = False
    # Screens need the standby as a witness, to believe the primary or to doubt it.
    needs_witness: bool = False
    standby: Merit = "equal"


@dataclass(frozen=True)
class Decision:
    scans: bool
    reason: str
    # The value to give `is_master`, if it must change.
    is_master: bool | None = None


class Duty:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._last: tuple[float, bool] | None = None
        self._fresh_for = self._stale_for = 0.0
        self._is_called_out = self._went_stale = self._is_scanning = False
        self._served_at = float("-inf")

    def decide(
        self, primary: PrimaryView, switch: Switch, *, is_warm: bool, now: int, elapsed: float
    ) -> Decision:
        self._time_the_primary(primary.is_alive and not primary.is_doubted, elapsed)
        decision = self._decide(primary, switch, is_warm, now, elapsed)
        self._is_scanning = decision.scans
        return decision

    def _time_the_primary(self, is_alive: bool, elapsed: float) -> None:
        """Stale spells add up until it has been steady, or a flapping primary would never call the
        standby out.
        """
        then, was_alive = self._last or (elapsed, is_alive)
        self._last = (elapsed, is_alive)
        self._fresh_for = self._fresh_for + elapsed - then if was_alive and is_alive else 0
        self._stale_for += 0 if was_alive else elapsed - then
        if is_alive and self._fresh_for >= self._rules.failback_after:
            self._stale_for = 0

    def _decide(
        self, primary: PrimaryView, switch: Switch, is_warm: bool, now: int, elapsed: float
    ) -> Decision:
        if switch.pinned or not switch.is_master:
            self._is_called_out = self._went_stale = False
        if not switch.is_master:
            self._served_at = elapsed
            return (
                Decision(True, "The fleet is pinned to the standby.")
                if switch.pinned
                else self._serve(primary)
            )
        if switch.pinned:
            self._served_at = float("-inf")
        elif decision := self._answer_call(primary, is_warm):
            return decision
        if switch.warm_until and now < switch.warm_until:
            return Decision(True, "It was asked to warm up for a comparison.")
        if self._is_scanning and primary.needs_witness and not switch.pinned:
            return Decision(True, "It runs on as a witness, since the figures differ.")
        if elapsed - self._served_at < 2 * self._rules.stale_after:
            return Decision(True, "It has handed back, and runs on while screens return.")
        return Decision(False, self._why_cold(primary, switch))

    def _answer_call(self, primary: PrimaryView, is_warm: bool) -> Decision | None:
        is_failing = primary.is_doubted or not primary.is_alive
        # If it is scanning anyway, screens are already on it, and there is nothing to save by waiting.
        if (
            primary.has_heartbeat
            and is_failing
            and (self._is_scanning or self._stale_for >= self._rules.start_after)
        ):
            self._is_called_out = True
            # Even if the primary now returns, it must be compared before it is believed.
            self._went_stale |= not primary.is_alive
        if not self._is_called_out:
            return None
        reason = (
            "Every primary route went stale." if self._went_stale else "The primary's figures are in doubt."
        )
        if not is_warm or primary.standby == "unknown":
            return Decision(True, reason)
        if primary.standby == "better" or (primary.standby == "equal" and self._went_stale):
            return Decision(True, reason, is_master=False)
        if self._fresh_for >= self._rules.failback_after and not is_failing:
            self._is_called_out = self._went_stale = False
            return None
        return Decision(True, f"{reason} The scan has no better figures, so it has not taken over.")

    def _serve(self, primary: PrimaryView) -> Decision:
        if not primary.has_heartbeat:
            return Decision(True, "The primary has no heartbeat, so only an operator can hand back.")
        if not primary.is_alive:
            return Decision(True, "The primary is still stale.")
        if primary.dispute is None:
            return Decision(True, "The primary is fresh, and is being compared.")
        if primary.dispute:
            return Decision(True, "It will not hand back.")
        if primary.is_doubted:
            return Decision(True, "The primary's figures are in doubt.")
        why = "the scan is short of it" if primary.standby == "worse" else "agrees with the standby"
        if (wait := self._rules.failback_after - self._fresh_for) > 0:
            return Decision(True, f"The primary is fresh and {why}. Handing back in {wait:.0f} s.")
        return Decision(True, f"The primary is fresh and {why}.", is_master=True)

    def _why_cold(self, primary: PrimaryView, switch: Switch) -> str:
        if switch.pinned:
            return "The fleet is pinned to the primary."
        if not primary.has_heartbeat:
            return "The primary has no heartbeat, so only `salesdeck switch` starts a scan."
        if primary.is_alive and not primary.is_doubted:
            return "The primary is fresh."
        state, wait = "in doubt" if primary.is_alive else "stale", self._rules.start_after - self._stale_for
        return f"The primary is {state}. Scanning starts in {wait:.0f} s."
