"""What tools say to a write."""

import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from freeze.errors import ToolError
from freeze.guards._stopping import GuardTripped, T, brief, expect
from freeze.guards._values import expect_among, fields

_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+")  # capitalised in mid-sentence
_REFUSAL = re.compile(
    r"^\W*(no|nothing|sorry|please)\b|n't\b|\b(not|cannot|unable|error|exception|invalid|unknown"
    r"|missing|must|already|fail(ed|ure)?|denied|refused|rejected|declined|forbidden|locked"
    r"|insufficient|unavailable|unauthori[sz]ed|exceed(s|ed)|timed out|try again"
    r"|no such|bad|wrong|incorrect|malformed|unrecogni[sz]ed|unsupported)\b",
    re.IGNORECASE,
)
_FAILURE = re.compile(r"\W*(\w*error|failed|sorry|cannot|could not|unable)\b", re.IGNORECASE)
_LOST = re.compile(
    r"time[d -]*out|deadline|connect|reset|broken pipe|gateway|internal|server error|\b5\d\d\b"
    r"|\bEOF|\bSSL|incomplete|no (response|reply|answer)",
    re.IGNORECASE,
)
# The names of a reply's fields that say how the call went.
_VERDICT = re.compile("(status|state|result|outcome|code|message|reason)$", re.IGNORECASE)
_FLAG = re.compile("^(is_?)?(ok|success(ful)?|succeeded|accepted|approved|done|paid)$", re.I)
_WORD = re.compile(r"[^\W\d_]{4,}")


def expect_reply(reply: T, *forms: str) -> T:
    """A tool's reply, if it has one of these forms, in which `*` is any text and `#` a number.

    A reply that says no, where the form does not, is a refusal even if `*` would cover it.
    """
    if not isinstance(reply, str):
        expect(not forms and not is_refusal(reply), f"acceptance, but got {brief(reply)}")
        return reply
    for form in forms or ("*",):
        echoes = re.search(r"""[:'"] ?\*\W*$""", form)  # such as "Sent: *", with any message
        loose = is_refusal(_NAME.sub("", reply)) and not is_refusal(form) and not echoes
        pattern = re.escape(form).replace(r"\*", ".*").replace(r"\#", r"(?:-?\d+(?:[.,]\d+)*|\#)")
        if re.fullmatch(pattern, reply, re.DOTALL) and not loose:
            return reply
    wanted = " or ".join(map(repr, forms)) or "acceptance"
    raise GuardTripped(f"expected {wanted}, but got {brief(reply)}")


def expect_accepted(reply: T, signs: Mapping[str, Sequence[Any]]) -> T:
    """A write's reply, if it has each of these fields, at any depth, as the accepted ones had."""
    found = list(fields(reply))
    lacking = signs.keys() - {name for name, _ in found}
    expect(not _holds_an_error(reply) and not lacking, f"acceptance, but got {brief(reply)}")
    for name, value in found:
        if name in signs:
            expect_among(value, signs[name], f"the reply's {name}")
    return reply


def expect_error(*type_names: str) -> None:
    """While handling a tool's error, stop unless it is of a kind that the recorded runs met."""
    error = sys.exception()
    known = isinstance(error, ToolError) and error.type_name in type_names
    said = ToolError.__str__(error) if isinstance(error, ToolError) else error
    expect(known, f"{' or '.join(type_names) or 'no error'}, but got {said}")


def standing(
    tool: str, arguments: Mapping[str, Any], reply: object, stopped_by: str = ""
) -> Literal["accepted", "refused", "unclear"]:
    """Whether a write that returned this reply was made. `stopped_by` is what stopped its graph.

    Words are weak evidence: "Claim rejected." is how a tool that rejects claims says yes.
    """
    stems = tuple(word[:5].lower() for word in _WORD.findall(tool))

    def in_own_words(said: str) -> str:
        for value in arguments.values():
            if isinstance(value, str) and value.strip():
                said = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "*", said)
        return _WORD.sub(lambda it: "*" if it[0].lower().startswith(stems) else it[0], said)

    def says_no(name: str, value: object) -> bool:
        if name in arguments and arguments[name] == value:
            return False
        if isinstance(value, bool):
            return not value and (bool(_FLAG.search(name)) or name.lower().startswith(stems))
        if isinstance(value, int):
            return bool(_VERDICT.search(name)) and 400 <= value < 600
        is_said = isinstance(value, str) and bool(_VERDICT.search(name))
        return is_said and is_refusal(in_own_words(str(value)).replace("_", " "))

    if _flags_failure(reply) or (isinstance(reply, str) and _FAILURE.match(in_own_words(reply))):
        return "unclear" if _may_be_made_anyway(reply, arguments) else "refused"
    tripped = f"but got {brief(reply)}" in stopped_by or "the reply's " in stopped_by
    said = [("status", reply)] if isinstance(reply, str) else fields(reply)
    doubted = tripped or _holds_an_error(reply) or any(says_no(*each) for each in said)
    return "unclear" if doubted else "accepted"


def _may_be_made_anyway(reply: object, arguments: Mapping[str, Any]) -> bool:
    """A tool may report a lost reply, give back a False that it set, or list a few bad rows."""
    if _LOST.search(str(reply)):
        return True
    if not isinstance(reply, dict):
        return reply is False and any(value is False for value in arguments.values())
    rest = {name: it for name, it in dict.items(reply) if name != "errors"}
    counts = (it for name, it in rest.items() if not _VERDICT.search(str(name)))
    return not _flags_failure(rest) and any(it and not isinstance(it, str) for it in counts)


def is_refusal(reply: object) -> bool:
    """Whether a reply reads as a tool saying no. The words are English."""
    return _flags_failure(reply) or bool(_REFUSAL.search(_words(reply)))


def _words(reply: object) -> str:
    if isinstance(reply, dict) and isinstance(status := dict.get(reply, "status"), str):
        return status.replace("_", " ")
    return reply if isinstance(reply, str) else ""


def _flags_failure(reply: object) -> bool:
    if not isinstance(reply, dict):
        return reply is False
    flags = (dict.get(reply, key) is False for key in ("ok", "success", "accepted"))
    return bool(dict.get(reply, "error") or dict.get(reply, "errors")) or any(flags)


def _holds_an_error(reply: object) -> bool:
    return any(name in ("error", "errors") and value for name, value in fields(reply))
