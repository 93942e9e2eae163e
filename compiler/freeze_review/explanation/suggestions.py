"""Which input to explore next: the one whose run would bear on the most that is in doubt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from freeze_review import wording
from freeze_review.evidence.support import Support, needs
from freeze_review.explanation.risks import Risk

_MOST = 3
_WEIGHTS = {"unseen-branch": 3, "untaken-branch": 3, "thin-evidence": 2, "held-input": 2}
_GATES = ("unseen-branch", "unused-input")  # decisions that stand in for evidence


@dataclass(frozen=True)
class Suggestion:
    """An input for which `where` holds, with new values of `vary`. Run `like` comes close."""

    text: str
    where: tuple[str, ...]
    vary: tuple[str, ...]
    like: str | None
    settles: tuple[str, ...]


def to_explore(support: Support, risks: list[Risk]) -> Iterator[Suggestion]:
    """Each leaves out what those before it would settle."""
    doubts = [one for one in (*risks, *_gates(support)) if one.needs is not None]
    if not doubts:
        yield from _least_travelled(support)
    for _ in range(_MOST):
        if not doubts:
            return
        wanted = dict.fromkeys(one.needs or () for one in doubts)
        where = max(wanted, key=lambda each: _weight(_settled(doubts, each)))
        settled = _settled(doubts, where)
        doubts = [one for one in doubts if one not in settled]
        yield _suggestion(
            support, where, _to_vary(support, settled), [one.reason for one in settled]
        )


def _gates(support: Support) -> Iterator[Risk]:
    for one in support.workflow.manifest.decisions:
        if one.code in _GATES:
            yield Risk(one.code, one.reason, needs=("the case goes the way that no run went",))


def _settled(doubts: list[Risk], where: tuple[str, ...]) -> list[Risk]:
    return [one for one in doubts if set(one.needs or ()) <= set(where)]


def _weight(doubts: list[Risk]) -> int:
    return sum(_WEIGHTS.get(one.code, 1) for one in doubts)


def _to_vary(support: Support, settled: list[Risk]) -> tuple[str, ...]:
    about_inputs = ("held-input", "unused-input", "unvaried-argument")
    said = " ".join(one.reason for one in settled if one.code in about_inputs)
    named = [name for name in support.workflow.inputs if re.search(rf"\b{re.escape(name)}\b", said)]
    by_chance = any(one.code == "chance-constant" for one in settled)
    return tuple(dict.fromkeys([*named, *(support.unvaried_inputs if by_chance else ())]))


def _least_travelled(support: Support) -> Iterator[Suggestion]:
    nodes = [node for node in support.workflow.nodes if needs(node) and support.through(node)]
    if nodes:
        node = min(nodes, key=lambda one: len(support.through(one)))
        share = f"{len(support.through(node))} of {len(support.runs)}"
        reason = f"Nothing stands out. {node.name} has the fewest runs, {share}."
        yield _suggestion(support, needs(node), (), [reason])


def _suggestion(
    support: Support, where: tuple[str, ...], vary: tuple[str, ...], settles: list[str]
) -> Suggestion:
    there = (
        run
        for node in support.workflow.nodes
        for call in (None, *node.writes)
        if where and needs(node, call) == where
        for run in (support.making(node, call) if call else support.through(node))
    )
    like = next(there, None)
    clauses = [f"where {' and '.join(where)}"] * bool(where)
    clauses += [f"with a new value of {wording.listed(vary)}"] * bool(vary)
    text = f"An input {', '.join(clauses) or 'as unlike the recorded ones as you can find'}"
    if like:
        text += f", as in run {like.id} ({wording.brief(support.label(like))})"
    return Suggestion(f"{text}.", where, vary, like.id if like else None, tuple(settles))
