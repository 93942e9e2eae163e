"""Small rewrites that leave the meaning as it is."""

from collections.abc import Iterator
from itertools import count

from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.checker import ends
from freeze_compiler.schedule import flow

_OPPOSITES = {"==": "!=", "in": "not in", "is": "is not"}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}


def negated(test: t.Term) -> t.Term:
    match test:
        case t.Unary("not", operand):
            return operand
        case t.Binary(symbol, left, right) if symbol in _OPPOSITES:
            return t.Binary(_OPPOSITES[symbol], left, right)
    return t.Unary("not", test)


def flatten(body: s.Body) -> s.Body:
    """Turn an arm that only stops into a guard, and drop what can never run."""
    flat: list[s.Statement] = []
    for statement in body:
        match flow.map_bodies(statement, flatten):
            case s.If(test, (s.Stop(),) as stop, rest):
                flat += [s.If(test, stop), *rest]
            case s.If(test, rest, (s.Stop(),) as stop):
                flat += [s.If(negated(test), stop), *rest]
            case s.If(test, (), otherwise) if otherwise:
                flat.append(s.If(negated(test), otherwise))
            case s.If(test, (s.If(inner, then, ()),), ()):
                flat.append(s.If(t.Logic("and", (*_conjuncts(test), *_conjuncts(inner))), then))
            case other:
                flat.append(other)
        if ends(tuple(flat)):
            break
    return tuple(flat)


def _conjuncts(test: t.Term) -> tuple[t.Term, ...]:
    return test.operands if isinstance(test, t.Logic) and test.operator == "and" else (test,)


def unpack_answers(body: s.Body) -> s.Body:
    """Give each field of a decision a variable: plain values can cross nodes, and answers not."""
    numbers = count()
    decisions = (one for one in s.walk(body) if isinstance(one, s.Decide))
    asked = (t.Attr(one.target, field.name) for one in decisions for field in one.fields)
    used = set(flow.parts(body))
    variables = {field: t.Var(f"_field{next(numbers)}") for field in asked if field in used}

    def unpacked(inner: s.Body) -> Iterator[s.Statement]:
        for statement in inner:
            yield flow.map_bodies(statement, lambda nested: tuple(unpacked(nested)))
            if isinstance(statement, s.Decide):
                fields = (t.Attr(statement.target, field.name) for field in statement.fields)
                yield from (s.Assign(variables[one], one) for one in fields if one in variables)

    return tuple(unpacked(tuple(statement.replace(variables) for statement in body)))


def drop_unused(body: s.Body) -> s.Body:
    """A result that nothing reads needs no variable."""
    statements = flow.every_statement(body)
    read = {name for one in statements for part in flow.own_parts(one) for name in part.free}

    def kept(inner: s.Body) -> Iterator[s.Statement]:
        for statement in inner:
            match statement:
                case s.Assign(t.Var(name), value) if name not in read:
                    if any(isinstance(one, t.Apply | t.Read | t.Call) for one in value.nodes):
                        yield s.Do(value)
                case _:
                    yield flow.map_bodies(statement, lambda nested: tuple(kept(nested)))

    return tuple(kept(body))
