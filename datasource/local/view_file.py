"""A view as a small file, to send to a colleague or to put on a wall."""

from pathlib import Path
from typing import Literal

import msgspec

from datasource.problem import Problem
from indicators.language import _
from indicators.model.query import Query

_LARGEST_BYTES = 256 << 10


class _ViewFile(msgspec.Struct):
    salesdeck_view: Literal[1]
    query: Query


def view_to_bytes(query: Query) -> bytes:
    return msgspec.json.format(msgspec.json.encode(_ViewFile(1, query))) + b"\n"


def read_view(path: Path) -> Query:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_BYTES + 1)
        if len(data) > _LARGEST_BYTES:
            raise Problem(
                _(
                    "{path} is not a view: it is larger than {limit} kB.",
                    path=path,
                    limit=_LARGEST_BYTES >> 10,
                )
            )
        return msgspec.json.decode(data.decode("utf-8-sig"), type=_ViewFile).query
    except OSError as error:
        raise Problem(_("Cannot read {path}: {strerror}.", path=path, strerror=error.strerror)) from None
    except (ValueError, RecursionError) as error:
        raise Problem(
            _("{path} is not a view that this version can open: {why}.", path=path, why=error)
        ) from None
