"""Keeps a graph from being replaced by a worse one, by running both folders on the same runs."""

from pathlib import Path

from freeze.errors import CompileError
from freeze.runtime import GraphError
from freeze.runtime.folder import Folder
from freeze.runtime.folder.manifest import Manifest
from freeze.runtime.nodes import workers
from freeze.tools.signatures import signature
from freeze_compiler.choose.program import Program
from freeze_compiler.judge.folders import play
from freeze_compiler.judge.verdicts import Judge, Verdict


def refuse_worse(program: Program, old: Path, new: Path) -> None:
    """Raises CompileError if `new`, which is the program's folder with edits, does worse."""
    judge = program.judge
    is_whole = len(program.repeated) == len(judge.evidence.runs)
    if is_whole and not any(one.answers for one in program.repeated):
        return
    try:
        if not _still_fits(Manifest.read(old), judge):
            return
        before, after = _verdicts(old, judge), _verdicts(new, judge)
    except GraphError:  # there is no graph, or none that works
        return
    if any(a.outcome == "differs" != b.outcome for a, b in zip(before, after, strict=True)):
        return  # to be wrong is worse than any cost
    if losses := _losses(before, after):
        causes = "".join(f"\n  {one.reason} {one.hint}" for one in program.draft.reasons.values())
        raise CompileError(
            f"The new graph is worse than {old}, which was kept. {' '.join(losses)}{causes}\n"
            "Reject any trace whose run went wrong, and give again any draft that the graph was "
            "made from. To replace it anyway, give --accept-worse, or accept_worse=True."
        )


def _still_fits(manifest: Manifest, judge: Judge) -> bool:
    tools = judge.evidence.tools
    fits = all(signature(it) == signature(tools.get(it.name, it)) for it in manifest.tools)
    return fits and manifest.task == judge.evidence.task


def _verdicts(path: Path, judge: Judge) -> list[Verdict]:
    folder = Folder.read(path)
    try:
        return [play(folder, judge, run).verdict for run in judge.evidence.runs]
    finally:
        workers.release(folder.path)


def _losses(before: list[Verdict], after: list[Verdict]) -> list[str]:
    old, new = ({x.run.name: x for x in it if x.outcome == "repeats"} for it in (before, after))
    both, losses = old.keys() & new.keys(), []
    if len(new) < len(old):
        losses.append(
            f"It repeats {len(new)} of the {len(after)} runs, and the old one {len(old)}; it "
            f"loses {', '.join(sorted(old.keys() - both))}."
        )
    then, now = (sum(len(it[name].answers) for name in both) for it in (old, new))
    if now > then:
        losses.append(f"On the runs that both repeat, model calls go from {then} to {now}.")
    return losses
