"""What a viewer has chosen to look at."""

from dataclasses import dataclass, field
from datetime import date

from indicators.model.business import BaselineKind
from indicators.model.dimensions import Scope


@dataclass(frozen=True)
class Query:
    scope: Scope = field(default_factory=Scope)
    # None follows today.
    day: date | None = None
    # The campaign from its first day through `day`, in place of that day alone.
    is_campaign: bool = False
    # None takes the best baseline that has figures.
    baseline: BaselineKind | None = None
    # What is charted and ranked. None is the headline.
    measure: str | None = None
