"""Drafts are judged by running them, and the best is chosen. All code here is model-written."""

import pytest
from tests.compiler.workshop import Chosen, World, explore, read, write

import freeze
from freeze_compiler.judge import sandbox

TASK = "Lend book {book} to the member who is next in its queue, unless it is damaged."
RIGHT = """
copy = find_copy(book)
if copy["damaged"]:
    final_answer("kept")
lend(book, copy["queue"][0])
final_answer("lent")
"""


class Library(World):
    damaged, queue = False, ("Ann", "Bob")

    @read
    def find_copy(self, book: str) -> dict:
        """A book's copy."""
        return {"damaged": self.damaged, "queue": [f"{name} {book}" for name in self.queue]}

    @write
    def lend(self, book: str, member: str) -> str:
        """Lend a book."""
        return "Lent."


def run(book, *steps):
    return explore(TASK, Library(), {"book": book}, *steps)


@pytest.fixture(scope="module")
def traces():
    typed = "lend(book, 'Ann {}')\nfinal_answer('lent')"
    return [run(book, "print(find_copy(book))", typed.format(book)) for book in ("B1", "B2", "B3")]


def test_a_persons_draft_wins_and_keeps_the_way_that_no_run_took(traces, tmp_path):
    report = freeze.compile(traces, out=tmp_path / "graph", drafts=[RIGHT])
    assert [one.name for one in report.drafts if one.chosen] == ["draft 1"]
    library = Library(damaged=True)
    graph = freeze.load(report.folder, library.tools(), store=tmp_path / "runs.db")
    assert (graph.run({"book": "B9"}).output, library.written) == ("kept", [])
    card = report._repr_html_()
    assert "3 of 3 runs" in card
    assert "copy[&quot;damaged&quot;]" in card


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[0]", "[1]", ["at line 5", "it calls lend(book='B", "'Bob B", "run called", "'Ann B"]),
        ('"lent"', '"Lent"', ["it answers 'Lent', and the run 'lent'"]),
        ("lend(", "str(", ["at line 5", "TypeError"]),
        ('copy["damaged"]:', 'copy["damaged"]', ["at line 3", "SyntaxError"]),
        ("find_copy(book)", "find_copy(book.lower())", ["at line 2", "did not look up"]),
        ('if copy["damaged"]:\n    final_answer("kept")', "while True:\n    pass", ["Timeout"]),
        ('lend(book, copy["queue"][0])', "", ["it does not call lend(book="]),
    ],
)
def test_a_faulty_draft_is_named_with_the_run_the_line_and_the_difference(
    traces, monkeypatch, old, new, said
):
    monkeypatch.setattr(sandbox, "SECONDS", 1)
    chosen = Chosen(traces, RIGHT.replace(old, new), RIGHT)
    [note] = chosen.program.notes
    assert chosen.program.draft.name == "draft 2"
    assert [it for it in ["draft 1", min(one.id for one in traces), *said] if it not in note] == []


def test_where_no_draft_repeats_a_run_the_compiler_uses_its_own(traces):
    assert Chosen(traces, "final_answer('lent')").author == "induce"


def test_of_two_runs_programs_the_one_that_checks_more_is_chosen():
    bold = "lend(book, find_copy(book)['queue'][0])\nfinal_answer('lent')"
    chosen = Chosen([run("B1", bold), run("B2", RIGHT), run("B3", bold)])
    assert chosen.run(Library(damaged=True), book="B9") == "kept"


def test_a_case_on_which_equal_drafts_part_is_a_doubt(traces):
    [finding, second] = Chosen(traces, RIGHT, RIGHT.replace('"kept"', '"held"')).program.findings
    assert (finding.code, second.code) == ("doubt", "second-opinion")
    assert "If damaged is True in what find_copy gives" in finding.reason
    assert all(f"answers {word!r}" in finding.reason for word in ("kept", "held"))
