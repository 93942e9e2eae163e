"""Tells a call that failed from one that did not. Many logs have only its words to show that."""

import re
from typing import Any

from freeze.adapters.logs.runs import LoggedCall
from freeze.guards import is_refusal
from freeze.tools import Tool

# From the surest to the least sure: what LangGraph, the OpenAI Agents SDK and MCP servers put in
# place of a result; an exception as Python prints it; and any text that starts with an error.
_REPORT = re.compile(
    r"An error occurred while (running the tool|parsing tool)|Error (execut|invok|call)ing tool"
    r"|Error: .*Please fix your mistakes\.\s*$",
    re.DOTALL,
)
_EXCEPTION = re.compile(r"[\w.]*(Error|ERROR|error|Exception|Timeout)[:(]|Traceback \(most recent")
_ERROR = re.compile(
    r"\W*(\w*(Error|Exception)|error|Traceback)\b"
    r"(?!['\"]: ?(null|None|[Ff]alse|0|''|\"\"|\[\]))"  # a field that says there was none
)
_CUT_OFF = re.compile(
    r"Timeout|\btimed out\b|Connection(Error|Reset)|\b[Cc]onnection (aborted|closed|lost|reset)"
)


def reads_as_error(call: LoggedCall) -> bool:
    said = str(call.result)
    return call.failed or any(it.match(said) for it in (_REPORT, _EXCEPTION, _ERROR))


def has_failed(call: LoggedCall, tool: Tool, result: Any) -> bool:
    """`result` is the call's as the tool would return it, or `...` if it would not."""
    if call.failed or _REPORT.match(str(call.result)):
        return True
    if result is ...:
        return reads_as_error(call) or (_is_prose(call.result) and is_refusal(call.result))
    if not isinstance(result, str):  # the compiler judges data, as it does in any trace
        return False
    if not tool.spec.returns:
        return reads_as_error(call)
    # A read may well give a text that quotes an error, such as a ticket's.
    return tool.effect == "write" and bool(_EXCEPTION.match(result))


def was_cut_off(call: LoggedCall) -> bool:
    """Whether a failure is one that the other side may not have noticed."""
    return bool(_CUT_OFF.search(str(call.result)))


def _is_prose(said: Any) -> bool:
    """Data that was cut short is no refusal, whatever words it holds."""
    return isinstance(said, str) and not re.search(r"[\[{=]", said)
