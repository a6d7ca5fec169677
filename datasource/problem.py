"""The errors that users see."""


class Problem(Exception):  # noqa: N818
    """Its text is a sentence that names what is wrong. It never holds a secret."""

    def __init__(self, sentence: str, hop: str = "") -> None:
        super().__init__(sentence)
        # The step that failed, where `doctor` could not tell: TLS, topic, table or field.
        self.hop = hop


class Outage(Problem):
    """A server is away. Unlike a wrong setting, this may mend itself."""
