"""Imports a package that only one of freeze's extras installs."""

from importlib import import_module
from typing import Any

from freeze.errors import DefinitionError


def require(extra: str, purpose: str, module: str | None = None) -> Any:
    """The `module`, or the package that the extra is named after."""
    try:
        return import_module(module or extra)
    except ImportError as error:
        raise DefinitionError(
            f"{purpose} needs freeze's {extra} extra ({error}). In a clone of freeze, run: "
            f'pip install ".[{extra}]"'
        ) from None
