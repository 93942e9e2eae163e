"""Where a graph stands with the gate, as far as its folder and the settings tell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from freeze.runtime.folder.promotion import FILE, NotPromoted, Promotion
from freeze_review.promotion.settings import TABLE, CheckName, Settings
from freeze_review.wording import counted, listed
from freeze_review.workflow import Workflow


@dataclass(frozen=True)
class Check:
    """What one check found. One that needs the code to be run is `pending` until `promote`."""

    name: str
    status: Literal["passed", "failed", "skipped", "pending"]
    found: str
    fix: str | None = None
    details: tuple[str, ...] = ()

    @classmethod
    def made(
        cls, name: CheckName, found: str, fix: str | None = None, details: tuple[str, ...] = ()
    ) -> "Check":
        """It has failed if there is something to fix."""
        return cls(name, "failed" if fix else "passed", found, fix, details)

    @classmethod
    def skipped(cls, name: str) -> "Check":
        return cls(name, "skipped", "The settings skip it.")


@dataclass(frozen=True)
class Standing:
    """A promoted graph has its checks, and its outcomes of leave-one-out, as they were recorded."""

    status: Literal["promoted", "changed", "unpromoted"]
    reason: str
    checks: tuple[Check, ...]
    leave_one_out: Mapping[str, str] = field(default_factory=dict)


UNMEASURED = "The model that decides was not measured."
_PENDING = {
    "fresh": "Whether the task and its tools are as they were compiled.",
    "tests": "Whether the folder's tests pass.",
    "types": "Whether mypy finds a fault.",
    "agreement": "How it fares on runs that it was not shown.",
    "decisions": "Whether a decision is really a computation.",
    "model": "How the model that decides fares on the recorded choices.",
}


def standing(workflow: Workflow, settings: Settings) -> Standing:
    folder = workflow.folder.resolve()
    checks = tuple(_foreseen(name, workflow, settings) for name in get_args(CheckName))
    if not (folder / FILE).exists():
        return Standing("unpromoted", "`freeze promote` has not passed it yet.", checks)
    try:
        promotion = still_promoted(folder)
    except NotPromoted as refusal:
        return Standing("changed", str(refusal).replace(str(folder), folder.name), checks)
    recorded = (
        Check.skipped(name)
        if name in settings.skip
        else Check(name, "skipped" if found.startswith(UNMEASURED) else "passed", found)
        for name, found in promotion.checks.items()
    )
    reason = f"The folder is just as it was promoted ({promotion.hash[:12]})."
    return Standing("promoted", reason, tuple(recorded), promotion.leave_one_out)


def still_promoted(folder: Path) -> Promotion:
    """Raises NotPromoted unless the folder and the settings are those that passed."""
    promotion = Promotion.verified(folder)
    if promotion.settings != Settings.of(folder).model_dump():
        raise NotPromoted(f"{folder} was promoted under other settings. Promote it again.")
    return promotion


def enough_runs(
    workflow: Workflow, settings: Settings, lost: Sequence[str] = (), untried: Sequence[str] = ()
) -> Check:
    """These tell of each run that the code, as edited, does not repeat or cannot be tried on."""
    number, least = len(workflow.manifest.traces) - len(lost) - len(untried), settings.min_runs
    found = f"It rests on {counted(number, 'recorded run')}, and needs at least {least}."
    fix = "Explore more inputs, and compile again."
    if lost:
        found = f"It does not repeat {counted(len(lost), 'recorded run')}, and must repeat each."
        fix = "Undo the edit or, if it is meant, bring recordings/ into line with it."
    return Check.made("runs", found, fix if lost or number < least else None, (*lost, *untried))


def protected_writes(workflow: Workflow, settings: Settings) -> Check:
    bare = workflow.unprotected_writes
    if refused := [name for name in bare if name not in settings.allow_unprotected]:
        return Check.made(
            "writes",
            f"Neither approval nor a key protects {listed(refused)}.",
            "Give the tool `approve=` or an `idempotency_key` and compile again, or list it in "
            f"`allow-unprotected` under {TABLE}.",
        )
    exceptions = f", but for {listed(bare)}, as the settings allow" if bare else ""
    return Check.made("writes", f"No write lacks both approval and a key{exceptions}.")


def _foreseen(name: CheckName, workflow: Workflow, settings: Settings) -> Check:
    if name in settings.skip:
        return Check.skipped(name)
    if name in _PENDING:
        return Check(name, "pending", _PENDING[name])
    return (enough_runs if name == "runs" else protected_writes)(workflow, settings)
