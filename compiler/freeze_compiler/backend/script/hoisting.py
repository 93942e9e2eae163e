"""Finds the imports, constants and helpers that mean the same at the top of a module.

The rest stays where its author put it, inside a node.
"""

from dataclasses import dataclass

import libcst as cst

from freeze_compiler.backend.script import Body, Script, block
from freeze_compiler.backend.script.scopes import Mention
from freeze_compiler.backend.script.watching import Seen
from freeze_compiler.drafts.syntax import NOT_A_LITERAL, Definition, children, lone, value_of

# These give the same whenever they are called, and nothing that changes as it is used.
_CONSTANT_MAKERS = frozenset(
    """dict frozenset list set sorted str.maketrans tuple collections.namedtuple datetime.date
    datetime.datetime datetime.time datetime.timedelta decimal.Decimal dataclasses.dataclass
    dataclasses.field enum.auto fractions.Fraction re.compile first_guess known_as
    only_if""".split()  # noqa: SIM905
)
TOOLS = "<tools>"
_Import = cst.Import | cst.ImportFrom


@dataclass(frozen=True)
class Hoisted:
    """`extras` are the tools and variables that each helper at the top must now be given."""

    top: Body
    rest: Body
    extras: dict[str, list[str]]
    names: frozenset[str]


def hoist(script: Script, seen: Seen) -> Hoisted:
    changed = script.flow.of(*script.body).changes
    top = [one for one in script.body if _may_stand_alone(script, seen, one, changed)]
    while True:
        names = frozenset(it.name for one in top for it in _defined(script, one))
        extras = _extras(script, top, names)
        if (kept := [one for one in top if _fits(script, one, names, extras)]) == top:
            return Hoisted(top, [one for one in script.body if one not in top], extras, names)
        top = kept


def _defined(script: Script, statement: cst.CSTNode) -> list[Mention]:
    return [one for one in script.scopes.outer([statement]) if one.binds and not one.within]


def _may_stand_alone(script: Script, seen: Seen, statement: cst.CSTNode, changed: set[str]) -> bool:
    """Whether its names keep one value, in which no run could leave a mark for the next."""
    defined, line = _defined(script, statement), lone(statement)
    if any(one.name in script.inputs for one in defined):
        return False
    if isinstance(line, _Import):
        return all(script.path(one.node) for one in defined)
    if any(len(script.scopes.bindings(one.variable)) > 1 for one in defined):
        return False
    if isinstance(line, Definition):
        return not _keeps_anything(script, line)
    if not isinstance(line, cst.Assign | cst.AnnAssign) or not line.value or not defined:
        return False
    is_sure = line.value in seen.values or value_of(line.value) is not NOT_A_LITERAL
    return (
        (is_sure or len(defined) > 1)
        and all(one.name.lstrip("_")[:1].isupper() for one in defined)
        and all(one.name not in changed or seen.is_atom(one.variable) for one in defined)
        and _is_constant(script, line.value)
    )


def _is_constant(script: Script, value: cst.CSTNode) -> bool:
    calls = map(script.applied, script.find(cst.Call, [value]))
    return not isinstance(value, cst.GeneratorExp) and set(calls) <= _CONSTANT_MAKERS


def _keeps_anything(script: Script, helper: Definition) -> bool:
    """In a cache, a default, a class's attribute or a variable of the script's."""
    decorators = (getattr(one.decorator, "func", one.decorator) for one in helper.decorators)
    if not {script.path(one) for one in decorators} <= _CONSTANT_MAKERS:
        return True
    if any(script.find(cst.Global, [helper])):
        return True
    lasting = [one.default for one in script.find(cst.Param, [helper]) if one.default]
    if isinstance(helper, cst.ClassDef):
        lasting += filter(None, (getattr(lone(one), "value", None) for one in block(helper.body)))
    holders = (cst.BaseList, cst.BaseDict, cst.BaseSet)
    makers = (script.applied(one) for one in lasting)
    if any(isinstance(x, holders) for x in lasting) or {"dict", "list", "set"} & set(makers):
        return True
    for attribute in script.find(cst.Attribute):
        is_set = getattr(script.parent(attribute), "target", None) is attribute
        if is_set and getattr(attribute.value, "value", "") in (helper.name.value, "cls"):
            return True
    return not all(_is_constant(script, one) for one in lasting)


def _extras(script: Script, top: Body, names: frozenset[str]) -> dict[str, list[str]]:
    extras = {}
    for helper in (one for one in top if isinstance(one, Definition)):
        used = dict.fromkeys(one.name for one in script.scopes.outer(script.reach([helper.body])))
        variables = [name for name in used if name in script.variables - names]
        extras[helper.name.value] = [TOOLS] * any(name in script.tools for name in used) + variables
    return extras


def _fits(
    script: Script, statement: cst.CSTNode, names: frozenset[str], extras: dict[str, list[str]]
) -> bool:
    if isinstance(lone(statement), _Import):
        return True
    if not isinstance(statement, cst.FunctionDef):
        at_once = [statement]
    else:
        at_once = [one for one in children(statement) if one is not statement.body]
    for one in script.scopes.outer(at_once):
        is_local = one.name in script.tools or one.name in script.variables - names
        if is_local or (extras.get(one.name) and not one.binds):
            return False
    if not isinstance(statement, cst.FunctionDef) or not extras[statement.name.value]:
        return True
    return _can_be_given(script, statement, set(extras[statement.name.value]) - {TOOLS})


def _can_be_given(script: Script, helper: cst.FunctionDef, variables: set[str]) -> bool:
    """Whether passing these at each call gives the helper what it would have looked up."""
    uses = [one for one in script.scopes.of[None, helper.name.value] if not one.binds]
    if any(getattr(script.parent(one.node), "func", None) is not one.node for one in uses):
        return False
    scopes = [helper, *(scope for one in uses for scope in one.within)]
    if any(variables & script.scopes.locals[scope] for scope in scopes):
        return False
    bindings = [one for name in variables for one in script.scopes.bindings((None, name))]
    if any(
        script.function_of(it.node) or isinstance(script.parent(it.node), Definition)
        for it in bindings
    ):
        return False
    results = (one.value for one in script.find(cst.Return, [helper]))
    is_lazy = any(isinstance(one, cst.Lambda | cst.GeneratorExp) for one in results) or any(
        isinstance(one, cst.Yield | Definition) for one in script.walk([helper.body])
    )
    first = next((n for n, it in enumerate(script.body) if helper in script.reach([it])), 0)
    at_hand = script.flow.of(*script.body[:first]).surely.union(script.inputs)
    return variables <= at_hand and not (is_lazy and bindings)
