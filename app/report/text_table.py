"""A table as lines for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len

from app.host.notes import printable

# Its title, its cells, and whether they are text, which is set to the left.
TextColumn = tuple[str, Sequence[str], bool]


def table_lines(columns: Iterable[TextColumn]) -> Iterator[str]:
    padded = [_padded([title, *map(printable, cells)], is_text) for title, cells, is_text in columns]
    return (f"  {'  '.join(row)}".rstrip() for row in zip(*padded, strict=True))


def _padded(texts: list[str], is_text: bool) -> list[str]:
    width = max(map(cell_len, texts))
    gaps = [" " * (width - cell_len(each)) for each in texts]
    return [text + gap if is_text else gap + text for text, gap in zip(texts, gaps, strict=True)]
