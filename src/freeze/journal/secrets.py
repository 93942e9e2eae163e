"""Keeps the values of secret environment variables out of results and errors."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from freeze.errors import InputError
from freeze.text.spellings import masked
from freeze.values import Frame, Series, encode


def redact(value: Any, secrets: Iterable[str]) -> Any:
    """A decoded value, with each secret replaced by its variable's name."""
    masks = {
        secret: f"[secret {name}]"
        for name in secrets
        if (secret := os.environ.get(name, "").strip())
    }
    if not masks:
        return value

    def mask(item: Any) -> Any:
        match item:
            case str():
                return masked(item, masks)
            case bytes():
                return os.fsencode(mask(os.fsdecode(item)))
            case Path():
                return Path(mask(str(item)))
            case Frame() | Series():
                return item.changed(mask)
            case dict():
                return type(item)({mask(key): mask(each) for key, each in dict.items(item)})
            case list() | tuple() | set() | frozenset():
                return type(item)(map(mask, item))
        return masks.get(str(item), item)  # a secret may be a number or a UUID

    return mask(value)


def holds_secret(value: Any, secrets: Collection[str]) -> bool:
    return bool(secrets) and encode(redact(value, secrets)) != encode(value)


def refuse_secret(what: str, value: Any, secrets: Collection[str]) -> None:
    if holds_secret(value, secrets):
        raise InputError(f"The {what} holds a secret, and would be stored. Give another.")
