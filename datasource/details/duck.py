"""The DuckDB that works on rows of details. It stays in memory, and fetches and writes nothing."""

import os
from functools import cache
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_THREADS = 4
_opening = Lock()


def duckdb_cursor() -> "DuckDBPyConnection":
    """For one thread. What it registers is its own."""
    with _opening:
        return _database().cursor()


@cache
def start_duckdb() -> None:
    """It loads while the server is being waited for."""
    Thread(target=lambda: duckdb_cursor().close(), name="duckdb", daemon=True).start()


@cache
def _database() -> "DuckDBPyConnection":
    import duckdb

    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        # Members' ids must not spill to the disk.
        "temp_directory": "",
        "enable_external_file_cache": False,
        "preserve_insertion_order": False,
        # It would copy all of a table that a statement names twice.
        "disabled_optimizers": "common_subplan",
        "allocator_flush_threshold": "1MB",
        "allocator_bulk_deallocation_flush_threshold": "1MB",
        "threads": min(os.cpu_count() or 1, _MOST_THREADS),
    }
    return duckdb.connect(config=settings)
