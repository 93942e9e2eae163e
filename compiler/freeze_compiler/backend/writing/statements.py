"""Turns the author's statements into a graph's, and changes no more than it must."""

import builtins
from collections.abc import Collection, Iterator
from typing import Any

import libcst as cst

from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.script import Script
from freeze_compiler.backend.script.hoisting import TOOLS
from freeze_compiler.backend.script.scopes import Variable
from freeze_compiler.backend.types import model as m
from freeze_compiler.backend.writing.asking import call_of
from freeze_compiler.backend.writing.module import HOMES, Module, quote
from freeze_compiler.drafts.syntax import code, enclosed


class Rewriter(cst.CSTTransformer):
    """`local` are the script's variables that need not be looked up in the state.

    `ending` is what a node's update holds besides the answer.
    """

    def __init__(
        self, plan: Blueprint, module: Module, local: Collection[str], ending: str = ""
    ) -> None:
        self._plan, self._script, self._names = plan, plan.script, plan.names
        self._module, self._local, self._ending = module, local, ending
        self.first: dict[Variable, cst.Name | None] = {}  # the binding that mypy types each by

    def variable(self, name: str) -> str:
        if name in self._local or name not in self._names.fields:
            return self._names.local(name)
        return f"state.{self._names.fields[name]}"

    def annotation(self, kind: m.Type) -> cst.Annotation:
        """`Any`, where the author has given a type's name to something else."""
        for name in (one.name for one in kind.walk() if not isinstance(one, m.Row)):
            mentions = (it for it in self._script.scopes.mentions.values() if it.name == name)
            meanings = {self._script.path(it.node) for it in mentions}
            if meanings - {name, f"{HOMES.get(name)}.{name}"}:
                kind = m.ANY
        return cst.Annotation(cst.parse_expression(self._module.annotation(kind)))

    def leave_Name(self, old: cst.Name, new: cst.Name) -> cst.BaseExpression:
        mention, parent = self._script.mention(old), self._script.parent(old)
        if mention and mention.binds:
            self.first.setdefault(mention.variable, old)
        if old.value in self._plan.graph.flags:
            text = self.variable(old.value)
        elif not mention:
            text = self._keyword(old) if isinstance(parent, cst.Arg) else old.value
        elif self._script.path(old) in self._script.tools and old.value in self._script.tools:
            text = f"tools.{old.value}"
        elif mention.owner or self._script.path(old) or isinstance(parent, cst.NameItem):
            text = self._names.variable(mention)
        else:
            text = self.variable(old.value)
        return _in_place_of(new, cst.parse_expression(text)) if text != old.value else new

    def leave_Attribute(self, old: cst.Attribute, new: cst.Attribute) -> cst.BaseExpression:
        if old not in self._plan.fields or self._holds_answer(old.value):
            return new
        strings = [it for it in self._script.around(old) if isinstance(it, cst.FormattedString)]
        mark = next((it for it in "\"'" if it not in {str(one.quote) for one in strings}), None)
        key = f"{mark}{old.attr.value}{mark}"
        if mark is None:  # before Python 3.12, an f-string cannot hold its own quotation marks
            self._module.imports("typing", "Final")
            key = f"KEY_{old.attr.value.upper()}"
            self._module.constant(f"{key}: Final = {quote(old.attr.value)}")
        index = cst.SubscriptElement(cst.Index(cst.parse_expression(key)))
        return _in_place_of(new, cst.Subscript(new.value, [index]))

    def leave_Call(self, old: cst.Call, new: cst.Call) -> cst.BaseExpression:
        if decision := self._plan.decisions.get(old):
            self._module.imports(".", "decisions")
            whole = self._holds_answer(old)
            call = call_of(self._plan, self._module, decision, self._rewritten, whole)
            return _in_place_of(new, call)
        if old in self._plan.fields:
            return _in_place_of(new, self._by_key(self._script.applied(old), new))
        mention = self._script.mention(old.func)
        helper = mention.name if mention and not mention.owner else ""
        if not (extras := self._plan.hoisted.extras.get(helper)):
            return new
        given = ("tools" if name == TOOLS else self.variable(name) for name in extras)
        own = [one.with_changes(value=enclosed(one.value)) for one in new.args]
        return new.with_changes(args=[*(cst.Arg(cst.parse_expression(it)) for it in given), *own])

    def leave_Expr(self, old: cst.Expr, new: cst.Expr) -> cst.BaseSmallStatement:
        if not is_return(self._script, old.value):
            return new
        given = cst.ensure_type(new.value, cst.Call).args
        update: Any = cst.parse_expression(f'{{"output": None{self._ending}}}')
        if given:
            update = update.with_deep_changes(update.elements[0], value=enclosed(given[0].value))
        return cst.Return(update)

    def leave_Raise(self, old: cst.Raise, new: cst.Raise) -> cst.Raise:
        if not hands_off(self._script, old):
            return new
        self._module.imports("freeze.guards", "GuardTripped")
        raised: Any = new.exc
        given = getattr(raised, "args", ())
        if given and not any(one.keyword for one in given):
            return new.with_changes(exc=raised.with_changes(func=cst.Name("GuardTripped")))
        said = cst.SimpleString(repr(code(raised))) if not given else raised
        return new.with_changes(exc=cst.Call(cst.Name("GuardTripped"), [cst.Arg(said)]))

    def leave_Global(self, old: cst.Global, new: cst.Global) -> cst.BaseSmallStatement:
        """The script's variables are now a node's."""
        pairs = zip(old.names, new.names, strict=True)
        own = [cst.NameItem(it.name) for was, it in pairs if was.name.value in self._local]
        return cst.Nonlocal(own) if own and self._script.function_of(old) else cst.Pass()

    def leave_Param(self, old: cst.Param, new: cst.Param) -> cst.Param:
        mention = self._script.mention(old.name)
        if old.annotation or not mention or not isinstance(mention.owner, cst.FunctionDef):
            return new
        is_method = isinstance(self._script.function_of(mention.owner), cst.ClassDef)
        if is_method and mention.name in ("self", "cls"):
            return new
        kind = m.ANY if old.star in ("*", "**") else self._plan.types.variable(mention.variable)
        if old.default:
            kind = m.join(kind, self._plan.types.expression(old.default))
        return new.with_changes(annotation=self.annotation(kind), equal=cst.MaybeSentinel.DEFAULT)

    def leave_FunctionDef(self, old: cst.FunctionDef, new: cst.FunctionDef) -> cst.FunctionDef:
        is_top = old in self._plan.hoisted.top
        extras = list(map(self._extra, self._plan.hoisted.extras[old.name.value])) if is_top else []
        kind = "posonly_params" if new.params.posonly_params else "params"
        return new.with_changes(
            params=new.params.with_changes(**{kind: [*extras, *getattr(new.params, kind)]}),
            returns=new.returns or self.annotation(self._plan.types.returned(old)),
        )

    def leave_Assign(self, old: cst.Assign, new: cst.Assign) -> cst.BaseSmallStatement:
        """A variable is annotated where its first value does not tell all that it comes to hold."""
        mention = self._script.holder(old.value)
        if not mention or isinstance(mention.owner, cst.ClassDef):
            return new
        is_own = mention.owner is self._script.function_of(old)
        if not is_own or self.first[mention.variable] is not mention.node:
            return new
        if not (kind := self._plan.types.untold(mention.variable, old.value)):
            return new
        return cst.AnnAssign(new.targets[0].target, self.annotation(kind), enclosed(new.value))

    def _by_key(self, function: str, call: cst.Call) -> cst.BaseExpression:
        """What `attrgetter`, `getattr` or `hasattr` does to a record, done to a dict."""
        if function == "operator.attrgetter":
            self._module.imports("operator", "itemgetter")
            return call.with_changes(func=cst.Name("itemgetter"))
        row, *rest = (code(enclosed(one.value)) for one in call.args)
        form = "({0}).get({1}, {2})" if rest[1:] else "({0})[{1}]"
        return cst.parse_expression(
            ("bool(({1}) in ({0}))" if function == "hasattr" else form).format(row, *rest)
        )

    def _keyword(self, name: cst.Name) -> str:
        """As the helper that it is given to now calls its parameter."""
        scopes, call = self._script.scopes, self._script.call_given(name)
        helper = self._script.mention(call.func) if call else None
        for binding in scopes.bindings(helper.variable) if helper else ():
            for own in scopes.bindings((self._script.parent(binding.node), name.value)):
                return self._names.variable(own)
        return name.value

    def _rewritten(self, value: Any) -> str:
        return code(enclosed(value.visit(self)))

    def _extra(self, name: str) -> cst.Param:
        if name == TOOLS:
            return cst.Param(cst.Name("tools"), cst.Annotation(cst.Name("Tools")))
        kind = self._plan.types.variable((None, name))
        return cst.Param(cst.Name(self._names.local(name)), self.annotation(kind))

    def _holds_answer(self, node: cst.CSTNode) -> bool:
        """Whether this is a decision's answer that is only taken apart, and need be no dict."""
        script, mention = self._script, self._script.mention(node)
        bindings = script.scopes.bindings(mention.variable) if mention else ()
        call = script.assigned(bindings[0]) if len(bindings) == 1 else node
        decision = self._plan.decisions.get(call) if call else None
        if not decision or decision.form != "answer":
            return False
        if holder := script.holder(decision.call):
            is_passed = any(holder.name in each for each in self._plan.hoisted.extras.values())
            is_rebound = len(script.scopes.bindings(holder.variable)) > 1
            if is_passed or is_rebound or holder.name in self._names.fields:
                return False
        own = {one.own for one in decision.fields}
        uses = map(script.parent, script.uses(decision.call))
        return all(isinstance(one, cst.Attribute) and one.attr.value in own for one in uses)


def is_return(script: Script, call: cst.CSTNode | None) -> bool:
    """Whether this is a `final_answer` for which a node can simply return."""
    is_alone = isinstance(script.parent(call), cst.Expr) and call and not script.function_of(call)
    return bool(is_alone) and script.applied(call) == "final_answer"


def hands_off(script: Script, statement: cst.Raise) -> bool:
    """Whether this raises something new, which nothing in the draft would catch."""
    raised = getattr(statement.exc, "func", statement.exc)
    around = list(script.around(statement))
    if not raised or any(isinstance(one, cst.ClassDef) for one in around):
        return False
    is_class = isinstance(statement.exc, cst.Call) or hasattr(builtins, script.path(raised))
    if not is_class or script.path(raised).endswith("GuardTripped") or code(raised)[0].islower():
        return False
    kind = getattr(builtins, script.path(raised), None)
    trying = (one for one in around if getattr(one, "body", None) in around)
    catchers = script.walk() if script.function_of(statement) else trying
    caught = (getattr(builtins, name, None) for one in catchers for name in _caught(script, one))
    return all(
        isinstance(kind, type) and isinstance(one, type) and not issubclass(kind, one)
        for one in caught
    )


def _caught(script: Script, node: cst.CSTNode) -> Iterator[str]:
    """The full names of what a statement catches. An unknown one is ""."""
    if isinstance(node, cst.With):
        yield from ("" for one in node.items if script.applied(one.item).endswith("suppress"))
    for handler in getattr(node, "handlers", ()):
        kinds = [one.value for one in getattr(handler.type, "elements", ())] or [handler.type]
        yield from (script.path(one) if one else "" for one in kinds)


def _in_place_of(old: cst.BaseExpression, new: cst.BaseExpression) -> cst.BaseExpression:
    return new.with_changes(lpar=old.lpar, rpar=old.rpar)
