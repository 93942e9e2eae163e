"""A graph, tried on runs that it was not compiled from."""

import json
import shutil

import pytest
from tests.compiler.workshop import Compiled, World, explore, read, write
from tests.support.commands import freeze_in

from freeze.errors import TraceError
from freeze_compiler.trial import against_traces, leave_one_out

LEND = "Lend member {member} the one copy of {title} that is on the shelf."
SORT = "For each letter in tray {tray}: reply if it is a real question, else discard it."
DONE = "final_answer('done')"


class Library(World):
    @read
    def find_copies(self, title: str = "") -> list[dict]:
        """The copies on the shelf whose title has this text."""
        return [{"copy": copy, "title": own} for copy, own in self.shelf.items() if title in own]

    @write
    def lend(self, copy: str, member: str) -> str:
        """Lend a copy."""
        return "Lent."

    @write
    def fine(self, member: str) -> str:
        """Fine a member."""
        return "Fined."


class Desk(World):
    @read
    def list_letters(self, tray: str) -> list[dict]:
        """The letters in a tray."""
        return [{"letter_id": key, "body": body} for key, body in self.letters.items()]

    @write
    def reply(self, letter_id: str, text: str) -> str:
        """Answer a letter."""
        return "Sent."

    @write
    def discard(self, letter_id: str) -> str:
        """Throw a letter away."""
        return "Discarded."

    @write
    def forward(self, letter_id: str) -> str:
        """Pass a letter on."""
        return "Forwarded."


def lending(*steps, title="Emma", member="M9", shelf=None, status="done"):
    world = Library(shelf=shelf or {"C70": title, "C71": "Other"})
    return explore(LEND, world, {"title": title, "member": member}, *steps, status=status)


@pytest.fixture(scope="module")
def loans():
    return [
        lending(
            "print(find_copies(title))",
            f"lend('C{n}', member)",
            DONE,
            title=title,
            member=f"M{n * 7}",
            shelf={f"C{n}": title},
        )
        for n, title in enumerate(["Kim", "Dune", "Ulysses", "Beloved"], 11)
    ]


@pytest.fixture(scope="module")
def folder(loans, tmp_path_factory):
    return Compiled(loans, tmp_path_factory.mktemp("loans")).report.folder


LOOK, TWO = "print(find_copies(title))", {"C70": "Emma", "C71": "Emma"}


@pytest.mark.parametrize(
    ("steps", "shelf", "outcome", "said"),
    [
        ([LOOK, "lend('C70', member)", DONE], None, "agrees", "same writes"),
        ([LOOK, "lend('C71', member)", DONE], TWO, "defers", "exactly one"),
        ([LOOK, "lend('C71', member)", DONE], None, "differs", "run called lend(copy='C71'"),
        ([LOOK, DONE], None, "differs", "lend(copy='C70', member='M9'), which the run did not"),
        ([LOOK, "lend('C70', member)\nfine(member)", DONE], None, "differs", "not call fine("),
        ([LOOK, "lend('C70', member)", "final_answer(7)"], None, "differs", "and the run 7"),
        (["lend('C70', member)", DONE], None, "unknown", "find_copies(title='Emma')"),
    ],
)
def test_each_verdict_says_why(folder, steps, shelf, outcome, said):
    trace = lending(*steps, shelf=shelf)
    (verdict,) = against_traces(folder, [trace])
    assert (verdict.trace, verdict.outcome) == (trace.id, outcome), verdict.reason
    assert said in verdict.reason


def test_a_wider_search_answers_the_graphs_narrower_one(folder, loans):
    wide = lending("print(find_copies())", "lend('C70', member)", DONE)
    assert {one.outcome for one in against_traces(folder, [wide, *loans])} == {"agrees"}


def test_an_unfinished_run_tells_nothing_and_another_task_is_refused(folder):
    (verdict,) = against_traces(folder, [lending(LOOK, status="failed")])
    assert verdict.outcome == "unknown"
    with pytest.raises(TraceError, match="another task"):
        against_traces(folder, [explore("Rest.", Library(), {}, DONE)])


def test_it_is_the_edited_code_that_is_tried(folder, loans, tmp_path):
    nodes = shutil.copytree(folder, tmp_path / "graph") / "nodes.py"
    assert "state.member" in nodes.read_text()
    nodes.write_text(nodes.read_text().replace("state.member", "'M0'"))
    assert {one.outcome for one in against_traces(nodes.parent, loans)} == {"differs"}


def test_leaving_a_run_out_shows_what_only_it_teaches(loans):
    assert {one.outcome for one in leave_one_out(loans)} == {"agrees"}
    fined = lending(LOOK, "lend('C70', member)\nfine(member)", DONE)
    verdicts = {one.trace: one for one in leave_one_out([*loans[:3], fined])}
    assert verdicts[fined.id].outcome == "differs"
    assert [one.outcome for one in leave_one_out(loans[:1])] == ["unknown"]


def sorting(tray, *letters):
    """Each letter is its body and what the agent did with it."""
    bodies = {f"{tray}-{n}": body for n, (body, _) in enumerate(letters)}
    deeds = [deed.format(repr(key)) for key, (_, deed) in zip(bodies, letters, strict=True)]
    steps = ["print(list_letters(tray))", "\n".join(deeds), DONE]
    return explore(SORT, Desk(letters=bodies), {"tray": tray}, *steps)


def test_decisions_are_answered_as_the_agent_did(tmp_path):
    junk = ["Buy cheap watches today", "You have won a big prize", "Cheap loans for all of you"]
    spam = [(body, "discard({})") for body in junk]
    asked = [
        ("When do you open on Sundays?", "reply({}, 'We open at ten on that day.')"),
        ("May I bring my dog along", "reply({}, 'Dogs are welcome in the garden.')"),
        ("Tell me of a lift to the roof", "reply({}, 'There is one by the east stairs.')"),
    ]
    known = [sorting("A", asked[0], spam[0]), sorting("B", spam[1], asked[1], spam[2])]
    known.append(sorting("C", spam[0], asked[2]))
    folder = Compiled(known, tmp_path).report.folder
    long = sorting("D", *spam, *asked, *spam, asked[1])
    novel = sorting("E", asked[0], ("For the director alone", "forward({})"))
    verdicts = {one.trace: one for one in against_traces(folder, [long, novel])}
    assert verdicts[long.id].outcome == "agrees"
    assert "if the model decides as the agent did" in verdicts[long.id].reason
    assert verdicts[novel.id].outcome == "defers"


def test_the_command_fails_where_the_graph_differs(folder, loans, tmp_path):
    for trace in (loans[0], lending(LOOK, DONE)):
        trace.save(tmp_path)
    done = freeze_in(tmp_path, "test", folder, "--traces", tmp_path, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"]) == (1, False)
    assert sorted(one["outcome"] for one in report["verdicts"]) == ["agrees", "differs"]
