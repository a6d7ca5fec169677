"""A password or token. It cannot be printed, formatted or dumped, and logs are scrubbed of it."""

from typing import NoReturn, Self
from urllib.parse import quote

HIDDEN = "***"
# Hiding a shorter one wherever its letters occur would garble the text, and so give it away.
_SHORTEST_SCRUBBED = 4

_known: set[str] = set()


class Secret:
    __slots__ = ("_text",)

    def __init__(self, text: str) -> None:
        self._text = text
        if len(text) >= _SHORTEST_SCRUBBED:
            _known.update((text, quote(text, safe="")))

    def reveal(self) -> str:
        """Only for the library that logs in with it."""
        return self._text

    def __repr__(self) -> str:
        return HIDDEN

    def __bool__(self) -> bool:
        return bool(self._text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)

    def __deepcopy__(self, _memo: object) -> Self:
        return self

    def __reduce_ex__(self, _protocol: object) -> NoReturn:
        raise TypeError("A secret cannot be dumped.")


def scrubbed(text: str) -> str:
    """Less every secret that this process has held, which a library's message could quote."""
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return text
