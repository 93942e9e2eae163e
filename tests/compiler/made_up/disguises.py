"""Rewrites the reference solution as the steps that an agent might take on one case."""

import ast
from contextlib import suppress
from copy import deepcopy

from tests.compiler.made_up.cases import Finished

IMPORT = "from datetime import date, timedelta"


def disguise(case, rng, style):
    """Each step's code. The style is "code", "calls", or "mixed": code that lapses into calls."""
    return _Agent(case, rng, style).steps


class _Agent:
    """Follows the reference solution in its head, and writes down more or less of it."""

    def __init__(self, case, rng, style):
        self.steps, self._calls = [], []
        self._case, self._rng, self._world = case, rng, case.world()
        self._head = case.namespace(self._world, self._calls) | case.known()
        self._coding, self._lapses = style != "calls", style == "mixed"
        self._types_inputs, self._keywords = rng.random() < 0.4, rng.random() < 0.5
        self._slips = {name for name in ("refusal", "failure") if rng.random() < 0.2}
        w = case.program.words
        self._names = {
            "row": rng.choice([w.item, w.item[0], "item", "x"]),
            "rows": rng.choice([f"matching_{w.item}s", "selected", "todo"]),
            "listed": rng.choice([f"{w.item}s", "data", "result"]),
            "opened": rng.choice([f"{w.case}_id", "new_id"]),
            "figure": rng.choice(["total", "n"]),
        }
        if rng.random() < 0.25:
            needless = ["list_staff()", f"find_{w.group}({case.inputs[w.group]!r})"]
            self.steps.append(f"print({rng.choice(needless)})")
        with suppress(Finished):
            self._follow(ast.parse(case.program.code).body)

    def _follow(self, statements):
        for statement in statements:
            hides = self._lapses and self._rng.random() < 0.6
            if self._coding and hides and isinstance(statement, ast.If):
                self._take_branch(statement)
            elif self._coding and not (hides and self.steps and self._rng.random() < 0.6):
                self._write_code(statement)
            else:
                self._coding = False  # what it has worked out since is in no variable
                self._in_head(statement)

    def _take_branch(self, statement):
        taken = self._in_head(ast.Expr(statement.test))
        self._follow(statement.body if taken else statement.orelse)

    def _in_head(self, statement):
        """Only the calls show, one a step and with their arguments typed out."""
        start = len(self._calls)
        ending = []
        try:
            return self._think(statement)
        except Finished as finished:
            ending = [f"final_answer({finished.args[0]!r})"]
            raise
        finally:
            self.steps += [step for call in self._calls[start:] for step in self._bare(call)]
            self.steps += ending

    def _bare(self, call):
        writes = self._world.tools[call.tool].effect == "write"
        first, value = next(iter(call.arguments.items()), (None, None))
        if writes and first != "title" and self._slip("refusal"):
            wrong = value.partition("@")[0] if "@" in value else value.lstrip(value[:2])
            yield self._printed(call.tool, call.arguments | {first: wrong})
        step = self._printed(call.tool, call.arguments)
        if writes and self._slip("failure"):
            yield step.replace(f"{call.tool}(", f"{call.tool}s(")
        if writes or step not in self.steps:
            yield step

    def _printed(self, tool, arguments):
        given = (f"{name}=" * self._keywords + repr(value) for name, value in arguments.items())
        return f"print({tool}({', '.join(given)}))"

    def _write_code(self, statement):
        code = ast.unparse(self._reworded(statement))
        if isinstance(statement, ast.Assign):
            code += f"\nprint({code.partition(' = ')[0]})"
            if self._slip("failure") and "open_" not in code:
                self.steps.append(f"{code}\nprint({code.partition(' = ')[0]}.no_such_field)")
        if "timedelta" in code:
            code = f"{IMPORT}\n{code}"
        if self.steps and not self._lapses and "print" not in self.steps[-1].split("\n")[0]:
            joins = "no_such_field" not in self.steps[-1] and self._rng.random() < 0.5
            code = f"{self.steps.pop()}\n{code}" if joins else code
        self.steps.append(code)
        self._think(statement)

    def _reworded(self, statement):
        """With its own names for variables, and some values that it has seen typed back."""
        stored = {
            node.id if isinstance(node, ast.Name) else node.arg
            for node in ast.walk(statement)
            if isinstance(node, ast.arg)
            or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
        }
        agent = self

        class Rewording(ast.NodeTransformer):
            def visit_Name(self, node):
                if node.id not in stored and agent._types_back(node.id):
                    return ast.Constant(agent._head[node.id])
                return ast.Name(agent._names.get(node.id, node.id))

            def visit_arg(self, node):
                return ast.arg(agent._names.get(node.arg, node.arg))

            def visit_Subscript(self, node):
                seen = isinstance(node.value, ast.Name) and node.value.id not in stored
                if seen and agent._lapses:
                    return ast.Constant(agent._think(ast.Expr(node)))
                return self.generic_visit(node)

            def visit_FormattedValue(self, node):
                value = self.visit(node.value)
                if isinstance(value, ast.Constant):
                    return ast.Constant(str(value.value))
                return ast.FormattedValue(value, -1)

        return ast.fix_missing_locations(Rewording().visit(deepcopy(statement)))

    def _types_back(self, name):
        if name in self._case.inputs:
            return self._types_inputs
        return name in self._case.meant or (self._lapses and name in ("opened", "figure"))

    def _think(self, statement):
        run = eval if isinstance(statement, ast.Expr) else exec
        return run(ast.unparse(statement), self._head)

    def _slip(self, name):
        """Whether to make this mistake now. Each is made at most once."""
        due = name in self._slips and self._rng.random() < 0.6
        self._slips -= {name} if due else set()
        return due
