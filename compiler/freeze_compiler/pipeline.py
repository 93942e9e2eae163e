"""The stages, in order: propose, judge, choose, fence, cut, emit, and judge again."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from freeze.errors import CompileError
from freeze.executor import Backend
from freeze.model import Model, resolve_model
from freeze.tools import Budget, Tool, by_name
from freeze.trace import Trace
from freeze_compiler.backend import emit
from freeze_compiler.choose.contest import Contest
from freeze_compiler.choose.entries import Entry
from freeze_compiler.choose.program import Program, UnfitDraft
from freeze_compiler.choose.succession import refuse_worse
from freeze_compiler.drafts import Draft
from freeze_compiler.drafts.user_replies import heeding
from freeze_compiler.evidence.runs import gather, with_safeguards
from freeze_compiler.evidence.sensitive import Marks
from freeze_compiler.fence import fenced
from freeze_compiler.folder.privacy.disguise import disguise, leaks
from freeze_compiler.folder.privacy.veil import Veil
from freeze_compiler.judge.unrecorded import refuse_unrecorded_files
from freeze_compiler.judge.verdicts import Judge
from freeze_compiler.propose import induce, lift, person
from freeze_compiler.propose import model as by_model
from freeze_compiler.propose.model import ModelDrafts
from freeze_compiler.report import Report


def compile(
    traces: Iterable[Trace],
    *,
    out: str | os.PathLike[str],
    task: str | None = None,
    model: str | Model | None = None,
    drafts: Iterable[str] | Mapping[str, str] = (),
    drafted: ModelDrafts | None = None,
    inherited: Sequence[Draft] = (),
    keep: Collection[str] = (),
    discard: Collection[str] = (),
    accept_worse: bool = False,
    tools: Iterable[Tool] = (),
    executor: Backend | None = None,
) -> Report:
    """Write the graph that does what the traces' runs did. Raises `CompileError`.

    `task` names the `Task`, as in "refunds:task", so that `freeze run` can find its tools.
    `drafts` are scripts for the whole task, to be judged beside the compiler's own. A mapping
    gives them names.
    `drafted` is what a model wrote earlier, as `draft` returns it. A `model` is asked now, and its
    drafts take their place. Without one, none is asked.
    `inherited` are the drafts of an earlier compile, which keep their authors' ranks and fences.
    Edits in `out` are carried over. `keep` and `discard` name those whose conflicts you settle.
    A graph in `out` that does better than the new one is kept, unless you `accept_worse`.
    Traces from before a tool changed are retired. The newest tell which, or else today's `tools`.
    Drafts run where `executor` says, as an agent's code does.
    """
    specs = [one.spec for one in by_name(tools).values()]
    traces = [with_safeguards(one, specs) for one in traces]
    with Judge(gather(traces, tools=specs), executor) as judge:
        given = [*person.drafts(drafts, judge.evidence.imports), *inherited]
        fresh = ModelDrafts() if model is None else _drafted(judge, traces, model)
        written, stale = by_model.drafts(drafted if drafted and not fresh.written else fresh, judge)
        notes = [*[fresh.spent] * (model is not None), *fresh.notes, *stale]

        def built(program: Program) -> Report:
            hidden = disguise(program, traces)
            # To give up an edit is to ask for the generated code, whatever it costs.
            vet = None if accept_worse or discard else partial(refuse_worse, program, Path(out))
            report = emit(hidden, Path(out), task, keep=keep, discard=discard, vet=vet)
            said = (*notes, *program.notes, *report.notes, *leaks(hidden, report))
            return replace(report, notes=said, drafts=program.drafts)

        program = find_program(judge, [*given, *written])
        try:
            return built(program)
        except UnfitDraft as error:
            if program.draft.author != "model":
                raise
            notes.append(f"The model's drafts are not used. With {program.draft.name}: {error}")
            return built(find_program(judge, given))


def draft(
    traces: Iterable[Trace],
    model: str | Model,
    *,
    earlier: ModelDrafts | None = None,
    budget: Budget | None = None,
    tools: Iterable[Tool] = (),
    executor: Backend | None = None,
) -> ModelDrafts:
    """Have a model write drafts, to save and to give to `compile`. Raises `CompileError`.

    `earlier` drafts are kept, and the model is asked only if they fail on a new trace. All of the
    drafting has one `budget`, as a run does. What goes wrong with the model is in the `notes`.
    `tools` and `executor` are as for `compile`.
    """
    traces, specs = list(traces), [one.spec for one in by_name(tools).values()]
    with Judge(gather(traces, tools=specs), executor) as judge:
        return _drafted(judge, traces, model, earlier, budget)


def _drafted(
    judge: Judge,
    traces: Sequence[Trace],
    model: str | Model,
    earlier: ModelDrafts | None = None,
    budget: Budget | None = None,
) -> ModelDrafts:
    refuse_unrecorded_files(judge)
    writer, earlier = resolve_model(model), earlier or ModelDrafts()
    try:
        veil = Veil(judge.evidence, Marks.of(traces))
    except CompileError as error:
        return ModelDrafts(earlier.written, (f"No model was asked for drafts. {error}",))
    return by_model.write(judge, writer, veil, budget or Budget(), earlier)


def find_program(judge: Judge, given: Sequence[Draft] = ()) -> Program:
    """Each author is asked only while a better draft may yet be had. Raises CompileError."""
    refuse_unrecorded_files(judge)
    evidence, contest, refusal = judge.evidence, Contest(judge, fenced), None
    authors: tuple[Callable[[], Sequence[Draft]], ...] = (
        lambda: given,
        partial(lift.drafts, judge, partial(induce.explain, evidence)),
        partial(induce.drafts, evidence),
        lambda: induce.drafts(evidence.without_code()) if contest.guesses_at_prose else [],
    )
    for author in authors:
        try:
            drafts = [] if contest.is_settled else author()
        except CompileError as error:
            drafts, refusal = [], error
        drafts = [heeding(it, evidence.tools, evidence.runs[0].inputs) for it in drafts]
        contest.enter(Entry(draft, judge.verdicts(draft)) for draft in drafts)
    return Program.of(contest, refusal)
