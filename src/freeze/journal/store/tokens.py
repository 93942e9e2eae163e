"""Who may use a server: named tokens, and browsers' sign-ins. Only their hashes are kept."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple, get_args

from freeze.errors import InputError
from freeze.journal.store.calls import now, stamp
from freeze.journal.store.tables import Tables

Role = Literal["start", "approve", "view"]
ROLES: tuple[Role, ...] = get_args(Role)
OPERATOR = "operator"  # owns the token that a server is given, which is in no store
_LONGEST_NAME = 100


class Holder(NamedTuple):
    """The owner of a token, whose name goes on the record."""

    name: str
    roles: tuple[str, ...]


class Token(NamedTuple):
    name: str
    roles: list[str]
    created_at: datetime
    revoked_at: datetime | None


class Tokens:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def create(self, name: str, roles: Iterable[str]) -> str:
        """The new token, which cannot be had again."""
        if not (name == name.strip() and name.isprintable() and 0 < len(name) <= _LONGEST_NAME):
            raise InputError(f"Give the owner's name in 1 to {_LONGEST_NAME} printable characters.")
        if name == OPERATOR:
            raise InputError(f"{OPERATOR} stands for FREEZE_TOKEN on the record. Use another name.")
        if not (roles := set(roles)) or roles - {*ROLES}:
            raise InputError(f"Give one or more of these roles: {', '.join(ROLES)}.")
        token = new_token()
        self._tables.change(
            "INSERT INTO tokens (hash, name, roles, created_at) VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO NOTHING",
            *(hashed(token), name, " ".join(it for it in ROLES if it in roles), now()),
        )
        if not self.holder(hashed(token)):
            raise InputError(f"{name} has a token already. Revoke it, or use another name.")
        return token

    def revoke(self, name: str) -> None:
        if not any(it.name == name and not it.revoked_at for it in self.all()):
            raise InputError(f"Nobody named {name!r} has a token. See `freeze tokens`.")
        statement = "UPDATE tokens SET revoked_at = ? WHERE name = ? AND revoked_at IS NULL"
        self._tables.change(statement, now(), name)

    def all(self) -> list[Token]:
        rows = self._tables.query(
            "SELECT name, roles, created_at, revoked_at FROM tokens ORDER BY created_at"
        )
        when = datetime.fromisoformat
        return [
            Token(name, roles.split(), when(at), end and when(end)) for name, roles, at, end in rows
        ]

    def holder(self, token_hash: str) -> Holder | None:
        live = "SELECT name, roles FROM tokens WHERE hash = ? AND revoked_at IS NULL"
        rows = self._tables.query(live, token_hash)
        return Holder(rows[0][0], tuple(rows[0][1].split())) if rows else None

    def sign_in(self, token_hash: str, lasts: timedelta) -> str:
        """What a browser keeps in the token's place."""
        cookie = secrets.token_urlsafe()
        until = stamp(datetime.now(UTC) + lasts)
        self._tables.change("DELETE FROM sign_ins WHERE expires_at < ?", now())
        statement = "INSERT INTO sign_ins VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        self._tables.change(statement, hashed(cookie), token_hash, until)
        return cookie

    def signed_in_with(self, cookie: str) -> str | None:
        """The hash of the token, while the sign-in lasts."""
        lasting = "SELECT token FROM sign_ins WHERE hash = ? AND expires_at > ?"
        rows = self._tables.query(lasting, hashed(cookie), now())
        return rows[0][0] if rows else None

    def sign_out(self, cookie: str) -> None:
        self._tables.change("DELETE FROM sign_ins WHERE hash = ?", hashed(cookie))


def new_token() -> str:
    return f"frz_{secrets.token_urlsafe()}"


def hashed(token: str) -> str:
    """A quick hash will do, since a token is random and too long to guess."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
