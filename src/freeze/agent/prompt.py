"""What the model is told."""

import re
import reprlib
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from freeze.agent import images
from freeze.agent.judge import DECIDE
from freeze.agent.settings import Settings
from freeze.executor.host import DEFAULT_IMPORTS, Outcome
from freeze.journal.secrets import redact
from freeze.model import Message
from freeze.tools import Grants, Task, ToolSpec, is_ask_user
from freeze.trace import Call, Step

_CODING = """\
You carry out a task by writing Python, one step at a time. Each reply has a short thought, then \
one block of code:

```python
rows = some_tool(name=some_input)
print(rows)
```

You then see what it printed, and the value of its last expression. Variables last from step to \
step. A step that fails is undone, except for the tool calls that it made. Call \
final_answer(value) when the task is done; nothing runs after it.

Your code is kept as you write it, and will do this task for other inputs, without you. Look at \
the data if you need to, then write the whole task as code that a colleague would be glad to read:
- Use the input variables. Do not type their values.
- Keep results in variables and use those. Do not type back an id, a name or a number that you saw \
printed: pick it out of the result with code. That holds for the final answer too.
- Write each condition as an `if`, with every branch that the task describes, even those that this \
run does not take. Write repetition as a loop. What you settle in your head is lost.
- Where the task does not say what to do with a case, do not guess: `raise ValueError("why")`, \
before any write. Such a case will be passed on.
- Do arithmetic, and convert dates and amounts, in code. Get today's date, random numbers and new \
ids in code too. Functions, classes, waits and any module that you may import are all fine.
{judging}
- A tool marked "write" changes the real world. Read first, and never write to try something out.

You may import: {imports}.
{outside}

These tools are already defined:

{tools}"""

_BY_DECIDE = """\
- Where only judgement will do, as with the meaning of free text, call decide with a fixed \
question, a list of options or a type, and the evidence by name: \
`urgent = decide("Is the letter urgent?", bool, letter=letter)`. For several facts in one call, \
the type may be a dataclass, a TypedDict or a list such as `list[date]`; add `| None` to what may \
be absent. A model answers that question alone, now and for other inputs. Never use it for what \
code can work out, and never put a keyword search in its place."""

_NO_FILES = "Files and the network are reached only through the tools."
_FILES = """\
The network is reached only through the tools. With open() or a library, and by paths as they are \
spelt here, you may:{granted}
Writing a file is a write. It is saved before the next tool call or when the step ends, unless the \
step fails first. If a library cannot write to a path, give it an open file."""

_FRAMES = "A DataFrame or Series keeps its index and dtypes on its way to or from a tool."
_ROWS = "You have no pandas: a DataFrame is a list of dicts to you, and a Series is a dict."

_BY_HAND = """\
- Where only judgement will do, as with the meaning of free text, print the evidence. In the next \
step, assign your verdict to a well-named variable."""

_CALLING = """\
You carry out a task by calling tools. Each reply is one JSON object, and nothing else:

{{"thought": "why, in brief", "calls": [{{"tool": "some_tool", "arguments": {{"name": "value"}}}}]}}

You then see what each call returned. Put calls in one reply only if none needs another's result. \
Give dates and decimals as text. A tool marked "write" changes the real world: read first, and \
never write to try something out. When the task is done, call final_answer with the one argument \
"answer".

The tools, as Python would declare them:

{tools}"""

# For the compiler's drafter too.
ON_REPLIES = """\
A reply from ask_user is free text. Read each with decide, and never with code: \
`answer = decide("Does the user agree?", ["yes", "no", "only on a condition"], reply=reply)`. \
Make no write on a "no" or on a condition. Build each message from variables, since it will be \
sent to other users too."""

_DRY_RUN = "This is a dry run: each write does nothing and returns None. Go on as if it had worked."

_ANEW = "Only if the task needs one made anew, as after a refusal or if it has been undone: "
_ANEW_AFTER_FAILURE = _ANEW + "call it twice, since the first call gets the earlier result."
_ANEW_NOW = _ANEW + "call it again, and it will be."
_NOT_TAKEN = (
    "Your answer was not taken, since other writes have followed those and may have undone them. "
    "Answer again once you know that the task is done."
)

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
_LONGEST_OUTPUT = 20_000
_MOST_IMAGES = 10  # in one message

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 300
_brief.maxlist = _brief.maxdict = 20


def opening(
    settings: Settings, task: Task, inputs: Mapping[str, Any], briefing: str, base: Path
) -> list[Message]:
    """`base` is the working folder, in which the code starts."""
    shown = images.labelled(dict(inputs))
    # A tool-calling agent has no variables, so it must see each input whole.
    spell = repr if settings.tool_calling else _brief.repr
    title = "The inputs" if settings.tool_calling else "These variables are defined"
    variables = "".join(f"\n{name} = {_cut(spell(value))}" for name, value in shown.items())
    text = f"Task: {task.render(shown)}" + (f"\n\n{title}:{variables}" if inputs else "")
    if settings.heap and (earlier := sorted(settings.heap.names - inputs.keys())):
        text += f"\n\nEarlier tasks set these variables: {', '.join(earlier)}."
    return [
        _say("system", "\n\n".join(_rules(settings, task, base))),
        *(settings.chat or ()),
        _say("user", text + briefing, images.among(dict(inputs))),
    ]


def plan_request(steps_left: int, *, first: bool) -> Message:
    what = "make a plan" if first else "take stock, and plan again"
    return _say(
        "user",
        f"Before you act, {what}: list what you know, what you must still find out, and the steps "
        f"to take. Write it in plain words; nothing in it is run. Steps left: {steps_left}.",
    )


def planned(plan: str) -> list[Message]:
    return [_say("assistant", plan or "(empty)"), _say("user", "Now take the next step.")]


def so_far(messages: Sequence[Message], last: Step, outcome: Outcome) -> list[Message]:
    """A run's chat as a follow-up is shown it, if the `last` step were its end."""
    made = f"Your calls:{_listing(last.calls)}" if last.calls else "You made no call."
    ending = "I gave no answer."
    if outcome.answered:
        ending = f"My answer: {_cut(repr(images.labelled(outcome.answer)))}"
    return [
        *messages[1:],
        _say("assistant", last.reply or "(empty)"),
        _say("user", made),
        _say("assistant", ending),
    ]


def exchange(
    settings: Settings, step: Step, repeated: Sequence[Call], *, renewable: bool, answered: bool
) -> list[Message]:
    """A reply, and what came of it.

    `repeated` are the writes answered from the record, and `renewable` says that some of them can
    be made anew. A step that `answered` is told that its answer was not taken.
    """
    title = "Results" if settings.tool_calling else "Printed"
    parts = [f"{title}:\n{_cut(step.printed)}"] if step.printed else []
    if step.shown is not None:
        parts.append(f"The last expression's value:\n{_cut(step.shown)}")
    if not (settings.tool_calling or step.error):  # printed or not: the next step may act on it
        replies = (it.result for it in step.calls if it.is_message and not it.error)
        parts += [f"The user replied: {_cut(repr(it))}" for it in replies]
    if repeated:
        parts.append(
            "These writes had been made before, so they were not made again, and you "
            f"got their earlier results:{_listing(repeated)}"
        )
    if renewable:
        parts.append(_ANEW_AFTER_FAILURE if step.error else _ANEW_NOW)
    if answered:
        parts.append(_NOT_TAKEN)
    if step.error and settings.tool_calling:
        parts.append(_cut(step.error))
    elif step.error:
        parts.append(
            f"The step failed, and what it did to variables is undone.\n{_cut(step.error)}"
        )
        if step.calls:
            parts.append(f"Its tool calls are not undone:{_listing(step.calls)}")
    pictures = images.among([call.result for call in step.calls])
    return [
        _say("assistant", step.reply or "(empty)"),
        _say("user", "\n\n".join(parts) or "Nothing was printed.", pictures),
    ]


def _rules(settings: Settings, task: Task, base: Path) -> Iterator[str]:
    from freeze.tools.schemas import annotations

    specs = [tool.spec for tool in task.tools]
    answer = {} if task.answer is None else annotations.result_schema(task.answer)
    tools = stubs(specs, answer)
    if settings.tool_calling:
        yield _CALLING.format(tools=tools)
    else:
        imports = sorted(it for it in {*DEFAULT_IMPORTS, *settings.imports} if it[:1] != "_")
        judging = _BY_HAND if any(spec.name == DECIDE for spec in specs) else _BY_DECIDE
        outside = _outside(settings.grants(base))
        yield _CODING.format(
            imports=", ".join(imports), outside=outside, tools=tools, judging=judging
        )
        if re.search(r"\b(DataFrame|Series)\b", tools):
            yield _FRAMES if "pandas" in imports else _ROWS
    if settings.questions and not settings.tool_calling:
        asked = "".join(f"\n- {question}" for question in settings.questions)
        yield f"Earlier runs put these to decide. To ask the same, keep their words:{asked}"
    if answer:
        yield f"The answer must be of this type: {_type(answer)}"
    if any(map(is_ask_user, task.tools)) and not settings.tool_calling:
        yield ON_REPLIES
    if settings.dry_run and not settings.stand_in:
        yield _DRY_RUN
    if settings.instructions.strip():
        yield f"Your instructions:\n{redact(settings.instructions.strip(), task.secrets)}"


def _outside(grants: Grants) -> str:
    granted = [f"\n- read files under {folder}" for folder in grants.read]
    granted += [f"\n- read and write files under {folder}" for folder in grants.write]
    return _FILES.format(granted="".join(granted)) if granted else _NO_FILES


def _say(role: str, text: str, pictures: Sequence[bytes] = ()) -> Message:
    # Printed text may hold a lone surrogate, which no provider's client can send.
    text = text.encode(errors="backslashreplace").decode()
    if not (pictures := list(dict.fromkeys(pictures))):
        return {"role": role, "content": text}
    if len(pictures) > _MOST_IMAGES:
        text += f"\n\nOf {len(pictures)} images, the first {_MOST_IMAGES} are shown."
    parts = [{"type": "text", "text": text}, *map(images.as_part, pictures[:_MOST_IMAGES])]
    return {"role": role, "content": parts}


def _cut(text: str) -> str:
    if (extra := len(text) - _LONGEST_OUTPUT) <= 0:
        return text
    half = _LONGEST_OUTPUT // 2
    return f"{text[:half]}\n[{extra:,} characters are left out here]\n{text[-half:]}"


def stubs(tools: Sequence[ToolSpec], answer: dict[str, Any]) -> str:
    """The tools as Python would declare them, after the types that they and the answer name."""
    results = [*(spec.returns for spec in tools), answer]
    roots = [*(spec.parameters for spec in tools), *results]
    definitions = {name: it for root in roots for name, it in root.get("$defs", {}).items()}
    definitions |= {
        schema["title"]: schema
        for schema in results
        if "title" in schema and schema.keys() != {"title"}
    }
    declared = [*(_definition(*each) for each in definitions.items()), *map(_stub, tools)]
    return "\n\n".join(declared) or "(none)"


def _listing(calls: Sequence[Call]) -> str:
    lines = []
    for call in calls[:_LISTED_CALLS]:
        arguments = ", ".join(
            f"{k}={_brief.repr(images.labelled(v))}" for k, v in call.arguments.items()
        )
        result = _brief.repr(images.labelled(call.result))
        outcome = f"raised {call.error}" if call.error else f"returned {result}"
        lines.append(f"\n- {call.tool}({arguments}) {outcome}")
    if len(calls) > _LISTED_CALLS:
        lines.append(f"\n- and {len(calls) - _LISTED_CALLS} more")
    return "".join(lines)


def _stub(spec: ToolSpec) -> str:
    needed = spec.parameters.get("required", ())
    parameters = ", ".join(
        _field(name, schema) + " = ..." * (name not in needed and "default" not in schema)
        for name, schema in spec.parameters["properties"].items()
    )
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
        case {"title": "DataFrame" | "Series" as name} if "properties" not in schema:
            return str(name)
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
        case {"type": list(kinds)}:
            return " | ".join(_type(schema | {"type": kind}) for kind in kinds)
        case {"type": str(kind)} if kind in _TYPES:
            return _TYPES[kind]
    return "Any"
