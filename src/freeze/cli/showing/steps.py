"""An agent's steps, as the terminal shows them."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from freeze.cli import console
from freeze.text.notebook import brief
from freeze.tools.spec import CLOCK_AND_CHANCE
from freeze.trace import Step, Trace, spell_call

_MOST_LINES, _WIDEST = 8, 200


@dataclass
class Narrator:
    """Shows each step on stderr as it finishes, with long output cut; if `quiet`, only failures."""

    quiet: bool = False
    finished: int = 0

    def __call__(self, step: Step) -> None:
        self.finished += 1
        if not self.quiet:
            for text, style in lines_of(step, f"Step {self.finished}", _cut):
                console.note(textwrap.indent(text, "  "), style)
        elif step.error:
            console.note(f"  step {self.finished} failed: {step.error.splitlines()[0]}", "dim")


def summary(trace: Trace) -> dict[str, Any]:
    """What --json says of any trace."""
    fields = ("id", "inputs", "status", "output", "error", "flaw", "model_calls", "tokens", "cost")
    return {name: getattr(trace, name) for name in fields}


def lines_of(step: Step, title: str, cut: Callable[[str], str] = str) -> Iterator[tuple[str, str]]:
    """Pieces of text, each with its style."""
    yield title + (f" ({used})" if (used := spent(step.tokens, step.cost)) else ""), "bold"
    if step.plan:
        yield _labelled("plan", step.plan), "italic"
    yield _labelled("code", step.code) if step.code else _labelled("reply", cut(step.reply)), "cyan"
    calls = [
        f"{spell_call(call.tool, call.arguments)} -> {call.error or brief(call.result)}"
        for call in step.calls
        if call.tool not in CLOCK_AND_CHANCE  # libraries make many, and a step shows few lines
    ]
    judged = [f"{each.question} -> {each.answer!r}" for each in step.judgements]
    facts = {
        "calls": "\n".join(calls),
        "decided": "\n".join(judged),
        "printed": step.printed,
        "value": step.shown,
        "changed": ", ".join(step.changed),
    }
    yield from ((_labelled(name, cut(text)), "dim") for name, text in facts.items() if text)
    if step.error:
        yield _labelled("failed", cut(step.error)), "red"


def spent(tokens: int, cost: float) -> str:
    """Empty for a model that reports neither."""
    return ", ".join([f"{tokens:,} tokens"] * bool(tokens) + [f"${cost:.4f}"] * bool(cost))


def _labelled(label: str, text: str) -> str:
    return f"  {label:<9}" + text.rstrip().replace("\n", "\n" + " " * 11)


def _cut(text: str) -> str:
    lines = text.splitlines()
    kept = [it if len(it) <= _WIDEST else f"{it[:_WIDEST]}..." for it in lines[:_MOST_LINES]]
    more = len(lines) - len(kept)
    return "\n".join(kept + [f"... and {console.counted(more, 'more line')}"] * bool(more))
