"""What is amiss with a draft, as its model is told: the run, the line, expected and got."""

import ast
import builtins
from collections import Counter
from collections.abc import Iterator, Sequence
from os.path import commonprefix
from symtable import Symbol, SymbolTable, symtable
from typing import Any

from freeze.model.fences import parsed
from freeze.trace.likeness import same
from freeze_compiler.choose.entries import Entry
from freeze_compiler.evidence.prose import has_prose
from freeze_compiler.evidence.runs import Evidence, Run
from freeze_compiler.evidence.sensitive import OUTPUT
from freeze_compiler.judge.verdicts import Verdict
from freeze_compiler.propose.model.prompt import Veil, fenced, run_text, spelt
from freeze_compiler.propose.model.samples import as_text, sample

_ROOM = 1200
_REPAIR = """\
Find the rule that the script has wrong, and send all of it again in one python block. Never add a \
case for one run. If the task does not say what to do in such a run, raise there. If the run \
itself went against the task or only read in another way, if the replay gave decide a wrong \
answer, or if the script cannot be bettered, say so and send no code."""


def among(entry: Entry) -> list[Verdict]:
    """The gravest first. No script can read as several runs did that each worded their query."""
    stops = (one for one in entry.verdicts if one.outcome == "stops")
    reads = ((one, one.attempt.unknown) for one in entry.verdicts if one.outcome == "unknown")
    unknown = (
        one
        for one, read in reads
        if not (entry.repeated and read and has_prose(read.call.arguments))
    )
    return [*entry.contrary, *stops, *unknown] or [*entry.failures] * (not entry.repeated)


def quotation(source: str, evidence: Evidence, veil: Veil) -> str | None:
    """Why the script cannot be kept even if it repeats the runs: it has learned them by heart."""
    if not (tree := parsed(source)):
        return None
    inputs = Counter(it for run in evidence.runs for it in run.inputs.values() if type(it) is str)
    ids = {it for it, runs in inputs.items() if runs == 1 and _is_id(it, evidence)}
    texts = {one.value for one in ast.walk(tree) if isinstance(one, ast.Constant)}
    if not (quoted := veil.pseudonyms_in(source) or sorted(map(veil.text, ids & texts))):
        return None
    return (
        f"The script holds {sample(quoted, _ROOM)}, from the data of some run. Other runs have "
        "other values, and sensitive ones are shown to you as made-up ones. Take such a value from "
        "an input, a result or the task, and send the whole script again."
    )


def undefined(source: str, evidence: Evidence) -> str | None:
    """No run need reach a misspelt name or a made-up tool, so judging may not find one."""
    try:
        shared = [one for one in _symbols(symtable(source, "draft", "exec")) if one.is_global()]
    except (MemoryError, RecursionError, SyntaxError, ValueError):  # which judging will name
        return None
    known = {*evidence.tools, *evidence.runs[0].inputs, "decide", "final_answer"}
    known |= {name for name in dir(builtins) if not name.startswith("_")}
    known |= {one.get_name() for one in shared if one.is_assigned() or one.is_imported()}
    if not (names := sorted({one.get_name() for one in shared} - known)):
        return None
    return (
        f"The script uses {', '.join(names)}, which is no input, tool or name of its own. Do "
        "without it or import it by name, and send the whole script again."
    )


def request(entry: Entry, told: Sequence[Verdict], new: Sequence[Run], veil: Veil) -> str:
    """`new` are the runs that the model has not seen yet."""
    lines = entry.draft.source.splitlines()
    parts = [f"The script repeats {len(entry.repeated)} of {len(entry.verdicts)} runs."]
    for one in told:
        at = [f"line {one.line}: {it.strip()}" for it in lines[max(one.line - 1, 0) : one.line]]
        given = (sample(veil.value(it.answer, OUTPUT), _ROOM) for it in one.attempt.asked[-2:])
        asked = [f"the replay, which has no model, took decide to give {it}" for it in given]
        facts = "\n".join([*asked, *at, *_facts(one, veil)])
        parts.append(f"On run {one.run.name}:\n{fenced(facts)}")
    return "\n\n".join([*parts, *(run_text(run, veil) for run in new), _REPAIR])


def _symbols(table: SymbolTable) -> Iterator[Symbol]:
    yield from table.get_symbols()
    for inner in table.get_children():
        yield from _symbols(inner)


def _is_id(text: str, evidence: Evidence) -> bool:
    return len(text) > 2 and any(map(str.isdigit, text)) and text not in evidence.brief


def _facts(verdict: Verdict, veil: Veil) -> Iterator[str]:
    attempt, run = verdict.attempt, verdict.run
    if miss := next(attempt.near_misses(), None):
        got, wanted = veil.call(miss[0].call), veil.call(miss[1])
        yield f"expected: {spelt(wanted, _ROOM)}\ngot: {spelt(got, _ROOM)}"
        for name in miss[2]:
            yield _difference(name, wanted.arguments.get(name), got.arguments.get(name))
    elif attempt.strays:
        yield f"expected: no such write\ngot: {spelt(veil.call(attempt.strays[0].call), _ROOM)}"
    elif read := attempt.unknown:
        own = [spelt(veil.call(one), _ROOM) for one in run.calls if one.tool == read.call.tool]
        yield f"expected: one of the run's own reads ({'; '.join(own[-4:]) or 'none of this tool'})"
        yield f"got: {spelt(veil.call(read.call), _ROOM)}, which the record cannot answer"
    elif error := attempt.ending.error:
        yield f"expected: what the run did\ngot: {sample(veil.error(error), _ROOM)}"
    elif due := attempt.tape.due:
        yield f"expected: {spelt(veil.call(due[0]), _ROOM)}\ngot: no such write"
    else:
        answers = (veil.value(it, OUTPUT) for it in (run.output, attempt.ending.output))
        yield _difference("answer", *answers)


def _difference(place: str, wanted: Any, got: Any) -> str:
    """The first one, since samples of two long values may look alike."""
    wanted, got = as_text(wanted), as_text(got)
    keys: Sequence[Any] = ()
    if isinstance(wanted, dict) and isinstance(got, dict) and wanted.keys() == got.keys():
        keys = list(wanted)
    elif isinstance(wanted, list) and isinstance(got, list):
        keys = range(min(len(wanted), len(got)))
    for key in keys if len(repr(wanted)) > _ROOM // 4 else ():
        if not same(wanted[key], got[key]):
            return _difference(f"{place}[{key!r}]", wanted[key], got[key])
    are_texts = isinstance(wanted, str) and isinstance(got, str)
    if are_texts and (start := len(commonprefix([wanted, got])) - 100) > 0:  # noqa: RUF071
        place, wanted, got = f"{place}[{start}:]", wanted[start:], got[start:]
    return f"{place} should be {sample(wanted, _ROOM)}, and is {sample(got, _ROOM)}"
