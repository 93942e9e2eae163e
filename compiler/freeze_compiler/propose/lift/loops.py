"""An agent that printed some rows, and typed one write for each, meant a loop over them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from freeze.trace.likeness import same
from freeze_compiler.drafts.changes import Insert, Swap, changed
from freeze_compiler.drafts.script import Place, Script
from freeze_compiler.drafts.syntax import called
from freeze_compiler.evidence.runs import Run
from freeze_compiler.judge.sights import sights
from freeze_compiler.judge.verdicts import Judge, Verdict
from freeze_compiler.propose.lift.trials import typed_tables

_LOOPS = ("for {0} in {1}.items():", "for {0} in {1}:", 'for {0} in {1}.to_dict("records"):')


def rolled(script: Script, run: Run, judge: Judge) -> Iterator[Script]:
    for tool, count in Counter(call.tool for call in run.writes).items():
        sites = (script.place_of[call] for call in script.calls if called(call) == tool)
        tops = list(dict.fromkeys((*one.within, one)[0] for one in sites))
        typed = {*typed_tables(script), *script.inputs, tool}
        if count < 2 or not tops or any(script.flow.of(it.statement).uses - typed for it in tops):
            continue
        if tops[0].bound <= typed or (own := judge.verdict(script.module.code, run)).hangs:
            return
        calls = [call.arguments for call in run.writes if call.tool == tool]
        seen = sights(script, judge, [own], tops[:1])[tops[0]]
        sizes = seen[0].values if seen else {}
        row = next(name for name in ("row", "item", "each_row") if name not in tops[0].bound)
        for name in sorted(it for it in tops[0].bound - typed if sizes.get(f"len({it})") == count):
            for loop in (form.format(row, name) for form in _LOOPS):
                turns = _turns(script, own, judge, tops[0], loop, row)
                if len(turns) == count and (arguments := _arguments(calls, turns)):
                    text = f"{loop}\n    {tool}({arguments})"
                    swaps = (Swap(one.statement, text * (one is tops[0])) for one in tops)
                    yield script.like(changed(script.module, swaps))
                    return


def _turns(
    script: Script, own: Verdict, judge: Judge, at: Place, loop: str, row: str
) -> list[dict[str, Any]]:
    probe = script.like(changed(script.module, [Insert(at.statement, f"{loop}\n    ...")]))
    inside = probe.places[script.places.index(at) + 1]
    seen = sights(probe, judge, [own], [inside])[inside]
    return [{text: it for text, it in one.values.items() if _of(text, row)} for one in seen]


def _of(text: str, name: str) -> bool:
    return text == name or text.startswith((f"{name}[", f"{name}."))


def _arguments(calls: Sequence[Mapping[str, Any]], turns: Sequence[Mapping[str, Any]]) -> str:
    """Some argument must tell the rows apart. One that no field gives stays as first typed."""
    keys = (
        (name, text)
        for name in calls[0]
        for text in turns[0]
        if Counter(repr(it.get(name)) for it in calls)
        == Counter({repr(it.get(text)) for it in turns})
    )
    if not (key := next(keys, None)):
        return ""
    pairs = [(call, it) for call in calls for it in turns if same(it[key[1]], call[key[0]])]
    return ", ".join(f"{name}={_source(name, pairs) or repr(it)}" for name, it in calls[0].items())


def _source(name: str, pairs: Sequence[tuple[Mapping[str, Any], Mapping[str, Any]]]) -> str:
    if all(same(call.get(name), pairs[0][0][name]) for call, _ in pairs):
        return ""
    fields = pairs[0][1]
    return next((it for it in fields if all(same(c.get(name), t.get(it)) for c, t in pairs)), "")
