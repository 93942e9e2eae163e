"""Granted packages: importing them from where the host found them, and reading their versions."""

import os
import sys
from collections.abc import Mapping
from typing import Any


class GrantedModules:
    """Finds a module whose folder the worker may not list, since other files lie there too."""

    def __init__(self, modules: Mapping[str, tuple[str | None, list[str]]]) -> None:
        self._modules = modules

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self._modules:
            return None
        from importlib.machinery import ModuleSpec
        from importlib.util import spec_from_file_location

        file, folders = self._modules[name]
        if file:
            return spec_from_file_location(name, file, submodule_search_locations=folders or None)
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = folders
        return spec


def version(name: str) -> str:
    """Its distribution's version or, for a module that belongs to none, a hash of its source."""
    from importlib import metadata
    from importlib.util import find_spec

    spec = getattr(sys.modules.get(name), "__spec__", None) or find_spec(name)
    if spec is None:
        return "not installed"
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        if owners := metadata.packages_distributions().get(name):
            return ", ".join(metadata.version(owner) for owner in sorted(set(owners)))
    return _source_hash(list(spec.submodule_search_locations or [spec.origin or os.devnull]))


def _source_hash(places: list[str]) -> str:
    from hashlib import sha256
    from pathlib import Path

    digest = sha256()
    for place in map(Path, places):
        for file in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
            digest.update(sha256(file.read_bytes()).digest())
    return f"source {digest.hexdigest()[:12]}"
