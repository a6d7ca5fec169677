"""The one kind of error that users see."""


class Problem(Exception):  # noqa: N818
    """Its text is a sentence that names what is wrong. It never holds a secret."""
