"""Takes a UNION ALL apart, since MySQL before 8.0.29 reads all of one before it applies any condition."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError
from sqlparse import lexer, tokens

_FIRST_TO_PUSH_DOWN = (8, 0, 29)
_WHOLE_TABLE = re.compile(r"\s*SELECT\s+\*\s+FROM\s+([\w$`.]+)\s*;?\s*", re.IGNORECASE)
# With one of these, the SELECTs do not simply add up.
_BINDING_WORDS = {"WITH", "UNION", "EXCEPT", "INTERSECT", "LIMIT"}
_ALIAS = re.compile(r"\sAS\s+(?:\w+|`[^`]*`)\s*$", re.IGNORECASE)


def reads_unions_whole(connection: sa.Connection) -> bool:
    if connection.dialect.name != "mysql":
        return False
    version = connection.exec_driver_sql("SELECT VERSION()").scalar_one()
    return tuple(map(int, re.findall(r"\d+", version)[:3])) < _FIRST_TO_PUSH_DOWN


def behind_view(connection: sa.Connection, query: str) -> str:
    """The view's own SELECT, if the query is all of one view and this account may see that."""
    if named := _WHOLE_TABLE.fullmatch(query):
        with suppress(DBAPIError):
            definition = connection.exec_driver_sql(f"SHOW CREATE VIEW {named[1]}").one()[1]
            return re.split(r" VIEW \S+ AS ", definition, maxsplit=1)[-1]
    return query


def selects_of(query: str) -> list[str]:
    pieces = list(_pieces(query.strip().rstrip(";")))
    if any(word in _BINDING_WORDS for word, _text in pieces):
        return [query]
    return _split(pieces, "UNION ALL")


def with_distinct_names(select: str) -> str:
    """Later SELECTs of a UNION often repeat a name, such as 0, which a subquery may not."""
    pieces = list(_pieces(select))
    end = next((place for place, (word, _text) in enumerate(pieces) if word == "FROM"), len(pieces))
    columns = [f"{_ALIAS.sub('', each)} AS c{place}" for place, each in enumerate(_split(pieces[:end], ","))]
    return f"{','.join(columns)} {''.join(text for _word, text in pieces[end:])}"


def _pieces(query: str) -> Iterator[tuple[str, str]]:
    """Each token's text, beside its plain spelling if it is outside all brackets."""
    depth = 0
    for kind, text in lexer.tokenize(query):  # type: ignore[no-untyped-call]
        depth += {"(": 1, ")": -1}.get(text, 0)
        is_remark = kind in tokens.Comment and not text.startswith(("/*!", "/*+"))
        yield "" if depth else " ".join(text.upper().split()), " " if is_remark else text


def _split(pieces: Sequence[tuple[str, str]], separator: str) -> list[str]:
    parts = [""]
    for word, text in pieces:
        if word == separator:
            parts.append("")
        else:
            parts[-1] += text
    return parts
