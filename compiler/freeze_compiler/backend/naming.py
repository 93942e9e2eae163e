"""Names all that the generated code defines. The author's own names stay, unless one is needed."""

import re
from collections.abc import Iterator, Mapping

import libcst as cst

from freeze.tools.spec import ASK_USER, is_built_in
from freeze_compiler.backend.cut import Cut, Fork, Step, ways
from freeze_compiler.backend.judgements import Decision
from freeze_compiler.backend.script import Script
from freeze_compiler.backend.script.hoisting import Hoisted
from freeze_compiler.backend.script.scopes import Mention
from freeze_compiler.backend.types import Types
from freeze_compiler.backend.types import model as m
from freeze_compiler.backend.types.model import Row
from freeze_compiler.drafts.identifiers import (
    GENERATED,
    camel,
    field_names,
    first_free,
    member,
    noun,
    singular,
    snake,
)
from freeze_compiler.drafts.syntax import called, code, lone, value_of
from freeze_compiler.evidence.prose import has_prose

_PARTICLE = re.compile("at|back|by|down|for|from|in|into|off|on|out|over|to|under|up|with")
_FILLERS = re.compile(r"(?i)\b(an?|the|this|that|is|are|was|do|does|did|has|have|what|which)\b")
_NEEDED = GENERATED | {"Exception", "bool", "dict", "zip"}
_LONGEST = 36


class Names:
    def __init__(
        self,
        script: Script,
        hoisted: Hoisted,
        graph: Cut,
        decisions: Mapping[cst.CSTNode, Decision],
        types: Types,
    ) -> None:
        self._script, self._hoisted, self._graph = script, hoisted, graph
        self._taken = {one.name for one in script.scopes.mentions.values()} | script.variables
        self._renamed = {name: self._take([f"{name}_"]) for name in sorted(self._taken & _NEEDED)}
        self.decisions: dict[Decision, str] = {}
        self.answers: dict[Decision, str] = {}  # the classes
        for one in decisions.values():
            self.decisions[one] = name = first_free(self._decision(one), self.decisions.values())
            choices = [f"{camel(name.partition('_')[2])}Answer", f"{camel(name)}Answer"]
            self.answers[one] = first_free(choices, self.answers.values(), joint="")

        handed = (name for step in graph.steps for name in step.hands_on)
        kept = [
            name for name in dict.fromkeys((*script.inputs, *handed)) if name not in graph.flags
        ]
        self.fields = field_names(kept, taken={"output"})  # what each variable is in the state
        self.answered = first_free(["answered", "has_answered"], self.fields.values())
        taken = {*self.fields.values(), *hoisted.names, *self._renamed.values(), self.answered}
        self.steps: dict[Step, str] = {}
        for step in graph.steps:
            self.steps[step] = first_free(self._step(step), taken)
            taken.add(self.steps[step])
        self._taken |= taken
        for flag, fork in reversed(graph.flags.items()):
            self.fields[flag] = self._renamed[flag] = self._take(self._flag(fork))

        self.rows: dict[Row, str] = {}
        kinds = [*types.results.values(), *types.inputs.values()]
        self._taken -= set(script.tools) | set(self.steps.values())
        for kind in kinds:
            self.rows |= {row: self._row(row, kind) for row in _rows(kind) if row not in self.rows}
        asked = [field.kind for one in decisions.values() for field in one.fields]
        self.answer_rows = {row: self._row(row, kind) for kind in asked for row in _rows(kind)}

    def variable(self, mention: Mention) -> str:
        """A class's member and an import keep their names, which other code depends on."""
        top = [mention.node, *self._script.around(mention.node)][-1]
        is_apart = mention.name == "state" and top in self._hoisted.top and mention.owner
        if is_apart or isinstance(mention.owner, cst.ClassDef) or self._script.path(mention.node):
            return mention.name
        return self.local(mention.name)

    def local(self, name: str) -> str:
        return self._renamed.get(name, name)

    def spare(self, name: str) -> str:
        """A name that hides nothing in nodes.py."""
        return first_free([name], {*self._taken, *self.steps.values()})

    def decided_in(self, step: Step) -> list[Decision]:
        reached = set(self._script.find(cst.Call, self._script.reach(step.body)))
        return [one for one in self.decisions if one.call in reached]

    def _take(self, candidates: Iterator[str] | list[str], joint: str = "_") -> str:
        self._taken |= {name := first_free(candidates, self._taken, joint=joint)}
        return name

    def _row(self, row: Row, whole: m.Type) -> str:
        listed = m.of("list", row) in whole.walk()
        word = noun(row.label, listed=listed)
        word = f"{word}_{member(word)}" if listed and member(word) != singular(word) else word
        name = camel(singular(word))
        return self._take([name, f"{name}Row", f"{camel(row.label)}Row"], joint="")

    def _decision(self, decision: Decision) -> Iterator[str]:
        first, holder = decision.fields[0], self._script.holder(decision.call)
        subject = snake(first.name)
        if decision.form != "lone":
            subject = snake(code(decision.kind).removesuffix("Answer"))
        elif first.name == "answer" and isinstance(decision.question, str):
            subject = "_".join(snake(_FILLERS.sub("", decision.question)).split("_")[:4])
        is_prose = any(has_prose(one.answer) for one in decision.asked)
        verb = "draft" if is_prose else "judge" if first.kind == m.BOOL else "find"
        if first.options or any(isinstance(one, m.Options) for one in first.kind.walk()):
            verb = "choose"
        name = f"{'read' if decision.form == 'record' else verb}_{subject or 'answer'}"
        yield name
        if holder:
            yield f"{verb}_{snake(holder.name)}"
        uses = self._script.uses(decision.call)
        yield from (
            f"{name}_for_{snake(fed[0])}" for fed in map(self._script.parameter_given, uses) if fed
        )
        yield f"{name}_again"

    def _step(self, step: Step) -> Iterator[str]:
        script = self._script
        handed = [snake(name) for name in step.hands_on if name not in self._graph.flags]
        if writes := script.calls(step.body, "write"):
            yield from self._writing(step, writes)
        elif decisions := self.decided_in(step):
            name = self.decisions[decisions[0]]
            yield _for_each(name) if loop_of(script, decisions[0].call) else name
        elif not step.then and script.may_call(step.body, "final_answer"):
            match lone(step.body[-1]):
                case cst.Expr(value=cst.Call(args=[cst.Arg(value=cst.SimpleString() as text)])):
                    yield from _short([f"answer_{snake(value_of(text))}"] * (len(step.body) == 1))
            yield "finish" if len(step.body) == 1 else "work_out_answer"
            yield "finish_otherwise"
        elif nouns := looked_up(script, step):
            yield from _short(f"look_up_{'_and_'.join(it)}" for it in (nouns, nouns[-1:]))
            yield from (f"look_up_{name}" for name in reversed(handed))
            yield "look_up"
        elif handed:
            yield from (f"work_out_{name}" for name in reversed(handed))
        elif isinstance(lone(step.body[-1]), cst.Raise):
            yield "hand_off"
        else:
            own = script.variables - self._hoisted.names
            topics = (it.name for it in script.scopes.outer(step.body) if it.name in own)
            yield from (f"check_{snake(name)}" for name in topics)
            yield "check"

    def _writing(self, step: Step, writes: list[str]) -> Iterator[str]:
        script = self._script
        if all(map(is_built_in, writes)):
            is_writing = "files.write" in writes
            yield from ("write_file", "write_another_file") if is_writing else ("change_files",)
            return
        writes = [one for one in writes if not is_built_in(one)]
        if subject := asked_for(script, step):
            yield f"ask_for_{subject}"
        name = snake(writes[0]) or "act"
        own = script.calls_of(writes[0], step.body)
        for helper in (called(one) for one in script.find(cst.Call, step.body)):
            is_own = helper in self._hoisted.extras and not own
            if is_own and (writes[1:] or len(script.scopes.of[None, helper]) > 2):
                yield from (f"{snake(helper)}_{word}" for word in self._told_apart(step, helper))
                yield f"do_{snake(helper)}"
        if own and (loop := loop_of(script, own[0])):
            if writes[1:] and (row := row_of(loop)):
                yield f"{'try' if any(script.find(cst.Break, [loop])) else 'handle'}_each_{row}"
            yield _for_each(name)
        elif writes[1:]:
            is_either = any(isinstance(it, cst.If) for one in own for it in script.around(one))
            joint = "or" if is_either else "and"
            yield from _short([f"{name}_{joint}_{snake(writes[1])}"] * (len(writes) == 2))
            yield f"{name}_and_more"
        told = [f"{name}_{word}" for word in self._told_apart(step, writes[0])]
        has_twins = len(script.scopes.of[None, writes[0]]) > len(own)
        yield from (*told, name) if has_twins else (name, *told)
        yield from (f"{name}_again", f"do_{name}")

    def _told_apart(self, step: Step, function: str) -> Iterator[str]:
        """Words for the arguments that this node gives the function, and no other does."""
        script = self._script
        calls = script.calls_of(function)
        own = [one for one in script.find(cst.Call, step.body) if one in calls]
        shared = {code(it.value) for one in calls if one not in own for it in one.args}
        given = [it.value for one in own[:1] for it in one.args if code(it.value) not in shared]
        texts = [text for one in given if isinstance(text := value_of(one), str)]
        names = [one.name for one in script.scopes.outer(given) if not script.path(one.node)]
        yield from (word for word in map(snake, (*texts, *names)) if 0 < len(word) < 20)

    def _flag(self, fork: Fork) -> Iterator[str]:
        other = set(ways(fork.otherwise))
        own = [self.steps[step] for step in ways(fork.then) if step and step not in other]
        yield from (f"should_{name}" for name in own)
        yield "should_go_on"


def looked_up(script: Script, step: Step) -> list[str]:
    """The things that a node reads: as its author called them, or else after their tools."""
    found = {}
    for tool in script.calls(step.body, "read"):
        holders = map(script.holder, script.calls_of(tool, step.body))
        held = next((snake(one.name) for one in holders if one), "")
        word = "files" if is_built_in(tool) else noun(tool)
        is_named = len(held) > 3 and (held in word or word == snake(tool))
        found[tool] = held if is_named else word
    return list(dict.fromkeys(found.values()))


def asked_for(script: Script, step: Step) -> str:
    """What a node's one message is to find out: the name of the next decision's answer."""
    writes = script.calls(step.body, "write")
    own = script.calls_of(ASK_USER, step.body) if writes == [ASK_USER] else []
    if len(own) != 1 or loop_of(script, own[0]):
        return ""
    calls = list(script.find(cst.Call))
    later = (it for it in calls[calls.index(own[0]) + 1 :] if called(it) in (ASK_USER, "decide"))
    holder = (
        script.holder(call) if (call := next(later, None)) and called(call) == "decide" else None
    )
    name = snake(holder.name) if holder else ""
    is_flag = re.search(r"^(is|has|may|can|wants)_|(ed|ees)$", name)
    return "" if is_flag else name


def loop_of(script: Script, node: cst.CSTNode) -> cst.CSTNode | None:
    loops = (cst.For, cst.While, cst.BaseComp)
    return next((one for one in script.around(node) if isinstance(one, loops)), None)


def row_of(loop: cst.CSTNode) -> str:
    """What a loop's author called each of its rows."""
    target = getattr(getattr(loop, "for_in", loop), "target", None)
    return snake(code(target).split(",")[0]) if target else ""


def _rows(kind: m.Type) -> list[Row]:
    return list(dict.fromkeys(one for one in kind.walk() if isinstance(one, Row)))


def _short(names: Iterator[str] | list[str]) -> list[str]:
    return [name for name in names if len(name) <= _LONGEST and not name.endswith("_")]


def _for_each(tool: str) -> str:
    """`delete_each_event`, `draw_each`, `refer_each_to_welfare`."""
    verb, _, rest = tool.partition("_")
    is_phrasal = not rest or _PARTICLE.fullmatch(rest.rpartition("_")[2])
    return f"{tool}_each" if is_phrasal else f"{verb}_each_{rest}"
