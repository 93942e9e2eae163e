"""A tool's reply must look like those that the runs accepted."""

from freeze.guards import is_refusal
from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.refusals import forms, reply_forms
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import rewrite
from freeze_compiler.propose.induce.ir.library import guard
from freeze_compiler.propose.induce.ir.node import Node
from freeze_compiler.propose.induce.search.bank import Bank
from freeze_compiler.propose.induce.search.values.leaves import is_prose


def check_replies(body: s.Body, bank: Bank) -> s.Body:
    looking = _looking_about(body)

    def checked(node: Node) -> Node:
        if isinstance(node, s.Try):
            return s.Try(node.body, (_checked_error(node, bank), *node.handler))
        if not isinstance(node, t.Read | t.Call) or node.tool in looking:
            return node
        if bank.evidence.tools[node.tool].effect == "read":
            return _checked_read(node, bank.world.calls(node.tool))
        accepted = bank.evidence.calls_of(node.tool, "write")
        refused = bank.evidence.calls_of(node.tool, "refused")
        handled = _is_tested(body, node)
        tool = bank.evidence.tools[node.tool]
        if tool.asks_user or tool.returns.get("type") == "null":
            return node
        return _checked_write(node, accepted, [x for x in refused if handled and not x.error])

    return rewrite(body, checked)


def _looking_about(body: s.Body) -> set[str]:
    """The tools that a search loop looks with, if a later write will show whether they served."""
    loops = (one for one in s.walk(body) if isinstance(one, s.For) and s.holds(one.body, s.Break))
    tools = {call.tool for loop in loops for call in loop.find(t.Call) if _is_tested(body, call)}
    calls = [
        call
        for one in s.walk(body)
        if isinstance(one, s.Do | s.Assign)
        for call in one.find(t.Call)
    ]
    return tools - {call.tool for call in calls[-1:]}


def _is_tested(body: s.Body, call: Node) -> bool:
    """Whether the program looks at a call's reply to choose its way."""
    tested = {name for one in s.walk(body) if isinstance(one, s.If) for name in one.test.free}
    bindings = (one for one in s.walk(body) if isinstance(one, s.Assign))
    return any(one.value == call and s.bound(one.target) & tested for one in bindings)


def _checked_error(attempt: s.Try, bank: Bank) -> s.Statement:
    """Another kind of error than those recorded, a time-out say, may not call for the same way."""
    tools = {x.tool for one in attempt.body for x in one.nodes if isinstance(x, t.Read | t.Call)}
    calls = (call for run in bank.evidence.runs for call in (*run.reads, *run.refused))
    kinds = {call.error.partition(":")[0] for call in calls if call.error and call.tool in tools}
    return s.Do(guard("expect_error", *map(t.Const, sorted(kinds - {"ArgumentError"}))))


def _checked_write(call: t.Term, accepted: list[Event], refused: list[Event]) -> t.Term:
    """`refused` holds the refusals that the program has a way to deal with."""
    replies = [one.result for one in (*accepted, *refused)]
    if accepted and all(isinstance(reply, str) for reply in replies):
        return guard("expect_reply", call, *map(t.Const, reply_forms(accepted, refused)))
    can_refuse = all(
        isinstance(reply, dict | bool | None) and not is_refusal(reply) for reply in replies
    )
    return guard("expect_reply", call) if accepted and can_refuse else call


def _checked_read(read: t.Read | t.Call, calls: list[Event]) -> t.Term:
    """A look-up that answers with a name or an id may also answer "not found"."""
    calls = [call for call in calls if not call.error]
    if not calls or not all(isinstance(call.result, str) for call in calls):
        return read
    late = isinstance(read, t.Call)
    if late and calls[1:] and (known := forms(calls)):
        return guard("expect_reply", read, *map(t.Const, known))
    documents = not late and any(is_prose(call.result) or "\n" in call.result for call in calls)
    return (
        read
        if documents or any(is_refusal(x.result) for x in calls)
        else guard("expect_reply", read)
    )
