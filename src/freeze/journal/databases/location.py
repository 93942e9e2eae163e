"""Where a store is: a SQLite file's path, or a PostgreSQL URL."""

import os
import re
from pathlib import Path

from freeze.errors import StoreError
from freeze.journal.databases.protocol import Database
from freeze.journal.databases.sqlite import SQLite

DEFAULT_PATH = Path(".freeze/runs.db")
IN_MEMORY = ":memory:"

Location = str | os.PathLike[str] | None


def located(location: Location) -> str:
    return os.fspath(location or os.environ.get("FREEZE_STORE") or DEFAULT_PATH)


def file_of(location: Location) -> Path | None:
    name = located(location)
    if re.search(r"(^|\s)(host|dbname|password)\s*=", name):  # no file is to be named after it
        raise StoreError("Give a PostgreSQL store as a URL: postgresql://USER@HOST/DATABASE.")
    return None if name == IN_MEMORY or "://" in name else Path(name).expanduser()


def without_password(location: str) -> str:
    if "://" not in location:
        return location
    location = re.sub(r"(?<=[?&])\w*password=[^&]*&?", "", location).rstrip("?&")
    return re.sub(r"(://[^:/]*):.*@", r"\1@", location, flags=re.DOTALL)


def open_database(location: Location) -> Database:
    scheme, is_url, _ = (name := located(location)).partition("://")
    if not is_url:
        return SQLite(file_of(name))
    if scheme not in ("postgresql", "postgres"):
        raise StoreError(
            f"A {scheme}:// store is not supported. "
            "Give a SQLite file's path, or a URL that starts with postgresql://."
        )
    try:
        from freeze.journal.databases.postgres import Postgres
    except ImportError as error:
        raise StoreError(
            f"A PostgreSQL store needs psycopg and its pool ({error}). "
            "Install freeze with its `postgres` extra."
        ) from None
    return Postgres(name, without_password(name))
