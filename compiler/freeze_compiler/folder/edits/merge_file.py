"""Merges one file of code or Markdown, part by part."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from freeze_compiler.folder.edits import names
from freeze_compiler.folder.edits.conflicts import Conflict
from freeze_compiler.folder.edits.merge_part import Clash, merged, ordered
from freeze_compiler.folder.edits.parts import IMPORTS, Part


@dataclass
class Merge:
    """`base` has the fingerprints of what was generated. `keep` and `discard` settle conflicts."""

    file: str
    base: Mapping[str, str]
    yours: list[Part]
    new: list[Part]
    keep: Collection[str]
    discard: Collection[str]
    parts: list[Part] = field(init=False)
    edits: list[str] = field(init=False, default_factory=list)
    conflicts: list[Conflict] = field(init=False, default_factory=list)
    deleted: list[Part] = field(init=False, default_factory=list)  # by you, in their new form

    def __post_init__(self) -> None:
        yours, new = ({one.name: one for one in side} for side in (self.yours, self.new))
        order = ordered(self.base, list(yours), list(new))
        chosen = (self._choose(name, yours.get(name), new.get(name)) for name in order)
        self.parts = list(self._with_needed_imports([one for one in chosen if one]))

    @property
    def module(self) -> str:
        return self.file.removesuffix(".py")

    def label(self, part: Part) -> str:
        """What the user calls it."""
        if not self.file.endswith(".py"):
            return self.file
        return f"{self.module}.{'imports' if part.kind == 'import' else part.name}"

    def _choose(self, name: str, yours: Part | None, new: Part | None) -> Part | None:
        either, base = yours or new, self.base.get(name)
        assert either
        label = self.label(either)
        if either.kind == "import":
            if not self._is_generated(either):
                self.edits.append(label)
                return None if label in self.discard else either
            return either
        ours, theirs = (one and one.fingerprint for one in (yours, new))
        if ours == base:
            return new
        if ours == theirs:
            if yours and base and self._moved(base, yours):
                return self._settle(label, yours, new, "the code that you changed has moved.")
            return new
        self.edits.append(label)
        if label in self.discard:
            return new
        if not yours:
            self.deleted.append(either)
            return None
        if theirs == base or (not new and name.startswith("test_")):
            return yours
        if not new:
            return self._settle(label, yours, new, "you edited it, and the new graph lacks it.")
        if base and label not in self.keep:
            with suppress(Clash, SyntaxError):
                both = merged(base, yours, new)
                if self.file.endswith(".md") or _is_whole(both, yours, new):
                    return both
        what = "changes the same lines" if base else "has one of that name too"
        verb = "edited" if base else "added"
        return self._settle(label, yours, new, f"you {verb} it, and the new graph {what}.")

    def _settle(self, label: str, yours: Part, new: Part | None, reason: str) -> Part:
        if label not in (*self.keep, *self.discard):
            self.conflicts.append(Conflict(label, reason, yours.text, new.text if new else ""))
        return yours

    def _moved(self, base: str, yours: Part) -> bool:
        """Whether a statement that you took out of a part now stands in another."""
        removed = set(base.split()[2:]) - set(yours.fingerprint.split())
        return any(
            removed & set(one.fingerprint.split()) - set(self.base.get(one.name, "").split())
            for one in self.new
        )

    def _is_generated(self, line: Part) -> bool:
        known = [*self.base.get(IMPORTS, "").split(), *(one.fingerprint for one in self.new)]
        return line.fingerprint in known

    def _with_needed_imports(self, parts: list[Part]) -> Iterator[Part]:
        """Your imports stay as they are. Generated ones, old or new, supply what is still used."""
        generated = [one for one in parts if one.kind == "import" and self._is_generated(one)]
        if not generated:
            yield from parts
            return
        wanted = {name for one in parts for name in names.free(one)}
        own = names.defined("", [one for one in parts if one not in generated])
        wanted -= {name.removeprefix(".") for name in own}
        cut = {}
        for one in sorted(generated, key=lambda it: it not in self.new):
            cut[one] = names.importing(one, wanted)
            wanted -= set(names.imported(one))
        yield from filter(None, (cut.get(one, one) for one in parts))


def _is_whole(both: Part, yours: Part, new: Part) -> bool:
    """Whether each variable that either side's statements read is still set."""
    return names.free(both) <= names.free(yours) | names.free(new)
