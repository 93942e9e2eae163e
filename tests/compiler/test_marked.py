"""`decide(...)` in an agent's code stays as just that decision. All replies are model-written."""

import json

import pytest
from tests.compiler.workshop import Compiled, Model, World, read, write

import freeze


class Surgery(World):
    vets = ("Ada", "Ben")

    @read
    def read_note(self, pet: str) -> str:
        """What the owner wrote."""
        return self.note

    @read
    def list_notes(self, day: str) -> list[dict]:
        """That day's notes."""
        return [{"pet": pet, "text": text} for pet, text in self.notes.items()]

    @read
    def vets_on_duty(self) -> list[str]:
        """Who is in."""
        return list(self.vets)

    @write
    def call_in(self, pet: str) -> str:
        """Have the pet brought in today."""
        return "Called."

    @write
    def book(self, pet: str, vet: str = "any") -> str:
        """Book a visit next week."""
        return "Booked."


def explore(task, world, inputs, code, *answers):
    replies = [f"```python\n{code}\nfinal_answer('ok')\n```"]
    model = freeze.ScriptedModel(replies + [json.dumps({"answer": it}) for it in answers])
    trace = freeze.Agent(world.tools(), model=model, max_steps=1).run(task, inputs)
    assert trace.status == "done", trace.steps[0].error
    return trace


TRIAGE = "Read the note about {pet}. Call it in if it is urgent, otherwise book a visit."
URGENT = """
note = read_note(pet)
urgent = decide("Is it urgent?", bool, note=note)
if urgent:
    call_in(pet)
else:
    book(pet)
"""
NOTES = {
    "Rex": ("He swallowed a whole battery just now", True),
    "Tom": ("His claws could do with a trim", False),
    "Pip": ("She cannot stand up any more", True),
    "Zed": ("Time for the yearly jab I think", False),
}


def triaged(pets, code=URGENT):
    return [
        explore(TRIAGE, Surgery(note=NOTES[pet][0]), {"pet": pet}, code, NOTES[pet][1])
        for pet in pets
    ]


@pytest.fixture(scope="module")
def traces():
    return triaged(NOTES)


def test_the_question_and_its_evidence_are_the_agents(traces, tmp_path):
    graph = Compiled(traces, tmp_path)
    assert [finding.code for finding in graph.report.decisions.values()] == ["marked"]
    for urgent, written in ((True, ("call_in", "Bo")), (False, ("book", "Bo"))):
        world, model = Surgery(note="Something new"), Model({"urgent": urgent})
        assert (graph.run(world, model, pet="Bo").status, world.written) == ("done", [written])
        [(messages, _)] = model.asked
        assert messages[-1]["content"].endswith(':\n{"note":"Something new"}\nIs it urgent?')


def test_an_answer_that_no_run_gave_takes_the_way_that_the_agent_wrote(traces, tmp_path):
    graph, world = Compiled(traces[::2], tmp_path), Surgery(note="A bit of a cough")
    assert graph.run(world, Model({"urgent": False}), pet="Bo").status == "done"
    assert world.written == [("book", "Bo")]


def test_a_judgement_stays_one_where_another_run_has_a_pattern_that_fits(traces, tmp_path):
    code = URGENT.replace(
        'decide("Is it urgent?", bool, note=note)', '"whole" in note or "cannot" in note'
    )
    world = Surgery(note=NOTES["Zed"][0])
    other = explore(TRIAGE, world, {"pet": "Zed"}, code)
    graph = Compiled([*traces[:3], other], tmp_path)
    assert [finding.code for finding in graph.report.decisions.values()] == ["marked"]
    assert graph.report.left_out == {}


def test_options_come_from_the_current_list(tmp_path):
    task = "Book {pet} with the vet who best suits its note."
    code = 'vet = decide("Who suits?", vets_on_duty(), note=read_note(pet))\nbook(pet, vet)'
    duty = {"Rex": ("Ada", "Ben"), "Tom": ("Cy", "Ada", "Di"), "Pip": ("Ed", "Flo")}
    traces = [  # always the last, which a rule would explain
        explore(task, Surgery(note=NOTES[pet][0], vets=vets), {"pet": pet}, code, vets[-1])
        for pet, vets in duty.items()
    ]
    world, model = Surgery(note="A sore paw", vets=("Gil", "Hal")), Model({"vet": "Gil"})
    assert Compiled(traces, tmp_path).run(world, model, pet="Bo").status == "done"
    assert (model.options("vet"), world.written) == (["Gil", "Hal"], [("book", "Bo", "Gil")])


@pytest.mark.parametrize(
    "code",
    [
        """
for row in list_notes(day):
    if decide("How soon?", ["today", "later"], text=row["text"]) == "today":
        call_in(row["pet"])
""",
        """
rows = [row for row in list_notes(day)
        if decide("How soon?", ["today", "later"], text=row["text"]) == "today"]
for row in rows:
    call_in(row["pet"])
""",
    ],
)
def test_a_judgement_for_each_row(tmp_path, code):
    task = "Go through the notes of {day}, and call in each pet that cannot wait."
    days = {"Mon": ["Rex", "Tom", "Pip"], "Tue": ["Zed", "Pip"], "Wed": ["Tom", "Zed", "Rex"]}
    traces = [
        explore(
            task,
            Surgery(notes={pet: NOTES[pet][0] for pet in pets}),
            {"day": day},
            code,
            *("today" if NOTES[pet][1] else "later" for pet in pets),
        )
        for day, pets in days.items()
    ]
    graph, world = Compiled(traces, tmp_path), Surgery(notes={"Al": "Fine", "Bo": "Bleeding"})
    assert [finding.code for finding in graph.report.decisions.values()] == ["marked"]
    field = "row" if code.startswith("\nrows") else "answer"  # after the variable, if there is one
    model = Model({field: "later"}, {field: "today"})
    assert (graph.run(world, model, day="Thu").status, world.written) == (
        "done",
        [("call_in", "Bo")],
    )


def test_a_runs_own_branch_is_not_left_to_the_decision(tmp_path):
    code = URGENT.replace("= decide", "= pet == 'Rex' or decide")
    traces = [
        explore(TRIAGE, Surgery(note=note), {"pet": pet}, *how)
        for pet, (note, urgent) in NOTES.items()
        for how in [(code,) if pet == "Rex" else (URGENT, urgent)]
    ]
    report = freeze.compile(traces, out=tmp_path / "graph")
    assert " or decide" in next(one.source for one in report.drafts if one.chosen)
