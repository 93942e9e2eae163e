"""Says whether a draft's code may run in the host: only if it uses plain names, and no others.

Those reach no file, clock or chance, and no object's insides. Any other code runs confined.
"""

import builtins
import re
from collections.abc import Collection, Iterable

import libcst as cst

from freeze import convert, errors, guards
from freeze_compiler.backend.script import Script
from freeze_compiler.backend.script.watching import Seen, is_table, parts
from freeze_compiler.drafts.syntax import code, value_of

_NAMES = {
    "": """abs all any bool chr dict divmod enumerate filter float format frozenset int isinstance
        iter len list map max min next ord pow range repr reversed round set sorted str sum tuple
        zip decide final_answer""",
    "__future__": "annotations",
    "calendar": "monthrange",
    "collections": "Counter defaultdict deque",
    "datetime": "UTC date datetime time timedelta",
    "decimal": """Decimal InvalidOperation ROUND_CEILING ROUND_DOWN ROUND_FLOOR ROUND_HALF_EVEN
        ROUND_HALF_UP ROUND_UP""",
    "json": "JSONDecodeError dumps loads",
    "math": "ceil fabs floor fsum inf isclose isnan prod sqrt",
    "operator": "itemgetter",
    "re": """DOTALL I IGNORECASE M MULTILINE S VERBOSE X compile escape findall finditer fullmatch
        match search split sub""",
    "statistics": "fmean mean median pstdev stdev",
    "time": "sleep",
    "typing": "Any Literal Optional",
    "freeze.convert": " ".join(convert.__all__),
    "freeze.errors": f"{errors.ConversionError.__name__} {errors.ToolError.__name__}",
    "freeze.guards": " ".join(guards.__all__),
}
_MODULES = frozenset({*_NAMES, "freeze"} - {""})
_ERRORS = (name for name, it in vars(builtins).items() if Exception in getattr(it, "__mro__", ()))
_PATHS = frozenset(
    f"{module}.{name}".lstrip(".") for module, names in _NAMES.items() for name in names.split()
).union(_ERRORS)
# `format` is left out, since a format string can reach any attribute.
_ATTRIBUTES = frozenset(
    """add append appendleft args capitalize casefold clear combine copy count date day days
    difference discard end endswith extend find findall finditer first fromisoformat fromkeys
    fullmatch get group groupdict groups hour index insert intersection isalnum isalpha isdigit
    isocalendar isoformat isoweekday issubset items join keys last ljust lower lstrip maketrans
    match message minute month most_common partition pop popleft quantize remove removeprefix
    removesuffix replace reverse rjust rpartition rsplit rstrip search second seconds setdefault
    sort split splitlines start startswith strftime strip strptime sub time title total_seconds
    translate type_name union update upper values weekday year zfill""".split()  # noqa: SIM905
)
_ORDERLESS = frozenset({"all", "any", "bool", "frozenset", "len", "max", "min", "set", "sorted"})


def is_plain(seen: Seen, replaced: Collection[cst.CSTNode]) -> bool:
    """The `replaced` nodes do not reach the graph."""
    script = seen.script
    unbound = script.flow.of(*script.body).uses - set(script.inputs)
    for node in script.walk():
        if node not in replaced and not _is_plain(script, node, unbound):
            return False
        if _makes_a_set(script, seen, node) and not _is_orderless(script, node, set()):
            return False
    made = (one.call.result for verdict in seen.verdicts for one in verdict.attempt.made)
    given = (value for name in script.inputs for value in seen.values[None, name])
    return not any(is_table(part) for value in (*made, *given) for part in parts(value))


def is_harmless(script: Script, nodes: Iterable[cst.CSTNode]) -> bool:
    """Whether these call nothing of a library's. They may still read its values' attributes."""
    unbound = script.flow.of(*script.body).uses - set(script.inputs)
    return all(
        _is_plain(script, node, unbound)
        or (
            isinstance(node, cst.Attribute)
            and not script.path(node)
            and getattr(script.parent(node), "func", None) is not node
        )
        for node in nodes
    )


def _is_plain(script: Script, node: cst.CSTNode, unbound: set[str]) -> bool:
    if isinstance(node, cst.ClassDef | cst.MatchClass | cst.ImportStar | cst.Asynchronous):
        return False
    if isinstance(node, cst.ImportFrom):
        return not node.relative
    if isinstance(node, cst.ImportAlias):
        is_part = isinstance(script.parent(node), cst.ImportFrom)
        bound = next(script.find(cst.Name, [node.asname or node.name]))
        if not (path := script.path(bound)) or bound.value in script.inputs:
            return False  # the name is bound to something else too, so its uses cannot be told
        return path in _NAMES or path in _PATHS if is_part else code(node.name) in _NAMES
    if any(isinstance(it, cst.Import | cst.ImportFrom) for it in script.around(node)):
        return True
    path, parent = script.path(node), script.parent(node)
    if path in _MODULES:  # a module, which must not be passed on
        return isinstance(parent, cst.Attribute)
    if isinstance(node, cst.Attribute):
        if script.path(node.value) in _MODULES:
            return path in _PATHS
        if node.attr.value == "format" and isinstance(text := value_of(node.value), str):
            return not re.search(r"\{[^:!}]*[.\[]", text)
        return node.attr.value in _ATTRIBUTES and getattr(parent, "target", None) is not node
    if not (mention := script.mention(node)) or mention.owner:
        return True
    is_built_in = mention.name in unbound and hasattr(builtins, mention.name)
    if is_built_in or mention.name.startswith("__"):
        return mention.name in _PATHS
    return not path or path in _PATHS or path in script.tools


def _makes_a_set(script: Script, seen: Seen, node: cst.CSTNode) -> bool:
    """The order of a set of texts differs from process to process, except in the worker."""
    if isinstance(node, cst.BinaryOperation):
        return any(code(it).endswith((".keys()", ".items()")) for it in (node.left, node.right))
    if (mention := script.mention(node)) and not mention.binds and not script.path(node):
        values = seen.values.get(mention.variable, ())
        return any(isinstance(it, set | frozenset) for one in values for it in parts(one))
    return isinstance(node, cst.BaseSet) or script.path(node) in ("set", "frozenset")


def _is_orderless(script: Script, node: cst.CSTNode, met: set[cst.CSTNode]) -> bool:
    if node in met or script.is_tested(node):
        return True
    met.add(node)
    parent = script.parent(node)
    if script.holder(node):
        return all(_is_orderless(script, one, met) for one in script.uses(node))
    if call := script.call_given(node):
        return script.applied(call) in _ORDERLESS and not any(it.keyword for it in call.args)
    match parent:
        case cst.Comparison() | cst.ComparisonTarget() | cst.Expr():
            return True
        case cst.Attribute(attr=cst.Name("pop")):
            return False
        case cst.Attribute(attr=cst.Name("issubset")):
            return True
        case cst.Call() | cst.Attribute() | cst.BinaryOperation():
            return _is_orderless(script, parent, met)
        case cst.CompFor() if rows := script.parent(parent):
            calls = {one.name for one in script.given([rows])} & {*script.tools, "decide"}
            return not calls and _is_orderless(script, rows, met)
    return False
