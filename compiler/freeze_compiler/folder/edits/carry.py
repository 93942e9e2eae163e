"""Brings what was edited or added in a graph's folder into a newly written one."""

import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from freeze.errors import CompileError
from freeze.runtime.folder import promotion
from freeze.runtime.folder.manifest import SECOND_OPINION, contents
from freeze_compiler.folder.edits import names
from freeze_compiler.folder.edits.conflicts import Conflict, described
from freeze_compiler.folder.edits.generated import MANIFEST, Generated, text_of
from freeze_compiler.folder.edits.merge_file import Merge
from freeze_compiler.folder.edits.parts import Part, is_divisible, split


def carry(
    folder: Path,
    draft: Path,
    *,
    keep: Collection[str],
    discard: Collection[str],
    sort_imports: Callable[[Path, list[str]], None],
) -> tuple[str, ...]:
    """Change the draft, and name the edits that it now has. Raises CompileError on a conflict."""
    old, new = Generated.read(folder), Generated.read(draft)
    edited = old.edited() if old else []
    if not (old and new and edited):
        _require_known([*keep, *discard], [], folder)
        return ()
    carrier = _Carrier(old, new, keep, discard)
    for file in edited:
        carrier.bring(file)
    carrier.write_merges(sort_imports)
    conflicts = {one.name: one for one in (*carrier.loose_ends(), *carrier.conflicts)}
    _require_known([*keep, *discard], [*edited, *carrier.edits, *conflicts], folder)
    if open_ := [one for name, one in sorted(conflicts.items()) if name not in keep]:
        raise CompileError(described(folder, open_))
    return tuple(
        name for name in dict.fromkeys(carrier.edits) if name not in (*discard, promotion.FILE)
    )


class _Carrier:
    def __init__(
        self, old: Generated, new: Generated, keep: Collection[str], discard: Collection[str]
    ) -> None:
        self._old, self._new, self._keep, self._discard = old, new, keep, discard
        self._fresh = _code(new.folder)
        self._merges: list[Merge] = []
        self.edits: list[str] = []
        self.conflicts: list[Conflict] = []

    def bring(self, file: str) -> None:
        old, new = self._old, self._new
        if file in self._discard:
            return
        if file == MANIFEST:
            raise CompileError(
                f"{old.folder / file} was edited, but only freeze can write it, so nothing was "
                f"written. Restore it, or compile again with --discard {file}."
            )
        if file in self._keep or (file not in old.files and file not in new.files):
            self._copy(file)
        elif file in old.parts and is_divisible(file):
            self._merge(file)
        elif new.files.get(file) in (old.files.get(file), old.now[file], None):
            self._copy(file)
        else:
            sides = (text_of(side.folder / file) for side in (old, new))
            verb = "edited" if file in old.files else "added"
            self.conflicts.append(Conflict(file, f"you {verb} it, and it is written anew.", *sides))

    def write_merges(self, sort_imports: Callable[[Path, list[str]], None]) -> None:
        draft, mixed = self._new.folder, []
        for merge in self._merges:
            if [one.text for one in merge.parts] == [one.text for one in merge.yours] or (
                self._new.files.get(merge.file) == self._old.files[merge.file]
                and not set(merge.edits) & set(self._discard)
            ):
                self._copy(merge.file, noted=False)
            elif merge.parts:
                ending = "\r\n" if b"\r\n" in (self._old.folder / merge.file).read_bytes() else "\n"
                text = "".join(one.text for one in merge.parts)
                (draft / merge.file).write_text(text, "utf-8", "surrogateescape", ending)
                mixed.append(merge.file)
        if not self.conflicts:
            sort_imports(draft, [file for file in mixed if file.endswith(".py")])
        if (second := f"{SECOND_OPINION}.py") in self._old.files.keys() - self._old.now.keys():
            (draft / second).unlink(missing_ok=True)  # it would object to the edits
        # Every other file that was deleted comes back, since that is how a folder is mended.
        if "decisions.py" in self._old.files.keys() - self._old.now.keys():
            uses = (name for _, name in _uses(_code(draft), but="decisions"))
            if not any(name.startswith("decisions.") for name in uses):
                (draft / "decisions.py").unlink(missing_ok=True)

    def loose_ends(self) -> Iterator[Conflict]:
        """Code that uses or changes what one side has taken away."""
        merged, yours = _code(self._new.folder), _code(self._old.folder)
        uses = list(_uses(merged))
        present = _defined(merged)
        for merge in self._merges:
            for part in merge.deleted:
                label = merge.label(part)
                changed = part.fingerprint != merge.base[part.name]
                if any(name == label for _, name in uses) and (changed or label not in present):
                    reason = "you removed it, and the new graph needs it."
                    yield Conflict(label, reason, "", part.text)
                elif changed and merge.module == "nodes" and part in merge.new:
                    reason = "you removed or renamed it, and the new graph changes it."
                    yield Conflict(label, reason, "", part.text)
                present.add(label)
        gone = (_defined(yours) | _defined(self._fresh)) - present
        for (module, part), name in uses:
            if name in gone:
                own = f"{module}.py" in self.edits
                label = f"{module}.py" if own else f"{module}.{part.name}"
                if label not in self.edits:  # the new code lacks what an edit took away
                    label = next((e for e in self.edits if e.startswith(_home(name))), label)
                reason = f"{module}.{part.name} would use {name.replace(':', '.')}, which is gone."
                yield Conflict(label, reason)

    def _merge(self, file: str) -> None:
        try:
            yours = split(file, text_of(self._old.folder / file))
        except (SyntaxError, ValueError) as error:
            raise CompileError(
                f"{self._old.folder / file} is not valid Python ({error}), so nothing was written. "
                f"Mend it, or compile again with --discard {file} to have it written anew."
            ) from None
        new = split(file, text_of(self._new.folder / file)) if file in self._new.files else []
        merge = Merge(file, self._old.parts[file], yours, new, self._keep, self._discard)
        self._merges.append(merge)
        self.edits += merge.edits
        self.conflicts += merge.conflicts

    def _copy(self, file: str, *, noted: bool = True) -> None:
        target = self._new.folder / file
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        shutil.copy2(self._old.folder / file, target, follow_symlinks=False)
        self.edits += [file] * noted


def _code(folder: Path) -> dict[str, list[Part]]:
    modules = {}
    for file in filter(is_divisible, contents(folder)):
        with suppress(OSError, SyntaxError, ValueError):
            if file.endswith(".py"):
                modules[file.removesuffix(".py")] = split(file, text_of(folder / file))
    return modules


def _defined(code: dict[str, list[Part]]) -> set[str]:
    return {name for module, parts in code.items() for name in names.defined(module, parts)}


def _uses(code: dict[str, list[Part]], but: str = "") -> Iterator[tuple[tuple[str, Part], str]]:
    for module, parts in code.items():
        for part in parts if module != but else ():
            yield from (((module, part), name) for name in sorted(names.used(module, part)))


def _home(name: str) -> str:
    return name.replace(":", ".").partition(".")[0] + "."


def _require_known(chosen: list[str], edits: list[str], folder: Path) -> None:
    if unknown := [name for name in chosen if name not in edits]:
        known = f"Its edits are: {', '.join(dict.fromkeys(edits))}." if edits else "It has none."
        raise CompileError(f"{folder} has no edit named {unknown[0]!r} to keep or discard. {known}")
