"""Branches that no run took, calls that only look idle, pages, refusals and fallbacks."""

import pytest
from tests.compiler.workshop import Compiled, World, explore, read, undeclared, write

from freeze import Refused
from freeze_compiler.evidence.runs import gather
from freeze_compiler.propose import induce

DONE = "final_answer('done')"


class Accounts(World):
    @read
    def find_bill(self, bill_id: str) -> dict:
        """The bill with this id."""
        return {"total": self.total, "country": getattr(self, "country", "Norway")}

    @write
    def pay(self, bill_id: str, amount: float) -> str:
        """Pay a bill."""
        return "Paid."

    @write
    def escalate(self, bill_id: str) -> str:
        """Pass a bill to a manager."""
        return "Escalated."


IN_THE_HEAD = "pay(bill_id, {total})"


@pytest.mark.parametrize(
    ("rule", "code", "new"),
    [
        ("escalate above 100, else pay", IN_THE_HEAD, {"total": 250}),
        ("pay it, unless its total is under 10", IN_THE_HEAD, {"total": 4}),
        ("pay it if its country is Norway", IN_THE_HEAD, {"total": 30, "country": "Peru"}),
        ("pay up to 100. Larger ones go to a manager", IN_THE_HEAD, {"total": 250}),
    ],
    ids=["in the head", "a lower limit", "a category", "no if"],
)
def test_a_case_on_the_side_that_no_run_took_is_never_paid(tmp_path, rule, code, new):
    traces = [
        explore(
            f"Settle bill {{bill_id}}: {rule}.",
            Accounts(total=total),
            {"bill_id": f"B{n}"},
            "bill = find_bill(bill_id)\nprint(bill)",
            f"{code.format(total=total)}\n{DONE}",
        )
        for n, total in enumerate((18, 64, 35, 92))
    ]
    graph, accounts = Compiled(traces, tmp_path), Accounts(**new)
    assert (graph.run(accounts, bill_id="B9").status, accounts.written) == ("needs_model", [])
    assert list(new)[-1] in str(graph.report.fenced_off)


class Safe(World):
    @undeclared
    def unlock(self):
        """Unlock the safe."""

    @undeclared
    def lock(self) -> bool:
        """Lock the safe."""
        return True

    @write
    def deposit(self, item: str) -> str:
        """Put an item in the safe."""
        return "Deposited."


@pytest.mark.parametrize(
    "steps",
    [
        ("unlock()", "deposit(item)", "lock()", DONE),
        (f"def store():\n    _ = unlock()\n    deposit(item)\n    _ = lock()\nstore()\n{DONE}",),
    ],
    ids=["bare", "in a helper"],
)
def test_a_call_of_undeclared_effect_and_unused_result_is_kept_in_order(tmp_path, steps):
    traces = [
        explore("Store {item}.", Safe(), {"item": x}, *steps) for x in ("ring", "deed", "key")
    ]
    safe = Safe()
    assert Compiled(traces, tmp_path).run(safe, item="coin").status == "done"
    assert safe.written == [("unlock",), ("deposit", "coin"), ("lock",)]


class Exports(World):
    @write
    def start_export(self, table: str) -> str:
        """Start an export."""
        return "Started."

    @read
    def download(self, table: str):
        """The exported file."""
        return self.file

    @write
    def archive(self, content) -> str:
        """Keep a file."""
        return "Archived."


@pytest.mark.parametrize(
    ("ready", "early"),
    [
        (lambda n: {"url": f"files/{n}.csv", "size": 40 + n}, {"status": "pending"}),
        (lambda n: {"state": "finished", "rows": [n, n + 5]}, {"state": "running", "rows": []}),
        (lambda n: [{"id": n}, {"id": n + 5}], None),
        (lambda n: f"files/{n}.csv", "The export is not ready."),
        (lambda n: f"id,size\n{n},40\n", "The export is not ready."),
    ],
    ids=["other keys", "another state", "nothing", "words for a path", "words for a file"],
)
def test_a_result_that_came_too_early_does_not_pass_as_success(tmp_path, ready, early):
    steps = "start_export(table)", f"archive(download(table))\n{DONE}"
    traces = [
        explore("Export {table} and archive it.", Exports(file=ready(n)), {"table": table}, *steps)
        for n, table in enumerate(("orders", "staff", "sites"))
    ]
    graph, exports = Compiled(traces, tmp_path), Exports(file=early)
    assert graph.run(Exports(file=ready(8)), table="vans").status == "done"
    assert graph.run(exports, table="vans").status == "needs_model"
    assert exports.written == [("start_export", "vans")]


class Lockers(World):
    def __init__(self, count, first=0):
        super().__init__(held=[f"L{first + n}" for n in range(count)])

    @read
    def find_lockers(self, owner: str) -> list[dict]:
        """An owner's lockers: at most 5."""
        return [{"locker_id": one} for one in self.held[:5]]

    @write
    def cancel_locker(self, locker_id: str) -> str:
        """End the lease of a locker."""
        self.held.remove(locker_id)
        return "Cancelled."

    @write
    def clean_locker(self, locker_id: str) -> str:
        """Have a locker cleaned."""
        return "Cleaned."


def lockers_graph(tmp_path, task, code):
    owners = {"Ana": Lockers(2, 10), "Bo": Lockers(4, 20), "Cy": Lockers(3, 30)}
    return Compiled([explore(task, w, {"owner": x}, code) for x, w in owners.items()], tmp_path)


@pytest.mark.parametrize(
    ("task", "code"),
    [
        ("How many lockers has {owner}?", "final_answer(len(find_lockers(owner)))"),
        (
            "Clean all lockers of {owner}.",
            f"for row in find_lockers(owner):\n    clean_locker(row['locker_id'])\n{DONE}",
        ),
    ],
    ids=["a count", "a loop"],
)
def test_a_full_page_is_not_taken_for_all_rows(tmp_path, task, code):
    graph, many = lockers_graph(tmp_path, task, code), Lockers(7)
    assert (graph.run(many, owner="Di").status, many.written) == ("needs_model", [])
    assert graph.run(Lockers(4), owner="Di").status == "done"


def test_the_search_reads_a_full_page_again_when_the_writes_empty_it():
    task, traces = "Cancel all lockers of {owner}.", []
    for owner, held in {"Ana": Lockers(2, 10), "Bo": Lockers(4, 20), "Cy": Lockers(3, 30)}.items():
        calls = [f"cancel_locker({one!r})" for one in held.held]
        steps = "print(find_lockers(owner))", "\n".join([*calls, DONE])
        traces.append(explore(task, held, {"owner": owner}, *steps))
    (draft,), many = induce.drafts(gather(traces)), Lockers(12)
    tools = {"find_lockers": many.find_lockers, "cancel_locker": many.cancel_locker}
    exec(draft.source, tools | {"owner": "Di", "final_answer": str})
    assert many.held == []


class Hall(World):
    @write
    def book_seat(self, guest: str):
        """Book a seat."""
        if isinstance(self.reply, Exception):
            raise self.reply
        return self.reply

    @write
    def add_to_waitlist(self, guest: str) -> str:
        """Put a guest on the waitlist."""
        return "Listed."

    @write
    def send_ticket(self, guest: str) -> str:
        """Send a guest the ticket."""
        return "Sent."


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("Booked.", "Sorry, the hall is full."),
        ("Booked.", "Ausgebucht."),
        ({"ok": True}, {"ok": False}),
        (True, False),
        ("Booked.", Refused(RuntimeError("The hall is full."))),
        (None, "Error: the hall is full."),
    ],
    ids=["words", "other words", "a flag", "false", "an exception", "words for nothing"],
)
def test_a_refusal_stops_the_run(tmp_path, yes, no):
    task, code = "Book {guest} a seat and send the ticket.", "book_seat(guest)\nsend_ticket(guest)"
    traces = [explore(task, Hall(reply=yes), {"guest": x}, code, DONE) for x in ("Ana", "Bo", "Cy")]
    graph, full = Compiled(traces, tmp_path), Hall(reply=no)
    assert graph.run(Hall(reply=yes), guest="Di").status == "done"
    assert (graph.run(full, guest="Ed").status, full.written) == (
        "needs_model",
        [("book_seat", "Ed")],
    )


FALL_BACK = "Book {guest} a seat. If that is refused, add them to the waitlist."
TESTED = "if book_seat(guest) != 'Booked.':\n    add_to_waitlist(guest)"
CAUGHT = "try:\n    book_seat(guest)\nexcept RuntimeError:\n    add_to_waitlist(guest)"


def hall_graph(tmp_path, no, code):
    traces = []
    for guest, full in {"Ana": False, "Bo": True, "Cy": False, "Di": True, "Ed": False}.items():
        hall = Hall(reply=no if full else "Booked.")
        traces.append(explore(FALL_BACK, hall, {"guest": guest}, code, DONE))
    return Compiled(traces, tmp_path)


@pytest.mark.parametrize(
    ("no", "code"),
    [
        ("Sorry, the hall is full.", TESTED),
        (Refused(RuntimeError("The hall is full.")), CAUGHT),
    ],
    ids=["refusal", "exception"],
)
def test_a_fallback_is_taken_just_when_the_first_try_fails(tmp_path, no, code):
    graph, free, full = hall_graph(tmp_path, no, code), Hall(reply="Booked."), Hall(reply=no)
    assert [graph.run(hall, guest="Flo").status for hall in (free, full)] == ["done", "done"]
    assert free.written == [("book_seat", "Flo")]
    assert full.written == [("book_seat", "Flo"), ("add_to_waitlist", "Flo")]


@pytest.mark.parametrize(
    ("no", "code", "new"),
    [
        ("Sorry, the hall is full.", TESTED, "Error: the database is down."),
        (Refused(RuntimeError("The hall is full.")), CAUGHT, Refused(PermissionError("Shut."))),
    ],
    ids=["refusal", "exception"],
)
def test_a_fallback_is_not_taken_for_another_kind_of_failure(tmp_path, no, code, new):
    graph, hall = hall_graph(tmp_path, no, code), Hall(reply=new)
    assert (graph.run(hall, guest="Flo").status, hall.written) == (
        "needs_model",
        [("book_seat", "Flo")],
    )
