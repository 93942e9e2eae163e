"""nodes.py: the author's constants and helpers, and a plain function for each step."""

from collections.abc import Iterator
from itertools import dropwhile

import libcst as cst

from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.cut import Step
from freeze_compiler.backend.script import Body
from freeze_compiler.backend.summaries import summarise
from freeze_compiler.backend.types import model as m
from freeze_compiler.backend.writing.early_calls import Overlapper
from freeze_compiler.backend.writing.module import Module, docstring
from freeze_compiler.backend.writing.statements import hands_off, is_return
from freeze_compiler.drafts.syntax import Statement, code, lone

_ANSWERING = '''\
class Answered(BaseException):
    """Carries the answer out to its node, past any handler of errors."""


def final_answer(answer: Any = None) -> NoReturn:
    raise Answered(answer)
'''
# The runtime hands a run off for these as it is.
_DATA_ERRORS = (
    "AssertionError",
    "IndexError",
    "KeyError",
    "LookupError",
    "TypeError",
    "ValueError",
)


def nodes_source(plan: Blueprint) -> str:
    module = Module("The steps of the task.", plan.names.rows)
    module.imports(".state", "State", "Update")
    module.imports(".tools", "Tools")
    top = cst.Module(plan.top).visit(Overlapper(plan, module, plan.script.variables)).body
    imports = [one for one in top if isinstance(lone(one), cst.Import | cst.ImportFrom)]
    for line in imports:
        module.imports_as_written(code(lone(line)))
    module.add(cst.Module([one for one in top if one not in imports]).code)
    if any(_answers_from_within(plan, step) for step in plan.graph.steps):
        module.imports("typing", "Any", "NoReturn")
        module.add(_ANSWERING)
    for step in plan.graph.steps:
        header = f"def {plan.names.steps[step]}(state: State, tools: Tools) -> Update: ..."
        summary = docstring(summarise(plan, step).summary, 4).replace("\n", "\n    ")
        body = cst.IndentedBlock([cst.parse_statement(summary), *_body(plan, module, step)])
        module.add(code(cst.parse_statement(header).with_changes(body=body)))
    return module.source()


def _body(plan: Blueprint, module: Module, step: Step) -> Body:
    script, names, effects = plan.script, plan.names, plan.script.flow.of(*step.body)
    bindings = [one for one in script.scopes.outer(step.body) if one.binds]
    bound = dict.fromkeys((*(one.name for one in bindings), *effects.surely & {*plan.graph.flags}))
    ending = f', "{names.answered}": True' * bool(step.then)
    rewriter, body = Overlapper(plan, module, bound, ending), list[Statement]()
    needed = step.surely_has & (effects.uses | set(step.hands_on) - effects.surely)
    for name in bound:
        if name in needed and name in names.fields:
            body.append(cst.parse_statement(f"{names.local(name)} = state.{names.fields[name]}"))
            rewriter.first[None, name] = None
        elif (own := [it for it in bindings if it.name == name]) and all(it.within for it in own):
            body.append(cst.parse_statement(f"{names.local(name)}: {module.annotation(m.ANY)}"))
    first, *rest = cst.Module(step.body).visit(rewriter).body
    notes = dropwhile(lambda line: not line.comment, first.leading_lines)
    body += [first.with_changes(leading_lines=list(notes)), *rest]
    if not effects.ends:
        update = (f'"{names.fields[name]}": {rewriter.variable(name)}' for name in step.hands_on)
        body.append(cst.parse_statement(f"return {{{', '.join(update)}}}"))
    if handlers := "".join(_handlers(plan, module, step, ending)):
        attempt = cst.parse_statement(f"try: ...\n{handlers}")
        return [attempt.with_changes(body=cst.IndentedBlock(body))]
    return body


def _handlers(plan: Blueprint, module: Module, step: Step, ending: str) -> Iterator[str]:
    script = plan.script
    if _answers_from_within(plan, step):
        yield f'except Answered as answered:\n    return {{"output": answered.args[0]{ending}}}\n'
    for statement in script.find(cst.Raise, script.reach(step.body)):
        raised = code(getattr(statement.exc, "func", statement.exc)) if statement.exc else ""
        is_kept = not hands_off(script, statement) and raised[:1].isupper()
        if is_kept and raised not in (*_DATA_ERRORS, "GuardTripped"):
            module.imports("freeze.guards", "GuardTripped")
            yield "except Exception as error:\n    raise GuardTripped(error) from error\n"
            return


def _answers_from_within(plan: Blueprint, step: Step) -> bool:
    """From a helper, or from the middle of an expression."""
    script = plan.script
    mentions = (one.node for one in script.given(step.body) if one.name == "final_answer")
    return not all(is_return(script, script.parent(one)) for one in mentions)
