"""What the model is told."""

import reprlib
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from freeze.tools import ToolSpec
from freeze.trace import Call, Step

_INSTRUCTIONS = """\
You carry out a task by writing Python, one step at a time. Each reply has a short thought, then \
one block of code:

```python
rows = some_tool(name=some_input)
print(rows)
```

You then see what it printed. Variables last from step to step. A step that fails is undone, \
except for the tool calls that it made. Call final_answer(value) when the task is done; nothing \
runs after it.

Your code will be compiled into a program that does this task for other inputs, without you. So:
- Use the input variables. Do not type their values.
- Keep results in variables and use those. Do not type back an id, a name or a number that you saw \
printed: pick it out of the result with code.
- Write each condition as an `if`, with every branch that the task describes, even those that this \
run does not take. Write repetition as a loop.
- Do arithmetic, and convert dates and amounts, in code.
- Where only judgement will do, as with the meaning of free text, print the evidence. In the next \
step, assign your verdict to a well-named variable.
- A tool marked "write" changes the real world. Read first, and never write to try something out.

You may import: {imports}.
Files and the network are reached only through the tools, which are already defined:

{tools}"""

_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
_FORMATS = {
    "binary": "bytes",
    "date": "date",
    "date-time": "datetime",
    "decimal": "Decimal",
    "duration": "timedelta",
    "time": "time",
}
_LISTED_CALLS = 30

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 300
_brief.maxlist = _brief.maxdict = 20


def instructions(tools: Sequence[ToolSpec], imports: Iterable[str]) -> str:
    definitions = {
        name: schema
        for spec in tools
        for root in (spec.parameters, spec.returns)
        for name, schema in root.get("$defs", {}).items()
    }
    definitions |= {s.returns["title"]: s.returns for s in tools if "title" in s.returns}
    stubs = [*(_definition(*each) for each in definitions.items()), *map(_stub, tools)]
    public = sorted(name for name in imports if not name.startswith("_"))
    return _INSTRUCTIONS.format(imports=", ".join(public), tools="\n\n".join(stubs) or "(none)")


def folders(readable: Sequence[str], writable: Sequence[str]) -> str:
    granted = [f"\n- read files under {folder}" for folder in readable]
    granted += [f"\n- read and write files under {folder}" for folder in writable]
    return f"\n\nAs an exception, with open() you may:{''.join(granted)}" if granted else ""


def assignment(task: str, inputs: Mapping[str, Any]) -> str:
    variables = "".join(f"\n{name} = {_brief.repr(value)}" for name, value in inputs.items())
    return f"Task: {task}" + (f"\n\nThese variables are defined:{variables}" if inputs else "")


def observation(step: Step, repeated: Sequence[Call]) -> str:
    """What came of a step. `repeated` are the writes that were answered from the record."""
    parts = [f"Printed:\n{step.printed}" if step.printed else "Nothing was printed."]
    if repeated:
        parts.append(
            "These writes had been made before, so they were not made again, and you "
            f"got their earlier results:{_listing(repeated)}"
        )
    if step.error:
        parts.append(f"The step failed, and what it did to variables is undone.\n{step.error}")
        if step.calls:
            parts.append(f"Its tool calls are not undone:{_listing(step.calls)}")
    return "\n\n".join(parts)


def _listing(calls: Sequence[Call]) -> str:
    lines = []
    for call in calls[:_LISTED_CALLS]:
        arguments = ", ".join(f"{k}={_brief.repr(v)}" for k, v in call.arguments.items())
        outcome = f"raised {call.error}" if call.error else f"returned {_brief.repr(call.result)}"
        lines.append(f"\n- {call.tool}({arguments}) {outcome}")
    if len(calls) > _LISTED_CALLS:
        lines.append(f"\n- and {len(calls) - _LISTED_CALLS} more")
    return "".join(lines)


def _stub(spec: ToolSpec) -> str:
    parameters = ", ".join(_field(*each) for each in spec.parameters["properties"].items())
    header = f"def {spec.name}({parameters}) -> {_type(spec.returns)}:  # {spec.effect}"
    notes = [
        f"{name}: {schema['description']}"
        for name, schema in spec.parameters["properties"].items()
        if "description" in schema
    ]
    text = "\n".join([spec.description, *notes]).strip()
    return f"{header}\n" + textwrap.indent(f'"""{text}"""' if text else "...", "    ")


def _definition(name: str, schema: dict[str, Any]) -> str:
    if "properties" not in schema:
        return f"{name} = {_type(schema)}"
    fields = "".join(f"\n    {_field(*each)}" for each in schema["properties"].items())
    return f'class {name}:  # a dict with these keys: read x["key"]{fields}'


def _field(name: str, schema: dict[str, Any]) -> str:
    default = f" = {schema['default']!r}" if "default" in schema else ""
    return f"{name}: {_type(schema)}{default}"


def _type(schema: Any) -> str:
    """A JSON Schema, spelt as a Python annotation."""
    match schema:
        case {"$ref": str(reference)}:
            return reference.rpartition("/")[2]
        case {"anyOf": options} | {"oneOf": options}:
            return " | ".join(map(_type, options))
        case {"const": value}:
            return _type({"enum": [value]})
        case {"enum": values}:
            return f"Literal[{', '.join(map(repr, values))}]"
        case {"format": kind} if kind in _FORMATS:
            return _FORMATS[kind]
        case {"prefixItems": items}:
            return f"tuple[{', '.join(map(_type, items))}]"
        case {"type": "array"}:
            return f"{'set' if schema.get('uniqueItems') else 'list'}[{_type(schema.get('items'))}]"
        case {"title": str(name), "properties": _}:
            return name
        case {"type": "object"}:
            values = _type(schema.get("additionalProperties"))
            return "dict" if values == "Any" else f"dict[str, {values}]"
        case {"type": str(kind)}:
            return _TYPES[kind]
    return "Any"
