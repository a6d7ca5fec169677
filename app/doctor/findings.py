"""One line of the doctor's report."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from datasource.problem import Problem

Verdict = Literal["ok", "note", "FAIL"]


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    place: str
    hop: str
    text: str

    @classmethod
    def of(cls, problem: Problem, place: str, hop: str) -> "Finding":
        """`hop` is the step that was being tried, unless the problem knows better."""
        return cls("FAIL", place, problem.hop or hop, str(problem))

    @property
    def is_failure(self) -> bool:
        return self.verdict == "FAIL"

    def __str__(self) -> str:
        return f"{self.verdict:<5} {self.place:<9} {self.hop:<11} {self.text}"


# What a check of one hop finds: a verdict, and a sentence.
Results = Iterator[tuple[Verdict, str]]


def at_hop(place: str, hop: str, results: Results) -> Iterator[Finding]:
    return (Finding(verdict, place, hop, text) for verdict, text in results)
