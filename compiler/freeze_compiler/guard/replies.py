"""A tool's reply must look like those that the runs accepted."""

import re
from os.path import commonprefix

from freeze.guards import is_refusal
from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.refusals import outline
from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import rewrite
from freeze_compiler.ir.library import guard
from freeze_compiler.ir.node import Node
from freeze_compiler.prune import own_terms
from freeze_compiler.search.bank import Bank
from freeze_compiler.search.values.leaves import is_prose


def check_replies(body: s.Body, bank: Bank) -> s.Body:
    observed = _observed(body)

    def checked(node: Node) -> Node:
        if not isinstance(node, t.Read | t.Call):
            return node
        if bank.evidence.tools[node.tool].effect == "read":
            return _checked_read(node, bank.world.calls(node.tool))
        calls = [c for run in bank.evidence.runs for c in run.writes if c.tool == node.tool]
        if node.tool in bank.attempted:
            refused = [c for run in bank.evidence.runs for c in run.refused if c.tool == node.tool]
            if all(isinstance(call.result, str) for call in (*calls, *refused)):
                return guard("expect_reply", node, *map(t.Const, _forms(calls) + _forms(refused)))
        if (
            node.tool in observed
            or not calls
            or any(call.result is None or call.error for call in calls)
        ):
            return node
        if all(isinstance(call.result, str) for call in calls):
            return guard("expect_reply", node, *map(t.Const, _forms(calls)))
        can_refuse = all(
            isinstance(c.result, dict | bool) and not is_refusal(c.result) for c in calls
        )
        return guard("expect_reply", node) if can_refuse else node

    return rewrite(body, checked)


def _observed(body: s.Body) -> set[str]:
    """The tools whose replies the program itself looks at to choose its way."""
    tested = {name for one in s.walk(body) if isinstance(one, s.If) for name in one.test.free}
    return {
        call.tool
        for one in s.walk(body)
        if isinstance(one, s.Assign) and s.bound(one.target) & tested
        for call in own_terms(one)
        if isinstance(call, t.Call) and _reads_words(body, one.target)
    }


def _reads_words(body: s.Body, reply: t.Term) -> bool:
    tests = (one.test for one in s.walk(body) if isinstance(one, s.If))
    fields = {item.base for test in tests for item in test.find(t.Item)}
    return reply not in fields


def _checked_read(read: t.Read | t.Call, calls: list[Event]) -> t.Term:
    """A look-up that answers with a name or an id may also answer "not found"."""
    replies = [call.result for call in calls if not call.error]
    if not replies or not all(isinstance(reply, str) for reply in replies):
        return read
    if isinstance(read, t.Call) and len(replies) > 1 and (forms := _forms(calls)):
        return guard("expect_reply", read, *map(t.Const, forms))
    if any(
        is_refusal(reply)
        or (is_prose(reply) and isinstance(read, t.Read))
        or ("\n" in reply and isinstance(read, t.Read))
        for reply in replies
    ):
        return read
    return guard("expect_reply", read)


def _forms(calls: list[Event]) -> list[str]:
    """What the replies have in common, or none if that is nothing."""
    forms = sorted({outline(call) for call in calls if not call.error})
    if len(forms) > 1:
        start = re.sub(r"[^\W_]+$|[#*]$", "", commonprefix(forms))
        end = re.sub(
            r"^[^\W_]+|^[#*]", "", commonprefix([form[len(start) :][::-1] for form in forms])[::-1]
        )
        forms = [re.sub(r"\*[\W_]*\*", "*", f"{start}*{end}")]
    return [
        form for form in forms if re.search(r"[^\W_]|#", form) and not _is_one_code(form, calls)
    ]


def _is_one_code(form: str, calls: list[Event]) -> bool:
    """A reference of mixed letters and digits, seen too rarely to tell which of them are fixed."""
    return len(calls) < 3 and bool(re.search(r"#[a-zA-Z]|[a-z]#", form))
