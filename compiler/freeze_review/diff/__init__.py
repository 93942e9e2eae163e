"""How one graph behaves otherwise than another, and which lines made it so."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import get_args

from freeze.runtime.folder import classifiers_in
from freeze_review import wording
from freeze_review.diff import edits as editing
from freeze_review.diff.change import Change, Kind, Topic
from freeze_review.diff.described import as_described
from freeze_review.diff.edits import Edit
from freeze_review.diff.topics import by_topic
from freeze_review.workflow import Workflow

__all__ = ["Change", "Edit", "diff"]

_SECOND = "second_opinion.py"


def diff(old: Workflow, new: Workflow, more: Iterable[Change] = ()) -> list[Change]:
    """Empty only if the code is the same but for layout, comments and docstrings."""
    edits = list(_edits(old, new))
    running = [one for one in edits if _runs(one.file)]
    told = [_traced(one, running, new) for one in by_topic(old, new)]
    told += _files(running, new)
    claimed = {edit for one in told for edit in one.edits}
    rest = _others([one for one in edits if one not in claimed], old, new)
    changes = [*as_described(old, new), *told, *rest, *_classifiers(old, new), *more]
    return list(_with_lines(sorted(changes, key=lambda one: get_args(Topic).index(one.topic))))


def _classifiers(old: Workflow, new: Workflow) -> Iterator[Change]:
    was, now = classifiers_in(old.folder), classifiers_in(new.folder)
    for name in sorted(was | now):
        if name not in now:
            yield Change("decisions", "removed", f"{name} no longer has a classifier.")
        elif name not in was or was[name].key != now[name].key:
            kind: Kind = "changed" if name in was else "added"
            yield Change("decisions", kind, f"{name} has a new classifier. {now[name].trial}")


def _runs(file: str) -> bool:
    return not file.startswith(("test_", "conftest")) and file != _SECOND


def _edits(old: Workflow, new: Workflow) -> Iterator[Edit]:
    files = [name for name in {**old.texts, **new.texts} if name.endswith(".py")]
    pairs = {name: (old.texts.get(name, ""), new.texts.get(name, "")) for name in files}
    if edited := {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}:
        was, now = (
            editing.names_bound(side.texts.get(name, "") for name in files)
            | {node.name for node in side.nodes}
            for side in (old, new)
        )
        for name, pair in edited.items():
            yield from editing.of_code(name, *pair, (was, now))


def _traced(change: Change, edits: list[Edit], new: Workflow) -> Change:
    """With the edits behind it: those of its own lines, or else the nearest."""
    if change.about is None:
        return change
    own = [one for one in edits if one.touches(*change.about)]
    if own and all(one.is_renaming for one in own) and change.topic in ("types", "tools"):
        return replace(change, risk="", edits=tuple(own))
    keys = {one.key for node in new.nodes if node.name in change.nodes for one in node.code}
    real = [one for one in edits if not one.is_renaming]
    near = (one for one in real if one.file == "graph.py" or _key(one) in keys)
    found = [one for one in own if not one.is_renaming] or own or list(near) or real or edits
    return replace(change, edits=tuple(found))


def _files(edits: list[Edit], new: Workflow) -> Iterator[Change]:
    """The reader cannot tell which call of a library writes a file, so any may."""
    folders = new.manifest.grants.write if new.manifest.grants else ()
    if folders and (own := [it for it in edits if it.file == "nodes.py" and not it.is_renaming]):
        keys = set(map(_key, own))
        nodes = tuple(n.name for n in new.nodes if any(it.key in keys for it in n.code))
        text = f"Code that may write the files in {wording.listed(folders)} is changed."
        yield Change("writes", "changed", text, nodes=nodes, risk="changed-write", edits=(*own,))


def _others(edits: list[Edit], old: Workflow, new: Workflow) -> Iterator[Change]:
    """The edits that no topic has told: a catch for what the reading misses."""
    if renamings := [one for one in edits if one.is_renaming]:
        files = wording.listed(dict.fromkeys(one.file for one in renamings))
        yield Change("code", "changed", f"Names are changed in {files}.", edits=tuple(renamings))
    real = (one for one in edits if not one.is_renaming)
    for (file, within), group in groupby(real, lambda one: (one.file, one.within)):
        own = tuple(group)
        kind: Kind = "added" if not any(it.old for it in own) else "changed"
        kind = "removed" if not any(it.new for it in own) else kind
        where = f"{within} in {file}" if within else file
        text = f"{where} is changed." if kind == "changed" else f"Code is {kind}: {where}."
        nodes = [n for n in new.nodes if any(one.key == _key(own[0]) for one in n.code)]
        change = Change("code", kind, text, nodes=tuple(n.name for n in nodes), edits=own)
        writes = list(dict.fromkeys(call.tool for node in nodes for call in node.writes))
        if file == _SECOND and file in old.texts:
            yield replace(change, topic="guards", risk="changed-guard")
        elif not _runs(file):
            yield replace(change, topic="tests", risk="edited-test")
        elif file == "state.py" and any("=" in line for it in own for _, line in it.old or ()):
            text = f"A run starts with another value of {where}, which may steer it or be written."
            yield replace(change, topic="steps", text=text, risk="changed-route")
        elif writes and any(one.steers for one in own):
            text = f"The flow of {where} is changed, around its calls of {wording.listed(writes)}."
            yield replace(change, topic="writes", text=text, tool=writes[0], risk="changed-write")
        else:
            yield replace(change, risk="edited-code")


def _key(edit: Edit) -> str:
    return f"{edit.file.removesuffix('.py')}.{edit.within}"


def _with_lines(changes: list[Change]) -> Iterator[Change]:
    """One edit may reach many things. Its lines are shown at the first."""
    seen: set[Edit] = set()
    for change in changes:
        fresh = [one for one in change.edits if one not in seen]
        seen.update(fresh)
        before = tuple(dict.fromkeys((it.file, *line) for it in fresh for line in it.old or ()))
        after = tuple(dict.fromkeys((it.file, *line) for it in fresh for line in it.new))
        if change.before or change.after:
            yield change
        else:
            lines = ([text for _, _, text in side] for side in (before, after))
            yield replace(change, before=tuple(next(lines)), after=tuple(next(lines)))
