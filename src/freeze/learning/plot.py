"""Draws what a run has cost over time."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate

from freeze.learning.tally import Stretch

_WIDTH, _HEIGHT = 640, 270
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 620, 62, 228
_INK, _GRID, _BARS, _AVERAGE, _AGENT = "#374151", "#e5e7eb", "#9dbcf2", "#1d4ed8", "#b45309"


def falling_cost(stretches: Sequence[Stretch], agents: float, trusted: Mapping[int, int]) -> str:
    """As SVG. `agents` is what a run costs the agent, and `trusted` has versions by their run."""
    stretches = [it for it in stretches if it.runs]
    ends = list(accumulate(it.runs for it in stretches))
    spent = accumulate(it.model_calls for it in stretches)
    highest = max([agents, 1, *(it.model_calls / it.runs for it in stretches)])
    levels, runs = _ticks(highest, beyond=True), max([1, *ends])

    def x(run: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * run / runs, 1)

    def y(calls: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * calls / levels[-1], 1)

    parts = [f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="white"/>']
    parts.append(_text(_LEFT, 20, "Model calls for each run", 'font-weight="bold" font-size="14"'))
    for level in levels:
        parts.append(f'<path d="M{_LEFT} {y(level)}H{_RIGHT}" stroke="{_GRID}"/>')
        parts.append(_text(_LEFT - 6, y(level) + 4, f"{level:,}", 'text-anchor="end"'))
    parts += [_text(x(it), _BOTTOM + 16, f"{it:,}", 'text-anchor="middle"') for it in _ticks(runs)]
    parts.append(_text((_LEFT + _RIGHT) / 2, _BOTTOM + 34, "runs", 'text-anchor="middle"'))
    steps = (
        f"V{y(it.model_calls / it.runs)}H{x(end)}" for it, end in zip(stretches, ends, strict=True)
    )
    parts.append(f'<path d="M{_LEFT} {_BOTTOM}{"".join(steps)}V{_BOTTOM}Z" fill="{_BARS}"/>')
    labelled = -math.inf
    for run, number in sorted(trusted.items()):
        parts.append(
            f'<path d="M{x(run)} {_TOP - 4}V{_BOTTOM}" stroke="{_INK}" stroke-dasharray="1 3"/>'
        )
        if x(run) - labelled > 64:
            labelled = min(x(run), _RIGHT - 14)
            parts.append(_text(labelled, _TOP - 8, f"v{number} trusted", 'text-anchor="middle"'))
    dashed, solid = f'stroke="{_AGENT}" stroke-dasharray="5 4"', f'stroke="{_AVERAGE}"'
    parts.append(f'<path d="M{_LEFT} {y(agents)}H{_RIGHT}" {dashed} stroke-width="1.5"/>')
    points = " ".join(f"{x(end)},{y(calls / end)}" for end, calls in zip(ends, spent, strict=True))
    parts.append(f'<polyline points="{points}" fill="none" {solid} stroke-width="2"/>')
    key = [(f'stroke="{_BARS}" stroke-width="9"', "each run", 290)]
    key += [(f'{solid} stroke-width="2"', "average so far", 380)]
    key += [(f'{dashed} stroke-width="1.5"', "agent alone", 510)]
    for stroke, label, left in key:
        parts += [f'<path d="M{left} 16h18" {stroke}/>', _text(left + 23, 20, label)]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}" '
        f'viewBox="0 0 {_WIDTH} {_HEIGHT}" font-family="sans-serif" font-size="11" fill="{_INK}" '
        f'role="img" aria-label="Model calls for each run, over time">{"".join(parts)}</svg>'
    )


def _ticks(highest: float, *, beyond: bool = False) -> range:
    """About five round numbers from 0."""
    power = 10 ** max(0, math.floor(math.log10(highest / 5)))
    step = next(it * power for it in (1, 2, 5, 10) if highest / (it * power) <= 6)
    return range(0, math.ceil(highest) + (step if beyond else 1), step)


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{text}</text>'
