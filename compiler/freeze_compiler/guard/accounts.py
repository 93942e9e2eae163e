"""Everything that the task makes matter must be accounted for, or the writes wait for a model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from freeze_compiler.evidence.matching import is_number
from freeze_compiler.evidence.wording import CUE, QUOTED, SLOT, numbers, says, words
from freeze_compiler.findings import Finding
from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import conjoin, each
from freeze_compiler.ir.library import applied, apply, guard
from freeze_compiler.ir.node import Node
from freeze_compiler.search.attempts import unused_inputs
from freeze_compiler.search.flow import holes
from freeze_compiler.search.rows.comparisons import Test, tests
from freeze_compiler.search.rows.conditions import all_tests
from freeze_compiler.search.rows.filters import open_rows
from freeze_compiler.search.scope import Scope
from freeze_compiler.search.values import leaves

BRANCHING = frozenset({"min", "max", "compare", "changed_by", "expect", "get", "any"})


@dataclass(frozen=True)
class Gap:
    code: str
    reason: str
    part: Node | None = None  # what a test must use to close it


def account_for(body: s.Body, scope: Scope) -> tuple[s.Body, list[Finding]]:
    """A guard where a test shows which side of a gap the runs were on; else a decision."""
    if (
        not any(run.writes for run in scope.bank.evidence.runs)
        and not scope.bank.wording.conditions
        and not unused_inputs(body, scope)
    ):
        return (), []
    checks: list[s.Statement] = []
    findings = []
    for gap in [gap for gap in gaps(body, scope) if gap.part]:
        if gap in gaps((*checks, *body), scope) and (found := list(_one_sided(scope, gap))):
            what = "the same side of the task's condition as in every recorded run"
            checks.append(s.Do(guard("expect", conjoin(found[:3]), t.Const(what))))
            findings.append(Finding("unseen-branch", f"{gap.reason} A guard stops any other case."))
    left = gaps((*checks, *body), scope, guarded=bool(checks))
    return (*checks, *([_gate(body, scope, left)] if left else [])), findings


def gaps(body: s.Body, scope: Scope, *, guarded: bool = False) -> list[Gap]:
    if _judged_first(body):
        return []  # the model reads the whole task, and can say that none of its options fit
    bank = scope.bank
    nodes = {node for statement in body for node in statement.nodes}
    judged = any(map(is_judgement, nodes))
    found = [
        Gap(
            "unused-input",
            f"The input {given.name} varied, and explains nothing that was done.",
            given,
        )
        for given in unused_inputs(body, scope)
        if not judged
    ]
    found += _unused_numbers(scope, nodes)
    if not judged:
        found += _unused_words(scope, nodes)
    if not judged and not guarded:
        found += _unused_tools(scope, nodes)
        found += _ignored_reads(scope, nodes)
    return found or list(_unfollowed(scope, nodes))


def _unfollowed(scope: Scope, nodes: set[Node]) -> Iterator[Gap]:
    """The task's conditions, where the program has nothing that could stand for them."""
    tests = [test for node in nodes for test in _tests(node)]
    governing = {part for test in tests for part in test.nodes}
    filtered = any(isinstance(node, t.Clause) and node.tests for node in nodes)
    judged = any(map(is_judgement, nodes))
    for sentence in scope.bank.wording.conditions if not judged else ():
        premise = re.match(r"(?i)(?:if|unless)\b(?:([^,]*),)?", sentence)
        for name in SLOT.findall(premise[1] or "") if premise else ():
            if (given := t.Input(name)) not in governing and leaves.varies(scope, given):
                yield Gap(
                    "unused-input",
                    f"The task turns on {name}, which no run shows to matter.",
                    given,
                )
        if not tests and (premise or not filtered):
            yield Gap("unseen-branch", f"Every run went the same way at {sentence!r}")


def is_judgement(node: Node) -> bool:
    """Whether a node has a model weigh the task. Naming places to try is not that."""
    return isinstance(node, s.Decide) and node.code != "open-list"


def _judged_first(body: s.Body) -> bool:
    for statement in body:
        if is_judgement(statement):
            return True
        if (
            isinstance(statement, s.For)
            and statement is body[-2:][0]
            and _judged_first(statement.body)
        ):
            return True
        if any(statement.find(t.Call)):
            break
    return False


def _tests(node: Node) -> list[Node]:
    """What a node chooses its way by."""
    match node:
        case s.If(test) | s.While(test):
            return [test]
        case t.Choice(test) if not any(applied(part) == "choose" for part in test.nodes):
            return [test]
        case s.For(_, source) | t.Item(t.Display("dict"), source):
            return [source]
        case s.Try() | t.Logic("or"):
            return [node]
        case s.Return(value):
            return [part for part in value.nodes if applied(part) in ("len", "sum", "sorted")] + [
                value
            ] * isinstance(value, t.Comprehension | t.Binary)
    return [node] if applied(node) in BRANCHING else []


def _unused_numbers(scope: Scope, nodes: set[Node]) -> Iterator[Gap]:
    wording = scope.bank.wording
    values = [node.value for node in nodes if isinstance(node, t.Const)]
    texts = [x for node in nodes if isinstance(node, t.Text) for x in node.pieces] + values
    used = [float(value) for value in values if is_number(value)]
    used += [n for text in texts if isinstance(text, str) for n in numbers(text)]
    limit = r"(?i)\b(more than|less than|fewer than|above|below|over|under|at least|at most|up to|exceed\w*|cap\w*|maximum|minimum)\b"
    for sentence in wording.sentences:
        if not CUE.search(sentence) and not re.search(limit, sentence):
            continue
        plain = re.sub(r"(?i)\d+ decimals?|\d+(:\d\d)? ?[ap]m|\d+:\d\d", "", sentence)
        for number in numbers(plain):
            forms = (
                number,
                number / 100,
                1 + number / 100,
                1 - number / 100,
                number * 60,
                number * 7,
                number + 1,
                number - 1,
            )
            if number > 1 and not any(abs(form - one) < 1e-9 for form in forms for one in used):
                yield Gap(
                    "unseen-branch",
                    f"No run shows what the task's {number} changes.",
                    t.Const(number),
                )


def _unused_words(scope: Scope, nodes: set[Node]) -> Iterator[Gap]:
    """Texts that a condition quotes, and fields that it speaks of."""
    wording = scope.bank.wording
    texts = [str(node.value) for node in nodes if isinstance(node, t.Const)]
    texts += [
        x for node in nodes if isinstance(node, t.Text) for x in node.pieces if isinstance(x, str)
    ]
    texts += [node.name for node in nodes if isinstance(node, t.Keyword | t.Input)]
    spoken = " ".join(texts)
    for sentence in re.split(r"""(?<=[.!?])['"]?\s+(?=[A-Z])""", wording.task):
        for quote in QUOTED.findall(sentence) if CUE.search(QUOTED.sub("", sentence)) else ():
            if not words(SLOT.sub("", quote)) <= words(spoken):
                yield Gap(
                    "unseen-branch",
                    f"No run used the task's {quote}.",
                    t.Const(quote[1:-1].lower()),
                )
    for key in _fields(scope, nodes):
        premises = (
            re.split(r"(?i),|\bthen\b", x[cue.end() :])[0]
            for x in wording.conditions
            for cue in CUE.finditer(x)
            if cue[0].lower() in ("if", "unless", "except", "provided", "when")
        )
        if any(says(SLOT.sub("", premise), key) for premise in premises) and not words(
            key
        ) <= words(spoken):
            yield Gap(
                "unseen-branch",
                f"The task turns on {key}, which no run shows to matter.",
                t.Const(key),
            )


def _fields(scope: Scope, nodes: set[Node]) -> list[str]:
    tools = sorted(
        {node.tool for node in nodes if isinstance(node, t.Read)} | set(_read_by_all(scope))
    )
    results = (call.result for tool in tools for call in scope.bank.world.calls(tool))
    rows = (row for result in results for row in (result if isinstance(result, list) else [result]))
    return list(
        dict.fromkeys(
            key
            for row in rows
            if isinstance(row, dict)
            for key in row
            if isinstance(key, str) and not leaves.is_identifier(key)
        )
    )


def _unused_tools(scope: Scope, nodes: set[Node]) -> Iterator[Gap]:
    bank = scope.bank
    called = {node.tool for node in nodes if isinstance(node, t.Call | t.Read)}
    verbs = {tool.partition("_")[0] for tool in called}
    for name, spec in bank.evidence.tools.items():
        verb = name.partition("_")[0]
        if spec.effect == "write" and verb not in verbs:
            asked = (x for x in bank.wording.conditions if says(SLOT.sub("", x), verb))
            if any(
                words(name) <= words(x) or sum(t.startswith(verb) for t in bank.evidence.tools) == 1
                for x in asked
            ):
                if not any(
                    isinstance(node, t.Const) and f"no call for {name}" == node.value
                    for node in nodes
                ):
                    yield Gap("unseen-branch", f"The task may call for {name}, which no run did.")


def _ignored_reads(scope: Scope, nodes: set[Node]) -> Iterator[Gap]:
    """What every run looked up before writing, where the task has more conditions than the program."""
    bank = scope.bank
    used = {node.tool for node in nodes if isinstance(node, t.Read | t.Call)}
    # A read that some runs made only to word another one.
    used |= {
        x.tool
        for term in bank.reads
        for read in term.find(t.Read)
        if read.tool in used
        for x in read.find(t.Read)
    }
    for tool in _read_by_all(scope):
        prose = all(
            leaves.is_prose(call.result) and isinstance(call.result, str)
            for call in bank.world.calls(tool)
        )
        if tool not in used and (bank.wording.conditions or prose):
            yield Gap("unseen-branch", f"Every run looked at {tool}, and no rule says what for.")


def _read_by_all(scope: Scope) -> list[str]:
    runs = scope.bank.evidence.runs
    early = ({call.tool for call in run.reads if call.epoch == 0} for run in runs)
    return sorted(set.intersection(*early))


def _one_sided(scope: Scope, gap: Gap) -> Iterator[t.Term]:
    """The tests about a gap that held in every run, and for every row."""

    def steady(candidates: list[Test], points: int) -> list[t.Term]:
        about = [x for x in candidates if gap.part in x.term.nodes and x.cost < 3.5]
        about = [
            x
            for x in about
            if not isinstance(x.term, t.Binary)
            or x.term.operator not in ("!=", "not in")
            or isinstance(gap.part, t.Const)
        ]
        cheapest = [x for x in about if x.cost <= about[0].cost + 0.9]
        return [x.term for x in cheapest if x.true == (1 << points) - 1]

    yield from steady(sorted(all_tests(scope), key=lambda test: test.cost), len(scope.points))
    for term in leaves.collections(scope)[:3]:
        capped = any(scope.bank.world.page_size(read.tool) for read in term.find(t.Read))
        if not capped and len(scope.known(term)) == len(scope.points):
            rows = open_rows(scope, term)
            for test in steady(tests(rows.inner, rows.row), len(rows.inner.points)):
                yield apply("all", each(test, rows.row, term, kind="generator"))


def _gate(body: s.Body, scope: Scope, left: list[Gap]) -> s.Decide:
    tools = [call.tool for statement in body for call in statement.find(t.Call)]
    way = tools[0] if tools else "answer"
    chosen = {s.Field("action", None, t.Const((way,))): [way] * len(scope.points)}
    question = f"Does this case call for {way}, as every example did?"
    reason = " ".join(gap.reason for gap in left)
    return holes.decide(scope, t.Var("_go_ahead"), chosen, left[0].code, question, reason)
