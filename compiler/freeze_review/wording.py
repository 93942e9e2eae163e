"""Phrases that `explain`, `diff` and the page share."""

from collections import Counter
from collections.abc import Iterable, Sequence

from freeze.runtime import Manifest
from freeze.text.wording import counted as counted
from freeze.tools import Grants
from freeze.web.showing import brief as brief
from freeze_review.workflow import END, START, Condition, Node, Origin, Source

_SOURCES = {
    "input": "the input {}",
    "tool": "the result of {}",
    "decision": "a model's answer to {}",
    "file": "the file {}",
    "library": "{}",
    "unknown": "{}",
}
_AUTHORS: dict[str | None, str] = {
    "person": "A person wrote its code, and the compiler tried it on the recorded runs.",
    "model": "A model wrote its code, and the compiler tried it on the recorded runs.",
    "lift": "The agent wrote its code in one run, and the compiler tried it on the others.",
    "induce": "The compiler found its code by a search over what the runs read and wrote.",
}
_DECISIONS = {
    "open-value": "chooses a value",
    "open-text": "writes a text",
    "open-row": "picks a row",
    "open-list": "makes a list",
    "open-branch": "chooses the way",
    "marked": "a judgement that its author marked",
    "own-decision": "added by an engineer",
}
_PROTECTIONS = {
    "approve": "may need approval",
    "key": "takes a key",
    "reconcile": "can be reconciled",
    "undo": "can be undone",
}


def listed(items: Iterable[str], joint: str = "and") -> str:
    *rest, last = [*items] or [""]
    return f"{', '.join(rest)} {joint} {last}" if rest else last


def some(names: Sequence[str], most: int = 6) -> str:
    return listed([*names[:most], f"{len(names) - most} more"] if len(names) > most + 1 else names)


def source(one: Source) -> str:
    return _SOURCES[one.kind].format(one.name)


def sources(origin: Origin) -> str:
    libraries = {one for one in origin.sources if one.kind == "library"}
    data, means = (
        listed(map(source, sorted(it))) for it in (origin.sources - libraries, libraries)
    )
    return f"{data}, by way of {means}" if data and means else data or means or "a constant"


def grants(given: Grants | None) -> list[str]:
    """What a confined graph's code may do besides calling its tools."""
    if given is None:
        return []
    versions = {name: f" {version}" for name, version in given.versions.items()}
    return [
        *(f"import {name}{versions.get(name, '')}" for name in given.imports),
        *(f"read files in {folder}/" for folder in given.read),
        *(f"read and write files in {folder}/" for folder in given.write),
    ]


def author(manifest: Manifest) -> str:
    return _AUTHORS.get(manifest.author or manifest.method, "Compiled from the recorded runs.")


def open_for(code: str) -> str:
    """What a decision is for, by the code of its finding."""
    return _DECISIONS.get(code, "a judgement")


def protection(name: str) -> str:
    return _PROTECTIONS.get(name, name)


def protections(names: Iterable[str]) -> str:
    return listed(map(protection, names)) or "has no protection"


def step(name: str) -> str:
    return {START: "start", END: "end"}.get(name, name)


def test(condition: Condition) -> str:
    """Its code, but for the flag with which a graph ends early, which no author wrote."""
    return "the run has no answer yet" if condition.code == "not answered" else condition.code


def when(node: Node, within: Iterable[Condition] = ()) -> str:
    """When a node runs, or something under these conditions within it."""
    route = [] if node.always else list(node.when)
    words, tested = ["on some routes"] * (not node.always and not route), False
    tests = {(one.code, one.is_loop): one for one in (*route, *within)}  # a flag may come twice
    for one in tests.values():
        words.append(f"{'for each' if one.is_loop else 'and' if tested else 'if'} {test(one)}")
        tested = not one.is_loop
    return " ".join(words) or "always"


def left_out_in_turn(outcomes: Sequence[str], runs: int) -> str:
    """What leave-one-out came to. Of these `runs`, some may not have been tried."""
    tally = sorted(Counter(outcomes).items())
    said = listed(f"{'cannot be judged' if it == 'unknown' else it} on {n}" for it, n in tally)
    untried = runs - len(outcomes)
    rest = f" To be quick, {untried} more went untried: `--traces PATH` tries all." * (untried > 0)
    return f"Compiled without each run in turn, the graph {said}.{rest}"
