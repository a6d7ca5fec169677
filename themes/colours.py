"""Colour arithmetic on #rrggbb text."""


def mix(colour: str, other: str, share: float) -> str:
    """`share` is how much of `other` goes in."""
    parts = zip(_parts(colour), _parts(other), strict=True)
    return "#" + "".join(f"{round(own + (theirs - own) * share):02x}" for own, theirs in parts)


def contrast(colour: str, other: str) -> float:
    """As WCAG 2 defines it, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (colour, other)))
    return (lighter + 0.05) / (darker + 0.05)


def legible(colour: str, on: str, towards: str, least: float) -> str:
    """The colour, moved no further towards another than it needs to stand out."""
    steps = (mix(colour, towards, step / 50) for step in range(50))
    return next((each for each in steps if contrast(each, on) >= least), towards)


def _parts(colour: str) -> bytes:
    return bytes.fromhex(colour.removeprefix("#"))


def _luminance(colour: str) -> float:
    linear = [
        each / 3294.6 if each <= 10 else float(((each / 255 + 0.055) / 1.055) ** 2.4)
        for each in _parts(colour)
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]
