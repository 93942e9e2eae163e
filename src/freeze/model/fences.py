"""Finding the code or the JSON in a model's reply, apart from what it only thinks or quotes."""

import ast
import json
import re
import textwrap
import warnings
from dataclasses import dataclass
from typing import Any

from freeze.model.replies import Unusable, after_reasoning

# An opening fence may follow prose on its line, and a closing one may follow code.
_PART = re.compile(
    r"""
    (?P<observation>^(?:Observation|Printed):)
    | (?:(?:^|(?<=>))[ \t]*+(?:Code:[ \t]*+)?|(?=<\w+>[ \t]*+\n))
      <(?P<tag>code|tool_call)>(?!\s*+```)(?P<inside>.*?)(?P<close></(?P=tag)>|\Z)
    | (?P<fence>`{3,}+)[ \t]*+(?P<language>[\w+#-]*+)[^`\n]*+\n
      (?P<body>.*?)
      (?P<end>^[ \t]*(?P=fence)`*(?=[ \t]*$|<)|(?P=fence)\s*\Z|\Z)
    | `{3,}+[^`\n]*+`*+
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_PYTHON = {"python", "python3", "py", "tool_code"}
_ACTIONS = {*_PYTHON, "<code>", "<tool_call>"}


@dataclass(frozen=True)
class _Block:
    label: str  # a fence's language, or a tag in its brackets
    text: str
    closed: bool


def code_in(reply: str) -> str:
    """The reply's `python` blocks, joined; or else its `<code>` blocks, or a lone plain one."""
    blocks, _ = _read(after_reasoning(reply))
    chosen = [it for it in blocks if it.label in _PYTHON]
    chosen = chosen or [it for it in blocks if it.label == "<code>"]
    if not chosen:
        chosen = [it for it in blocks if not it.label and _does_something(it.text)]
        if len(chosen) > 1:  # one of them may be a quotation
            raise Unusable("several blocks have no label, so none ran. Put the code in ```python")
    code = "\n".join(block.text for block in chosen)
    if not code.strip():
        raise Unusable("the reply has no ```python block. To finish, call final_answer() in one")
    if not (chosen[-1].closed or parsed(code)):
        raise Unusable("the last block is not closed, and seems to be cut off. Send it whole")
    return code


def json_in(reply: str) -> list[Any]:
    """The JSON that is the whole reply, or its `json` blocks, or else its last lines."""
    blocks, said = _read(reply := after_reasoning(reply))
    marked = [it.text for it in blocks if it.label in ("json", "<tool_call>")]
    plain = [it.text for it in blocks if not it.label]
    ending = re.search(r"^[ \t]*[{\[].*", said, re.DOTALL | re.MULTILINE)
    fenced = marked or (plain if len(plain) == 1 else [])
    if marked and ending and re.match(r'[\s\[]*{\s*"', ending[0]):  # one of them is a draft
        raise Unusable("the reply has JSON both in a block and after it")
    for texts in ([reply], fenced, ending and [ending[0]]):
        try:
            if texts:
                return [json.loads(text, parse_constant=int) for text in texts]
        except (RecursionError, ValueError):
            if texts is marked:
                break
    raise Unusable("the reply is not valid JSON")


def parsed(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (MemoryError, RecursionError, SyntaxError, ValueError):
        return None


def _read(reply: str) -> tuple[list[_Block], str]:
    """The blocks, and the text that follows the last block."""
    reply = reply.replace("\r\n", "\n")
    blocks: list[_Block] = []
    start = 0
    for part in _PART.finditer(reply):
        if part["observation"] and any(it.label in _ACTIONS for it in blocks):
            return blocks, ""  # the model goes on to imagine what comes of them
        if part["tag"]:
            inside = textwrap.dedent(part["inside"]).strip("\n")
            blocks.append(_Block(f"<{part['tag']}>", inside, bool(part["close"])))
        elif part["fence"]:
            before = reply[reply.rfind("\n", 0, part.start()) + 1 : part.start()]
            indent = before[: len(before) - len(before.lstrip())]
            text = "\n".join(line.removeprefix(indent) for line in part["body"].split("\n"))
            blocks.append(_Block(part["language"].lower(), text.strip("\n"), bool(part["end"])))
        start = part.end()
    return blocks, reply[start:]


def _does_something(text: str) -> bool:
    """A log or a value may happen to be valid Python."""
    nodes = ast.walk(tree) if (tree := parsed(text)) else ()
    return any(isinstance(it, ast.Call | ast.Assign | ast.alias | ast.FunctionDef) for it in nodes)
