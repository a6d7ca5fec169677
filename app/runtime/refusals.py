"""A window is told of a problem by a refusal, which it shows, and never by an exception."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from app.runtime.threads import in_thread
from datasource.problem import Problem
from widgets.kit.controls import Refusal

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


def refusable(act: Callable[Arguments, Result]) -> Callable[Arguments, Result | Refusal]:
    def attempt(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result | Refusal:
        try:
            return act(*arguments, **named)
        except Problem as problem:
            return Refusal(str(problem))

    return attempt


async def aside(job: Callable[[], Result]) -> Result | Refusal:
    return await in_thread(refusable(job))
