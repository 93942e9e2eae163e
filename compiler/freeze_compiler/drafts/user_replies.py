"""Sees to it that a decision reads each of the user's replies.

Five runs whose users said "yes" bear out a draft that looks for that word, and one that never
looks at all. So a value that is cut from a reply becomes a decision, a reply that is passed over
gets one of its own, and any other code that reads a reply is stopped.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import libcst as cst

from freeze.tools import ASK_USER, ToolSpec
from freeze_compiler.drafts import Draft
from freeze_compiler.drafts.changes import Change, Insert, Swap, bracketed, changed
from freeze_compiler.drafts.identifiers import first_free, listing, spoken
from freeze_compiler.drafts.script import Place, Script, own_nodes
from freeze_compiler.drafts.syntax import TIDIERS, called, code, find
from freeze_compiler.findings import Finding

_BY_CODE = 'raise ValueError("Code reads the user\'s reply, and only decide() may")'
GO_AHEAD = "Does the reply allow what comes next:"
_PLAINLY = "with no refusal, condition or further request?"
_REASON = Finding("open-branch", "No decision of the draft's own reads this reply of the user's.")


def heeding(draft: Draft, tools: Mapping[str, ToolSpec], inputs: Collection[str]) -> Draft:
    if not (ASK_USER in tools and tools[ASK_USER].asks_user and ASK_USER in draft.source):
        return draft
    try:
        script = Script(draft.source, tools, inputs)
    except cst.ParserSyntaxError:  # which the judge will report
        return draft
    reader = _Reader(script)
    changes = [it for call in script.calls if called(call) == ASK_USER for it in reader.of(call)]
    if not changes:
        return draft
    reasons = {**draft.reasons, **dict.fromkeys(reader.questions, _REASON)}
    source = changed(script.module, changes)
    return replace(draft, source=source, reasons=reasons, answers={}, with_figures="")


class _Reader:
    def __init__(self, script: Script) -> None:
        self._script = script
        names = (it for it in find(script.module, cst.Name) if not self._is_label(it))
        self._taken = {*script.inputs, *(it.value for it in names)}
        self.questions: list[str] = []

    def of(self, ask: cst.Call) -> Iterator[Change]:
        """The changes that one call of ask_user needs."""
        place, whole = self._script.place_of[ask], self._tidied(ask)
        match place.line:
            case cst.Assign([cst.AssignTarget(cst.Name(name))], value) if value is whole:
                uses = list(self._uses(name, place))
                cuts = dict.fromkeys(filter(None, (self._cut(it, name) for it in uses)))
                yield from (self._extracted(it, name) for it in cuts)
                takers = {
                    "tool" if self._script.place_of[it] in cuts else self._heeder(it, place)
                    for it in uses
                }
            case cst.Expr(value) if value is whole:
                name, takers = "", set()
            case _:
                if self._heeder(ask, place) != "decision":
                    yield Insert(place.statement, _BY_CODE)
                return
        if "code" in takers or not ask.args or ask.args[0].star:
            yield Insert(place.statement, _BY_CODE)
        elif "decision" not in takers:
            yield from self._judged(ask, whole, name, self._question(place, bool(takers)))

    def _cut(self, use: cst.CSTNode, reply: str) -> Place | None:
        """A line that takes a value out of the reply alone, only to give it to tools."""
        script, place = self._script, self._script.place_of[use]
        match place.line:
            case cst.Assign([cst.AssignTarget(cst.Name(name))], value) if script.is_pure(value):
                is_alone = script.flow.of(value).uses & place.bound == {reply}
                if is_alone and {self._taker(it) for it in self._uses(name, place)} == {"tool"}:
                    return place
        return None

    def _extracted(self, cut: Place, reply: str) -> Change:
        name = code(cst.ensure_type(cut.line, cst.Assign).targets[0].target)
        self.questions.append(question := f"Which {spoken(name)} does the user give?")
        return Swap(cut.statement, f"{name} = decide({question!r}, str, reply={reply})\n")

    def _judged(
        self, ask: cst.Call, whole: cst.CSTNode, name: str, question: str
    ) -> Iterator[Change]:
        self.questions.append(question)
        text = bracketed(given := ask.args[0].value)
        message = text if isinstance(given, cst.Name) and text != name else self._new("message")
        name, flag = name or self._new("reply"), self._new("may_go_on")
        lines = (
            *[f"{message} = {text}"] * (message != text),
            f"{name} = {code(whole).replace(code(ask), f'{ASK_USER}({message})', 1)}",
            f"{flag} = decide({question!r}, bool, message={message}, reply={name})",
            f"if not {flag}:",
            '    raise ValueError("The user\'s reply is unlike those of the recorded runs.")',
        )
        yield Swap(self._script.place_of[ask].statement, "\n".join(lines) + "\n")

    def _question(self, place: Place, is_passed_on: bool) -> str:
        """It names what would be done next, since the reply may ask for something else."""
        script, later = self._script, self._after(place)
        acts = [called(it) for it in script.acts if script.place_of[it] in later]
        writes = [name for name in acts if name != ASK_USER and script.is_write(name)]
        if writes and ASK_USER not in acts[: acts.index(writes[0])]:
            return f"{GO_AHEAD} {listing(writes)}, {_PLAINLY}"
        if writes or is_passed_on:
            return f"Does the reply give what the message asks for, {_PLAINLY}"
        return "Is the user content to have nothing changed, with no further request?"

    def _after(self, place: Place) -> list[Place]:
        """The statements that may run later, in order. After a function's body, any may."""
        places = self._script.places
        at = places.index(place)
        if any(isinstance(it.statement, cst.FunctionDef) for it in place.within):
            return places[at + 1 :] + places[:at]
        loop = next((it for it in place.within if isinstance(it.line, cst.For | cst.While)), place)
        return places[at + 1 :] + places[places.index(loop) : at]

    def _uses(self, name: str, place: Place) -> Iterator[cst.CSTNode]:
        """Of a variable, until it surely has another value."""
        script, blocks = self._script, [it.block for it in (*place.within, place)]
        helpers = (
            it
            for it in script.places
            if any(isinstance(x.line, cst.FunctionDef) for x in it.within)
            and name not in it.bound
            and it is not place
        )
        for later in (*helpers, *self._after(place)):
            for node in own_nodes(later.statement):
                if isinstance(node, cst.Name) and node.value == name and self._is_read(node):
                    yield node
            is_set = isinstance(later.line, cst.Assign) and any(later.block is it for it in blocks)
            if is_set and name in script.flow.of(later.statement).surely:
                return

    def _is_read(self, name: cst.Name) -> bool:
        is_set = isinstance(self._script.parent_of[name], cst.AssignTarget)
        return not (is_set or self._is_label(name))

    def _is_label(self, name: cst.Name) -> bool:
        parent = self._script.parent_of[name]
        return name in (getattr(parent, "keyword", None), getattr(parent, "attr", None))

    def _heeder(self, reply: cst.CSTNode, asked: Place) -> str:
        """As `_taker`. A decision that follows a write, or only words a message, is no heed."""
        script, place = self._script, self._script.place_of[reply]
        if (taker := self._taker(reply)) != "decision":
            return taker
        later = [asked, *self._after(asked)]
        between = later[: later.index(place)] if place in later else []
        calls = (called(it) for it in script.acts if script.place_of[it] in between)
        if any(name != ASK_USER and script.is_write(name) for name in calls):
            return "tool"
        if not isinstance(line := place.line, cst.Assign):
            return taker
        asks = (it for it in script.calls if called(it) == ASK_USER)
        said = {node for ask in asks for node in find(ask, cst.Name)}
        uses = (
            it for name in find(line.targets[0], cst.Name) for it in self._uses(name.value, place)
        )
        return "tool" if all(it in said for it in uses) else taker

    def _taker(self, reply: cst.CSTNode) -> str:
        """Who gets the reply: a "decision", a "tool" that gets it whole, or "code"."""
        parent_of = self._script.parent_of
        node = parent_of[self._tidied(reply)]
        holders = cst.BaseElement | cst.BaseDictElement | cst.List | cst.Tuple | cst.Dict
        while isinstance(node, holders | cst.FormattedStringExpression | cst.FormattedString):
            node = parent_of[node]
        taker = called(parent_of[node]) if isinstance(node, cst.Arg) else ""
        if taker == "decide" and taker not in self._script.tools:
            return "decision"
        return "tool" if taker in (*self._script.tools, "final_answer", "print") else "code"

    def _tidied(self, text: cst.CSTNode) -> cst.CSTNode:
        """The text with any `.strip()` and the like that follow it."""
        method = self._script.parent_of[text]
        if isinstance(method, cst.Attribute) and method.attr.value in TIDIERS:
            return self._tidied(self._script.parent_of[method])
        return text

    def _new(self, name: str) -> str:
        self._taken.add(name := first_free([name], self._taken))
        return name
