"""originals.json: the folder as it was generated, for setting an edit beside what it replaced."""

import base64
import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from freeze.runtime.folder.manifest import Manifest, contents
from freeze.runtime.folder.promotion import POLICY
from freeze_compiler.folder.edits.generated import DIAGRAM, MANIFEST, file_hash, text_of
from freeze_review.reading import rules

FILE, FORMAT, VERSION = "originals.json", "freeze-originals", 1
HASHES = {"functions", "parts", "files"}


@dataclass(frozen=True)
class Originals:
    """`code` has the Python files. The others may hold data, so only their `outlines` are kept.

    `rules` has, for each tool, a hash of each definition in the task's files behind its `approve`,
    and likewise for the task's `policy`.
    """

    manifest: Manifest
    code: dict[str, str]
    outlines: dict[str, str]
    rules: dict[str, dict[str, str]]

    @classmethod
    def of(cls, folder: Path, manifest: Manifest) -> Self:
        names = [name for name in contents(folder) if name not in (MANIFEST, DIAGRAM)]
        texts = {name: text_of(folder / name) for name in names}
        found = rules.written(folder, manifest)
        if not rules.is_given(found.get(POLICY, {})):  # to add one can only make more calls wait
            found.pop(POLICY, None)
        return cls(
            manifest,
            {name: text for name, text in texts.items() if name.endswith(".py")},
            {name: "".join(outline(it)) for name, it in texts.items() if not name.endswith(".py")},
            {name: rules.hashes(parts) for name, parts in found.items()},
        )

    def to_json(self) -> str:
        """A line a file, which keeps it short in a pull request."""
        parts = {
            "manifest": self.manifest.model_dump(exclude=HASHES),
            "code": self.code,
            "outlines": self.outlines,
            "rules": self.rules,
        }
        members = [f'"format": "{FORMAT}"', f'"version": {VERSION}'] + [
            f'"{name}": {{'
            + ",".join(f"\n    {json.dumps(key)}: {json.dumps(it)}" for key, it in part.items())
            + "\n  }"
            for name, part in parts.items()
        ]
        return "{\n  " + ",\n  ".join(members) + "\n}\n"

    @classmethod
    def read(cls, folder: Path, manifest: Manifest) -> Self | None:
        """None if the folder is older than this file, or if the file is not as it was written."""
        try:
            if file_hash(folder / FILE) != manifest.files[FILE]:
                return None
            data = json.loads((folder / FILE).read_bytes())
            described = Manifest.model_validate(data["manifest"])
            return cls(described, *(dict(data[name]) for name in ("code", "outlines", "rules")))
        except (KeyError, OSError, TypeError, ValueError):
            return None


def outline(text: str) -> list[str]:
    """Two characters for each line, which tell where a file differs and not what it said."""
    sums = (zlib.crc32(line.strip().encode(errors="replace")) for line in text.split("\n"))
    return [base64.b64encode(one.to_bytes(4)).decode()[:2] for one in sums]
