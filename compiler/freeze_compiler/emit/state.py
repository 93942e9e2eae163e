"""state.py: the inputs, and what crosses from node to node."""

import keyword

from pydantic import BaseModel

from freeze.errors import CompileError
from freeze_compiler.emit.blueprint import Blueprint
from freeze_compiler.emit.module import Module
from freeze_compiler.types import model as m
from freeze_compiler.types.model import Type


def state_source(plan: Blueprint) -> str:
    module = Module("What a run is given, and what its nodes hand to one another.", plan.names.rows)
    module.imports("typing", "TypedDict")
    module.imports("freeze.runtime", "BaseState")
    inputs = dict(plan.types.inputs)
    handed = (name for step in plan.graph.steps for name in step.hands_on)
    changes = {plan.names.variables[name]: plan.types.variables[name] for name in handed}
    changes["output"] = plan.types.output
    if "output" in inputs:
        inputs["output"] = changes["output"] = m.ANY
    module.define("class Inputs(BaseState)", *fields(module, inputs, "input"))
    module.define("class State(Inputs)", *fields(module, changes, "variable"))
    lines = (f"{name}: {module.annotation(kind)}" for name, kind in changes.items())
    module.define("class Update(TypedDict, total=False)", *lines)
    return module.source()


def fields(module: Module, kinds: dict[str, Type], role: str) -> list[str]:
    """The fields of a pydantic model. One that hides a method of the base can only be `Any`."""
    for name in kinds:
        reserved = name.startswith(("_", "model_")) and (name[0] == "_" or name in dir(BaseModel))
        if reserved or keyword.iskeyword(name) or not name.isidentifier():
            raise CompileError(
                f"The {role} {name!r} cannot be a field of a pydantic model. Rename it, and "
                "explore again."
            )
    return [
        f"{name}: {module.annotation(m.ANY if name in dir(BaseModel) else kind, hidden=kinds)}"
        for name, kind in kinds.items()
    ]
