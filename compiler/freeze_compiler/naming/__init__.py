"""Names everything that the generated code defines."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.naming.variables import VariableNames
from freeze_compiler.naming.words import camel, first_free, noun, plural, singular, snake
from freeze_compiler.partition import Partition, Step
from freeze_compiler.schedule import Schedule, flow
from freeze_compiler.types.inference import Inference
from freeze_compiler.types.model import Row


@dataclass(frozen=True)
class Names:
    variables: dict[str, str]
    parameters: dict[str, str]  # what each input is called in a helper
    steps: dict[Step, str] = field(default_factory=dict)
    helpers: dict[s.Block, str] = field(default_factory=dict)
    decisions: dict[s.Decide, str] = field(default_factory=dict)
    answers: dict[s.Decide, str] = field(default_factory=dict)  # the classes
    rows: dict[Row, str] = field(default_factory=dict)


def name_all(schedule: Schedule, types: Inference, graph: Partition) -> Names:
    parameters = {name: first_free([name, f"given_{name}"], ()) for name in types.inputs}
    names = Names(VariableNames(schedule, types), parameters)
    taken = {*names.variables.values(), *types.inputs}
    for part in flow.parts(schedule.body):
        if isinstance(part, s.Block):
            name = snake(part.name) or "value"
            names.helpers[part] = first_free([name, f"compute_{name}"], taken)
            taken.add(names.helpers[part])
        elif isinstance(part, s.Decide):
            name = first_free(_decision_names(part), names.decisions.values())
            names.decisions[part] = name
            names.answers[part] = f"{camel(name.partition('_')[2])}Answer"
    for step in graph.steps:
        names.steps[step] = first_free(_step_names(step, schedule, names), taken)
        taken.add(names.steps[step])
    for kind in (*types.results.values(), *types.inputs.values()):
        for row in kind.walk():
            if isinstance(row, Row) and row not in names.rows:
                name = camel(singular(noun(row.label)))
                others = [*names.rows.values(), *names.answers.values(), *types.inputs]
                choices = [name, f"{name}Row", f"{camel(row.label)}Row"]
                names.rows[row] = first_free(choices, others, joint="")
    return names


def _decision_names(decision: s.Decide) -> Iterator[str]:
    verb = "write" if decision.code == "open-text" else "choose"
    fields = [snake(one.name) or "value" for one in decision.fields]
    if decision.code in ("open-branch", "unseen-branch", "unused-input"):
        fields = ["action"]
    subject = "_and_".join(fields) if len(fields) <= 2 else fields[0]
    yield f"choose_{subject}" if verb == "choose" else f"write_{subject}_text"
    for shown in decision.evidence:
        yield f"choose_{subject}_for_{snake(shown.name)}"


def _step_names(step: Step, schedule: Schedule, names: Names) -> Iterator[str]:
    tools = schedule.evidence.tools
    writes = [call for one in step.body for call in flow.writes(one, tools)]
    loops = [one for one in s.walk(step.body) if isinstance(one, s.For | s.While)]
    decisions = [one for one in s.walk(step.body) if isinstance(one, s.Decide)]
    reads = [part.tool for part in flow.parts(step.body) if isinstance(part, t.Read | t.Call)]
    handed = [names.variables[name] for name in step.hands_on]
    if writes:
        name = snake(writes[0].tool) or "act"
        looped = [loop for loop in loops if writes[0] in loop.nodes]
        if looped and flow.holds(looped, s.Break) and isinstance(looped[0], s.For):
            sources = (names.variables[one.name] for one in looped[0].source.find(t.Var))
            yield f"search_{next(sources, 'in_turn')}"
        if looped:
            yield plural(name) if "_" in name else f"{name}_each"
        calls = (part for part in flow.parts(schedule.body) if isinstance(part, t.Call))
        twins = [call for call in calls if call.tool == writes[0].tool and call not in writes]
        own = [a for a in writes[0].arguments if all(a not in twin.arguments for twin in twins)]
        told = [f"{name}_{word}" for one in own for word in _words(one.value, names)]
        yield from (*told, name) if twins else (name, *told)
        yield f"do_{name}"
    elif decisions:
        name = names.decisions[decisions[0]]
        yield plural(name) if any(decisions[0] in loop.nodes for loop in loops) else name
    elif reads:
        nouns = list(dict.fromkeys(map(noun, reads)))
        yield f"look_up_{'_and_'.join(nouns) if len('_'.join(nouns)) < 28 else nouns[-1]}"
        yield from (f"look_up_{name}" for name in reversed(handed))
    elif handed:
        yield f"work_out_{handed[-1].replace('condition_met', 'condition')}"
    elif flow.holds(step.body, s.Return):
        yield from ("finish", "finish_otherwise")
    else:
        yield "hand_off" if isinstance(step.body[-1], s.Stop) else "check"


def _words(term: t.Term, names: Names) -> Iterator[str]:
    for part in term.nodes:
        match part:
            case t.Var(name):
                yield names.variables[name]
            case t.Input(word) | t.Const(str(word)) if 0 < len(snake(word)) < 24:
                yield snake(word)
