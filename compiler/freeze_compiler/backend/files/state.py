"""state.py: the inputs, and what crosses from node to node."""

from collections.abc import Mapping

from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.types.model import BOOL, Type
from freeze_compiler.backend.writing.module import Module


def state_source(plan: Blueprint) -> str:
    module = Module("What a run is given, and what its nodes hand to one another.", plan.names.rows)
    module.imports("typing", "TypedDict")
    module.imports("freeze.runtime", "BaseState")
    names, inputs = plan.names.fields, plan.types.inputs
    changes = {
        names[name]: BOOL if name in plan.graph.flags else plan.types.variable((None, name))
        for step in plan.graph.steps
        for name in step.hands_on
    } | {"output": plan.types.output()}
    module.define(
        "class Inputs(BaseState)", *(field(module, n, it, names) for n, it in inputs.items())
    )
    lines = {
        name: f"{name}: {module.annotation(kind, [*names.values()])}"
        for name, kind in changes.items()
    }
    answered = [f"{plan.names.answered}: bool"] * any(map(plan.answers_early, plan.graph.steps))
    added = (line for name, line in lines.items() if name not in map(names.get, inputs))
    module.define("class State(Inputs)", *added, *(f"{line} = False" for line in answered))
    module.define("class Update(TypedDict, total=False)", *lines.values(), *answered)
    return module.source()


def field(
    module: Module, name: str, kind: Type, names: Mapping[str, str], default: str = ""
) -> str:
    """A field of a pydantic model. `names` has what each field is called in the class."""
    if names[name] != name and not default:
        module.imports("freeze.runtime", "known_as")
        default = f"known_as({module.value(name)})"
    return f"{names[name]}: {module.annotation(kind, names.values())}{default and ' = '}{default}"
