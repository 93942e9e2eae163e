"""What has been edited in a folder since it was generated."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from freeze.runtime import GraphError
from freeze.runtime.folder import promotion
from freeze_compiler.folder.edits.generated import MANIFEST, Generated, text_of
from freeze_compiler.folder.edits.parts import is_divisible, short_hash, split
from freeze_review.diff import Change, Edit, diff, edits
from freeze_review.reading import originals, read_original
from freeze_review.reading.originals import Originals
from freeze_review.workflow import Workflow

_COMMENT = re.compile(r"(?m)^[ \t]*#.*\n|  +# [^\"'\n]*$")


def changes_since(workflow: Workflow) -> list[Change]:
    """None are known of a folder that no compiler wrote."""
    generated = Generated.read(workflow.folder)
    if not (generated and workflow.manifest.parts):
        return []
    files = [name for name in generated.files | generated.now if name != promotion.FILE]
    edited = [name for name in files if generated.files.get(name) != generated.now.get(name)]
    if not (edited or workflow.rewritten):
        return []
    if kept := Originals.read(workflow.folder, workflow.manifest):
        with suppress(GraphError):
            original = read_original(workflow.folder, kept)
            data = _data(workflow, kept, [name for name in edited if name not in workflow.texts])
            return list(_placed(diff(original, workflow, data), kept, workflow, MANIFEST in edited))
    return list(_uncompared(workflow, edited))


def _data(workflow: Workflow, kept: Originals, files: list[str]) -> Iterator[Change]:
    for file in files:
        if file.startswith(("recordings/", "evidence/")) and file in kept.outlines:
            text = text_of(workflow.folder / file)
            outlines = re.findall("..", kept.outlines[file]), originals.outline(text)
            found = tuple(edits.of_outline(file, *outlines, text)) or (Edit(file, 1, None, ()),)
            said = f"{file} is no longer what the run recorded."
            yield Change("recordings", "changed", said, risk="edited-recording", edits=found)


def _placed(
    changes: list[Change], kept: Originals, workflow: Workflow, is_edited: bool
) -> Iterator[Change]:
    """A change that no line of code made leads to the lines of freeze.json."""
    hashes = {name: getattr(workflow.manifest, name) for name in originals.HASHES}
    texts = kept.manifest.model_copy(update=hashes).to_json(), text_of(workflow.folder / MANIFEST)
    found = tuple(edits.of_text(MANIFEST, *texts)) if is_edited else ()
    for one in changes:
        is_described = one.topic in ("task", "tools", "approvals") and not one.edits
        yield replace(one, edits=found, risk=one.risk or "changed-tool") if is_described else one
    if is_edited and not any(one.topic in ("task", "tools", "approvals") for one in changes):
        said = f"{MANIFEST} is edited, which only freeze should write."
        yield Change("task", "changed", said, risk="edited-recording", edits=found)


def _uncompared(workflow: Workflow, files: list[str]) -> Iterator[Change]:
    """With no originals, the hashes in freeze.json still tell which statements are new."""
    for file in files:
        found = [Edit(file, 1, None, ())]
        if file.endswith(".py") and is_divisible(file) and file in workflow.texts:
            with suppress(SyntaxError, ValueError):
                found = list(_unknown_statements(file, workflow))
        if found and (
            file.endswith(".py") or file.startswith(("recordings/", "evidence/", MANIFEST))
        ):
            said = f"{file} is edited, and the folder has no original to set beside it."
            keys = {f"{file.removesuffix('.py')}.{one.within}" for one in found}
            nodes = tuple(n.name for n in workflow.nodes if any(it.key in keys for it in n.code))
            yield Change("code", "changed", said, nodes=nodes, risk="uncompared", edits=(*found,))


def _unknown_statements(file: str, workflow: Workflow) -> Iterator[Edit]:
    text, generated = workflow.texts[file], workflow.manifest.parts.get(file, {})
    known, number = set(re.findall(r"\w+", " ".join(generated.values()))), 1
    parts = split(file, text)
    for part in parts:
        first, is_told = number, False
        for piece in (part.head, part.doc, *(one.text for one in part.body)):
            hashes = {short_hash(piece), short_hash(_COMMENT.sub("", piece))}
            if piece.strip() and piece is not part.doc and known.isdisjoint(hashes):
                lines = [it for it in enumerate(piece.split("\n"), number) if it[1].strip()]
                yield Edit(file, lines[0][0], None, (*lines,), within=part.name, texts=("", text))
                is_told = True
            number += piece.count("\n")
        was = generated.get(part.name, part.fingerprint).split()
        if not is_told and len(was) > len(part.fingerprint.split()):  # a statement is gone
            yield Edit(file, first, None, (), within=part.name, texts=("", text))
    if generated.keys() - {part.name for part in parts} - {"(imports)"}:
        yield Edit(file, 1, None, (), texts=("", text))
