"""What the checks say of a route's figures."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from enum import IntEnum, StrEnum

from indicators.model.contract import Indicator, RouteName


@dataclass(frozen=True)
class Witness:
    """One route's copy of one indicator."""

    route: RouteName
    indicator: Indicator


class Reason(StrEnum):
    # A witness holds more, or less.
    SHORT = "short"
    OVER = "over"
    # It stands still while a witness keeps selling.
    STALLED = "stalled"
    FELL = "fell"
    # Records of known keys were rejected, or most recent records were.
    REJECTED = "rejected"
    UNREADABLE = "unreadable"
    # Retention has removed the start of the day.
    EXPIRED = "expired"
    TOO_LARGE = "too_large"
    # The standby job last found the primary short.
    DISPUTED = "disputed"
    # The money may be right, but its count of orders or its members' part cannot be.
    ORDERS = "orders"
    MEMBERS = "members"
    # A live source has no figures for a day on which the chain was open.
    MISSING = "missing"
    # The day has had a change that these figures lack.
    CHANGED = "changed"
    # A baseline is not in as far as the days that are set against it.
    UNFINISHED = "unfinished"
    # The sales of all products together are not the day's sales, so one brand's may be wrong too.
    UNITEMISED = "unitemised"
    # Sales in some currency are left out, for want of an exchange rate.
    NO_RATE = "no_rate"


@dataclass(frozen=True)
class Loss:
    """Rows that a route is known to lack."""

    reason: Reason
    indicator: Indicator
    since: int
    latest: int
    count: int = 0
    # The hours of those rows, or none if they may be of any.
    slots: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Doubt:
    reason: Reason
    since: int
    # None when nobody knows how much is at stake.
    amount: int | None = None
    witness: Witness | None = None
    # Known to be too small to mark the figure.
    is_minor: bool = False
    # It makes the figures old, as of `since`, where the others make them uncertain.
    makes_stale: bool = False
    count: int = 0
    # The past days that it is about. With none, it is about the open day that is shown.
    days: tuple[date, ...] = ()
    # The channels that it is about. With none, it may be about any.
    channels: frozenset[str] = frozenset()
    # That of the amount, if it is not the one that is shown.
    currency: str | None = None

    @property
    def marks(self) -> bool:
        return not (self.is_minor or self.makes_stale)

    @property
    def can_be_accepted(self) -> bool:
        reasons = (Reason.SHORT, Reason.OVER, Reason.FELL, Reason.REJECTED, Reason.UNREADABLE, Reason.EXPIRED)
        return not self.is_minor and self.reason in reasons


def without_amount(doubt: Doubt) -> Doubt:
    return doubt if doubt.currency else replace(doubt, amount=None)


@dataclass(frozen=True)
class Checked:
    against: Witness
    at: int


@dataclass(frozen=True)
class Acceptance:
    """Support's word that the day's paid sales really were `sales` at that instant."""

    at: int
    sales: int
    by: str = ""
    reason: str = ""


class Outcome(StrEnum):
    AGREES = "agrees"
    DIFFERS = "differs"
    # It differs, and there is reason to think that the witness is the one that is wrong.
    OVERRULED = "overruled"
    WAITING = "waiting"
    # One of them is behind or out of reach, which is no evidence.
    BEHIND = "behind"
    # Coarse indicators need not be equal, so only their movement is compared.
    MOVES = "moves"


@dataclass(frozen=True)
class Check:
    """One comparison, with each side's paid sales."""

    subject: Witness
    against: Witness
    outcome: Outcome
    ours: int
    theirs: int


class Trust(IntEnum):
    STALE = 0
    DOUBTED = 1
    # A witness holds less, and sales are far more often lost than made up.
    CONTESTED = 2
    SOUND = 3


@dataclass(frozen=True)
class Verdict:
    # The gravest first.
    doubts: tuple[Doubt, ...] = ()
    checked: Checked | None = None
    checks: tuple[Check, ...] = ()
    # The route's other indicators that stand still, each with its last change.
    stalled_parts: Mapping[Indicator, int] = field(default_factory=dict)
    # Set when the silence since then is unusual at the present rate.
    last_sale_at: int | None = None
    # Paid sales and refunds that the standby has and this route lacks, by slot, however small.
    short_of_standby: Mapping[int, int] = field(default_factory=dict)
    # Without the standby's support it would be in doubt.
    leans_on_standby: bool = False
    # About orders and members. They mark the figures, but a route whose money is right is not left.
    count_doubts: tuple[Doubt, ...] = ()

    @property
    def stale_since(self) -> int | None:
        return min((each.since for each in self.doubts if each.makes_stale), default=None)

    @property
    def trust(self) -> Trust:
        if self.stale_since is not None:
            return Trust.STALE
        reasons = {each.reason for each in self.doubts if each.marks}
        return Trust.DOUBTED if reasons - {Reason.OVER} else Trust.CONTESTED if reasons else Trust.SOUND

    @property
    def is_doubted_by_own_link(self) -> bool:
        return any(
            not each.is_minor and not (each.witness and each.witness.route is RouteName.STANDBY)
            for each in self.doubts
        )

    @property
    def is_waiting(self) -> bool:
        """A witness differs, and it is too soon to tell whether that is only timing."""
        return any(each.outcome is Outcome.WAITING for each in self.checks)

    @property
    def is_short_so_far(self) -> bool:
        return any(each.outcome is Outcome.WAITING and each.ours < each.theirs for each in self.checks)

    @property
    def wants_witnesses(self) -> bool:
        is_split = any(each.outcome in (Outcome.DIFFERS, Outcome.OVERRULED) for each in self.checks)
        return is_split or any(not each.is_minor or each.amount is None for each in self.doubts)
