"""The part of a reply that may be acted on: a whole, final answer."""

import re

from freeze.model.protocol import Reply

_THOUGHT = "(?:think(?:ing)?|thoughts?|reasoning|reflection|scratchpad|analysis)"
# A mark is known by its word, in whatever brackets a model puts around it.
_MARK = re.compile(
    rf"""
    (?P<close>
        [<◁]\|?(?:/(?:\w+[:_])?|end_(?:of_)?){_THOUGHT}\s*+\|?[>▷] | \[/THINK\]
      | <channel\|> | <\|channel\|>final[^\n{{`]{{0,40}}?<\|message\|> )
    | [<◁]\|?(?:\w+[:_])?{_THOUGHT}(?:\s[^<>\n]*+)?\|?[>▷] | (?-i:\[THINK\])
    | <\|channel\|?>{_THOUGHT}
    """,
    re.IGNORECASE | re.VERBOSE,
)
# In code, or in a JSON string, a mark is just text.
# The groups are atomic, since Python before 3.11.5 mismatches a possessive one.
_MARK_OR_QUOTATION = re.compile(
    r"""
    (?P<quotation>
        (?P<fence>`{3,}+)[^`\n]*+\n
        (?>(?:(?!(?P=fence)\w*+[ \t]*+(?:[\r\n<]|\Z)).)*)(?P=fence)(?!\w)
      | <code>(?>(?:(?!</?code>).)*)</code>
      | (?<!`)`[^`\s]++`(?!`)
      | [\[{:,]\s*+"(?>(?:[^"\\\n]|\\.)*)"(?=\s*+[\]}:,]) )
    |"""
    + _MARK.pattern,
    _MARK.flags | re.DOTALL,
)


class Unusable(Exception):
    """A reply is not an answer. The message tells the model why."""


def whole(reply: Reply) -> str:
    """Its text. What there is of a reply that was cut off may well parse, and lack a branch."""
    if reply.cut_off:
        raise Unusable("the reply was cut off, so none of it counts. Send a shorter one")
    return reply.text or ""


def after_reasoning(text: str) -> str:
    """What follows the model's last thought, whose opening mark some servers leave out."""
    start = position = 0
    while found := _MARK_OR_QUOTATION.search(text, position):
        position = found.end()
        if found["quotation"]:
            continue
        if not found["close"]:
            if "```" in text[start : found.start()]:
                raise Unusable("the reply reasons on after a block. Reason first, then answer")
            position = _end_of_thought(text, found)
        start = position
    return text[start:]


def open_thought(prompt: str) -> str:
    """The mark with which a prompt ends, if that opens a thought."""
    ending = prompt.rstrip()
    last = (mark for mark in _MARK.finditer(ending) if mark.end() == len(ending))
    return next((mark[0] for mark in last if not mark["close"]), "")


def _end_of_thought(text: str, opening: re.Match[str]) -> int:
    """A thought may hold one of another name. A mark that ends a channel has no name."""
    for mark in _MARK.finditer(text, opening.end()):
        names = re.findall(_THOUGHT, mark[0].lower())
        if mark["close"] and all(name in opening[0].lower() for name in names):
            return mark.end()
    raise Unusable("the reply ends inside its reasoning. Close that, then answer")
