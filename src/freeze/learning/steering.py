"""Which version serves: the one that has earned it, or the one that a person chooses."""

from pathlib import Path

from freeze.errors import InputError
from freeze.learning.memory import Memory
from freeze.learning.state import State, Version
from freeze.runtime.folder.promotion import NotPromoted, Promotion, ShadowEvidence


def trust_what_has_earned_it(state: State, memory: Memory) -> None:
    for version in reversed(state.in_shadow):
        may_serve = state.pinned is None and state.has_earned_trust(version)
        if may_serve and (not state.rules.promoted or _is_promoted(version, memory)):
            state.trust(version)
            return


def pin(memory: Memory, number: int | None) -> None:
    with memory.changing() as state:
        if number is None:
            state.pinned = None
            trust_what_has_earned_it(state, memory)
            return
        version = _chosen(state, number)
        if version is not state.serving:
            state.trust(version)
        state.pinned = number


def roll_back(memory: Memory) -> None:
    with memory.changing() as state:
        if not (serving := state.serving):
            raise InputError("No version is trusted, so there is none to roll back.")
        state.shunned.append(serving.code)
        state.retire(serving, "It was rolled back.")
        state.pinned = None
        sound = (it for it in state.versions if not it.disagreements and it.trusted_after)
        if earlier := [it for it in sound if it.code not in state.shunned]:
            state.trust(max(earlier, key=lambda it: it.trusted_after or 0))


def folder(memory: Memory, number: int | None) -> Path:
    with memory.changing() as state:
        version = _chosen(state, number)
    return with_evidence(version, memory)


def with_evidence(version: Version, memory: Memory) -> Path:
    """The version's folder, with what its shadow runs and audits have shown so far."""
    counts = version.model_dump(include=set(ShadowEvidence.model_fields))
    ShadowEvidence(**counts).save(path := memory.folder_to_review(version))
    return path


def _is_promoted(version: Version, memory: Memory) -> bool:
    try:
        return Promotion.verified(with_evidence(version, memory)).code == version.code
    except NotPromoted:
        return False


def _chosen(state: State, number: int | None) -> Version:
    if not state.versions:
        raise InputError("There is no version yet. The agent is still exploring the task.")
    version = state.serving or state.versions[-1] if number is None else state.numbered(number)
    if not version:
        known = ", ".join(str(it.number) for it in state.versions)
        raise InputError(f"There is no version {number!r}. The versions are: {known}.")
    return version
