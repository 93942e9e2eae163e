"""Small rewrites that leave the meaning as it is."""

from collections import Counter
from collections.abc import Iterator

from freeze_compiler.propose.induce.ir import flow, library
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import conjoin, conjuncts, negate
from freeze_compiler.propose.induce.ir.node import Node
from freeze_compiler.propose.induce.ir.statements import ends


def flatten(body: s.Body) -> s.Body:
    """Turn an arm that only stops into a guard, and drop what can never run."""
    flat: list[s.Statement] = []
    for statement in body:
        match s.map_bodies(statement, flatten):
            case s.If(t.Const(True), then):
                flat += then
            case s.If(test, (s.Stop(),) as stop, rest):
                flat += [s.If(test, stop), *rest]
            case s.If(test, rest, (s.Stop(),) as stop):
                flat += [s.If(negate(test), stop), *rest]
            case s.If(test, (), otherwise) if otherwise:
                flat.append(s.If(negate(test), otherwise))
            case s.If(test, (s.If(inner, then, ()),), ()):
                flat.append(s.If(conjoin((test, inner)), then))
            case other:
                flat.append(other)
        if ends(tuple(flat)):
            break
    return tuple(flat)


def choices_as_branches(body: s.Body) -> s.Body:
    """A chain of conditional expressions, or one that reads, is clearer as an `if` statement."""

    def branches(target: t.Term, value: t.Term) -> s.Statement:
        if not isinstance(value, t.Choice):
            return s.Assign(target, value)
        return s.If(
            value.test, (branches(target, value.then),), (branches(target, value.otherwise),)
        )

    def rewritten(statement: s.Statement) -> s.Statement:
        match statement:
            case s.Assign(t.Var() as target, t.Choice() as value) if is_tangled(value):
                return branches(target, value)
        return s.map_bodies(statement, choices_as_branches)

    return tuple(map(rewritten, body))


def is_tangled(term: t.Term) -> bool:
    if not isinstance(term, t.Choice):
        return False
    arms = term.then, term.otherwise
    return any(isinstance(arm, t.Choice) or any(arm.find(t.Read)) for arm in arms)


def reading_comprehensions_as_loops(part: Node) -> Node:
    """A comprehension has nowhere to keep a row's read, so it would read again at each use."""
    match part:
        case t.Comprehension("list", element, (t.Clause(target, source, tests),)):
            uses = Counter(read for one in (*tests, element) for read in _each_read(one))
            if any(times > 1 and read.free & target.free for read, times in uses.items()):
                rows = t.Var("_selected")
                turn: s.Statement = s.Do(library.method(rows, "append", element))
                for test in reversed([one for whole in tests for one in conjuncts(whole)]):
                    turn = s.If(test, (turn,))
                loop = s.For(target, source, (turn,))
                return s.Block(
                    "select", (s.Assign(rows, t.Display("list", ())), loop, s.Return(rows))
                )
    return part


def _each_read(part: Node) -> Iterator[t.Read]:
    if isinstance(part, t.Read):
        yield part
    for child in part.children if any(part.find(t.Read)) else ():
        yield from _each_read(child)


def unpack_answers(body: s.Body) -> s.Body:
    """Give each field of a decision a variable: plain values can cross nodes, and answers not."""
    asked = (x for x in flow.parts(body) if isinstance(x, t.Attr) and isinstance(x.base, t.Var))
    targets = {one.target for one in s.walk(body) if isinstance(one, s.Decide)}
    variables = {x: t.Var(f"_field{n}") for n, x in enumerate(asked) if x.base in targets}

    def unpacked(inner: s.Body) -> Iterator[s.Statement]:
        for statement in inner:
            yield s.map_bodies(statement, lambda nested: tuple(unpacked(nested)))
            for field in statement.fields if isinstance(statement, s.Decide) else ():
                if variable := variables.get(own := t.Attr(statement.parts[0], field.name)):
                    yield s.Assign(variable, own)

    return tuple(unpacked(tuple(statement.replace(variables) for statement in body)))
