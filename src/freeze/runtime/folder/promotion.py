"""promotion.json: what `freeze promote` passed, so that production can refuse anything else."""

import hashlib
import json
from pathlib import Path
from typing import Any, Final, Literal, Self

from pydantic import BaseModel

from freeze.runtime.folder.manifest import GraphError, contents
from freeze.system.private_files import write_atomically
from freeze.tools import Task
from freeze.tools.approval import approval_of, in_words, same_rule
from freeze.tools.spec import Approval

FILE: Final = "promotion.json"
SHADOW: Final = "shadow.json"
VERSION: Final = 1
POLICY = "the task's policy"
_AGAIN = "Review it and run `freeze promote`"


class NotPromoted(GraphError):
    """A graph, or a tool of it, is not as it was when it was promoted."""


class ShadowEvidence(BaseModel):
    """shadow.json: how the `code` of a learned version did beside the agent. It goes on growing,
    so it is no part of what is promoted."""

    format: Literal["freeze-shadow"] = "freeze-shadow"
    version: Literal[1] = VERSION
    code: str
    agreements: int
    disagreements: int
    slips: int
    stops: int
    audits: int

    def save(self, folder: Path) -> None:
        if self != self.read(folder):
            write_atomically(folder / SHADOW, f"{self.model_dump_json(indent=2)}\n".encode())

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        try:
            return cls.model_validate_json((folder / SHADOW).read_bytes())
        except (OSError, ValueError):
            return None


class Promotion(BaseModel):
    """`hash` sums up `files`. `code` is the version that runs record, and `checks` the findings."""

    format: Literal["freeze-promotion"] = "freeze-promotion"
    version: Literal[1] = VERSION
    hash: str
    code: str
    settings: dict[str, Any]
    checks: dict[str, str]
    leave_one_out: dict[str, str]
    protections: dict[str, list[str]]
    approvals: dict[str, Approval | None] = {}
    files: dict[str, str]

    def save(self, folder: Path) -> None:
        draft = folder / f".{FILE}"
        draft.write_bytes(json.dumps(self.model_dump(), indent=2).encode() + b"\n")
        draft.replace(folder / FILE)

    @classmethod
    def verified(cls, folder: Path) -> Self:
        """Raises NotPromoted unless the folder is just what was promoted. It runs no code."""
        if not (path := folder / FILE).is_file():
            raise NotPromoted(f"{folder} has not been promoted. {_AGAIN}.")
        try:
            data = json.loads(path.read_bytes())
            if data["version"] > VERSION:
                raise NotPromoted(f"{path} has the newer format {data['version']}. Upgrade freeze.")
            promotion = cls.model_validate(data)
        except (KeyError, OSError, TypeError, ValueError):
            promotion = None
        if not promotion or promotion.hash != hash_of(promotion.files):
            raise NotPromoted(f"{path} is damaged. Restore it, or run `freeze promote` again.")
        then, now = promotion.files, file_hashes(folder)
        if changed := sorted(name for name in then | now if then.get(name) != now.get(name)):
            changed.sort(key=lambda name: (not name.endswith(".py"), "/" in name))  # code first
            listing = ", ".join(changed[:8]) + f" and {len(changed) - 8} more" * (len(changed) > 8)
            raise NotPromoted(
                f"{folder} has changed since it was promoted: {listing}. {_AGAIN} again, or "
                "restore it."
            )
        return promotion

    def require(self, code: str, task: Task) -> None:
        """Raises NotPromoted unless the code that was loaded, and its tools' safeguards, passed."""
        if code != self.code:
            raise NotPromoted(f"The code that was loaded is not the promoted one. {_AGAIN} again.")
        for tool in task.tools:
            if lost := set(self.protections.get(tool.name, ())) - set(tool.spec.protections):
                raise NotPromoted(
                    f"The tool {tool.name} was promoted with {' and '.join(sorted(lost))}, which "
                    f"it has lost. Put that back. If it is meant: {_AGAIN.lower()} again."
                )
        for name, now in approvals_of(task).items():
            if name in self.approvals and not same_rule(then := self.approvals[name], now):
                raise NotPromoted(
                    f"The rule of approval for {name} has changed since the graph was promoted. "
                    f"{rule_change(then, now)} Put that back, or compile and promote again."
                )


def approvals_of(task: Task) -> dict[str, Approval | None]:
    """Each rule that can hold a call back, as it stands now."""
    rules = {tool.name: tool.approve for tool in task.tools if tool.approve}
    return {name: approval_of(rule) for name, rule in (rules | {POLICY: task.policy}).items()}


def rule_change(then: Approval | None, now: Approval | None) -> str:
    if (before := in_words(then)) == (after := in_words(now)):
        return "A function that it calls was edited."
    return f"A call waited {before}; now it waits {after}."


def file_hashes(folder: Path) -> dict[str, str]:
    """Line endings do not count, nor the diagram, which differs from one Graphviz to the next."""
    names = (name for name in contents(folder) if name not in (FILE, SHADOW, "graph.svg"))
    return {name: _hash(folder / name) for name in names}


def hash_of(files: dict[str, str]) -> str:
    return hashlib.sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()


def _hash(file: Path) -> str:
    content = file.read_bytes() if file.is_file() else b""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
