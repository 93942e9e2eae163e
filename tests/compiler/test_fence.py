"""What held in every run, and the code does not look at, is guarded. The code is model-written."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from tests.compiler.workshop import Chosen, World, explore, read, write

from freeze_compiler.evidence.numbers import readings_in

TASK = "Today is {today}. Pay claim {claim} for {asker}. Above 500, a manager must see it first."
PAY = "c = get_claim(claim)\nowed = sum(x['cost'] for x in c['lines'])\npay(claim, owed)\n"
PEOPLE = {"C1": "ann", "C2": "bob", "C3": "cyd", "C4": "dee"}


class Claims(World):
    reply = {"booking": {"state": "settled", "code": 200}}  # noqa: RUF012
    claim, line, cost, size = {}, {}, 20, 2

    @read
    def get_claim(self, claim: str) -> dict:
        """A claim."""
        n = int(claim[1:])
        lines = [{"cost": self.cost + n + at, "currency": "EUR"} for at in range(self.size)]
        lines[-1:] = [one | self.line for one in lines[-1:]]
        usual = {"owner": PEOPLE.get(claim, "eve"), "status": "open", "note": f"No. {claim}!"}
        return usual | {"filed": f"2031-03-0{n}", "lines": lines} | self.claim

    @read
    def list_claims(self, asker: str, page: int = 1) -> list[dict]:
        """Somebody's claims."""
        return [{"id": f"{asker}{n}", "age": n % 7} for n in range(self.size)]

    @write
    def pay(self, claim: str, amount: int) -> dict:
        """Pay a claim."""
        return self.reply


def inputs(claim):
    return {"today": f"2031-04-0{claim[1]}", "claim": claim, "asker": PEOPLE.get(claim, "eve")}


def runs(code, task=TASK):
    return [
        explore(task, Claims(), inputs(claim), f"{code}final_answer('paid')") for claim in PEOPLE
    ]


@pytest.fixture(scope="module")
def traces():
    return runs(PAY)


@pytest.fixture(scope="module")
def paying(traces):
    with pytest.MonkeyPatch.context() as patch:  # induce would stop on these cases in its own way
        patch.setattr("freeze_compiler.propose.induce.drafts", lambda *_: [])
        return Chosen(traces)


def test_a_case_like_the_runs_passes(paying):
    world = Claims(cost=100, size=4, claim={"note": "Something new"})
    assert (paying.run(world, **inputs("C9")), world.written) == ("paid", [("pay", "C9", 442)])


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            {"claim": {"status": "void"}},
            "c.status to be 'open', as in the recorded runs, but it is 'void'",
        ),
        ({"line": {"currency": "JPY"}}, "each currency to be 'EUR'"),
        ({"claim": {"owner": "mal"}}, "c.owner to be the same as asker, 'eve'"),
        ({"claim": {"filed": "2031-05-01"}}, "c.filed to be before today"),
        ({"cost": 300}, "owed to be below 500"),
        ({"cost": -40}, "amount to be above 0"),
    ],
)
def test_a_case_unlike_the_runs_stops_before_the_write(paying, change, said):
    world = Claims(**change)
    assert said in paying.run(world, **inputs("C9"))
    assert world.written == []


@pytest.mark.parametrize(
    "booking", [{"state": "queued", "code": 200}, {"state": "settled", "code": 402}, {"error": "x"}]
)
def test_a_reply_unlike_the_accepted_ones_at_any_depth_stops_the_run(paying, booking):
    assert paying.run(Claims(reply={"booking": booking}), **inputs("C9")).startswith("stopped")


def test_a_persons_draft_is_trusted_with_the_fields_that_it_leaves_alone(traces):
    chosen = Chosen(traces, f"{PAY}final_answer('paid')")
    assert chosen.run(Claims(claim={"status": "void"}), **inputs("C9")) == "paid"
    assert "below 500" in chosen.run(Claims(cost=300), **inputs("C9"))


def test_a_list_that_may_be_a_first_page_and_a_tie_stop_the_run():
    code = "greatest = max(list_claims(asker), key=lambda c: c['age'])\npay(greatest['id'], 1)\n"
    worlds = [(Claims(size=size), claim) for size, claim in ((3, "C1"), (7, "C2"), (9, "C3"))]
    traces = [explore("Pay.", it, inputs(claim), f"{code}final_answer(1)") for it, claim in worlds]
    chosen = Chosen(traces, f"{code}final_answer(1)")
    assert chosen.run(Claims(size=9), **inputs("C9")) == 1
    assert "a full page" in chosen.run(Claims(size=10), **inputs("C9"))

    class Tied(Claims):
        @read
        def list_claims(self, asker: str, page: int = 1) -> list[dict]:
            return [{"id": "a", "age": 1}, {"id": "b", "age": 1}]

    assert "exactly one row at 1" in chosen.run(Tied(), **inputs("C9"))


def test_a_run_on_which_the_draft_differs_is_fenced_off(traces):
    odd = explore(TASK, Claims(cost=200), inputs("C5"), "get_claim(claim)\nfinal_answer('held')")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("freeze_compiler.propose.induce.drafts", lambda *_: [])
        chosen = Chosen([*traces, odd], f"{PAY}final_answer('paid')")
    assert "it stops" in chosen.program.left_out[odd.id]
    assert chosen.run(Claims(), **inputs("C2")) == "paid"


TRANSLATIONS = [
    "Heute ist der {today}. Zahle {claim} an {asker}. Über 500 muss erst die Leitung zustimmen.",
    "今日は{today}です。{asker}の請求{claim}を支払う。500を超える場合は上司に回す。",
    "It is {today}. Pay {asker} for {claim}, barring a sum that does not stay shy of 500.",
]


@pytest.mark.parametrize("in_the_head", [False, True])
def test_translating_the_task_changes_no_guard(traces, in_the_head):
    def typed(trace):
        code = (
            f"print(get_claim(claim))\npay(claim, {trace.steps[0].calls[-1].arguments['amount']})"
        )
        return explore(TASK, Claims(), trace.inputs, f"{code}\nfinal_answer('paid')")

    def guards(task):
        chosen = Chosen([replace(one, task=task) for one in runs])
        assert chosen.author == ("induce" if in_the_head else "lift")
        return sorted(it.strip() for it in chosen.source.splitlines() if "expect" in it)

    runs = [typed(one) for one in traces] if in_the_head else traces
    english = guards(TASK)
    assert all(any(part in it for it in english) for part in ("below=500", "'open'", "asker"))
    assert [guards(task) for task in TRANSLATIONS] == [english] * len(TRANSLATIONS)


class Lettings(World):
    record = {}  # noqa: RUF012

    @read
    def get_letting(self, key: int) -> dict:
        """A letting."""
        young = key % 2 == 0
        usual = {"pupil": young, "age": 20 + key if young else 40 + key, "rent": 300 + 7 * key}
        usual |= {"asked": f"0{key}/03/2031", "from": f"{13 + key}/03/2031"}
        return usual | {"note": NOTES[key % 4]} | self.record

    @write
    def let(self, key: int, amount: int) -> dict:
        """Let a room."""
        return {"check": {"faults": self.record.get("faults", [])}}


NOTES = ["We are 2, thank you.", "Room for 3, please.", "It is just 1 of us.", "Hi, 4 are coming."]


def lettings(task, code):
    code = f"it = get_letting(key)\n{code}\nfinal_answer('let')"
    return Chosen([explore(task, Lettings(), {"key": key}, code) for key in range(1, 6)])


@pytest.mark.parametrize(
    ("task", "code", "record", "said"),
    [
        ("Let {key}, if asked within 21 days.", "it['rent']", {"from": "29/04/2031"}, "the days"),
        ("Let {key}. Under 30 is 5, else 9.", "5 if it['pupil'] else 9", {"age": 33}, "whether"),
        ("Let {key}, and see that it passes.", "it['rent']", {"faults": ["damp"]}, "faults"),
    ],
)
def test_what_the_agent_worked_out_in_its_head_is_fenced(task, code, record, said):
    chosen = lettings(task, f"let(key, {code})")
    assert chosen.run(Lettings(), key=2) == "let"
    assert said in chosen.run(Lettings(record=record), key=2)


def test_code_that_reads_free_text_loses_to_a_decision():
    chosen = lettings(
        "Let {key} to as many as come.", "let(key, int([c for c in it['note'] if c.isdigit()][0]))"
    )
    assert "decide(" in chosen.source


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("über 1.250 € oder 0,45", [(1.25, 1250), (0.45,)]),
        ("plus de 12 000 et 1,234.5", [(12000,), (1234.5,)]),
        ("超过500元", [(500,)]),
        ('Q1, 2031-03-04, 04.03.2031, 9:30, 6pm, {day_2}, as in "1.234,50"', []),
        ("1. Read it.\n2) Pay up to 80.", [(80,)]),
    ],
)
def test_a_tasks_numbers_are_read_in_any_convention(text, readings):
    assert readings_in(text) == readings


class Harbour(World):
    @read
    def survey(self, berth: str) -> dict:
        """What is known of a berth."""
        return self.berths[berth]

    @write
    def note(self, berth: str, value: str | float) -> str:
        """Put something on a berth's account."""
        return "Noted."


def queue(*days):
    return {"waiting": [{"boat": f"B{day}", "since": f"{day} March 2031"} for day in days]}


@pytest.mark.parametrize(
    ("task", "value", "seen", "like", "unlike", "said"),
    [
        (
            "Give berth {berth} to the boat that has waited longest.",
            "b['waiting'][0]['boat']",
            [queue(2, 9), queue(11, 14, 30), queue(5, 21), queue(7, 8, 19)],
            queue(3, 12, 13),
            queue(12, 3),
            "the first of b.waiting to have the earliest since",
        ),
        (
            "Bill berth {berth} at 3 a unit, and more for what is over 40 units.",
            "(b['now'] - b['before']) * 3",
            [{"before": it, "now": it + used} for it, used in ((90, 5), (70, 30), (210, 22))],
            {"before": 100, "now": 112},
            {"before": 100, "now": 141},
            "b.now - b.before",
        ),
        (
            "Berth {berth} is 'deep' if its draught is over 12, and else 'shallow'.",
            "'deep' if b['length'] > 50 else 'shallow'",
            [{"length": a, "draught": b} for a, b in ((80, 15), (20, 4), (66, 19), (31, 9))],
            {"length": 70, "draught": 16},
            {"length": 70, "draught": 9},
            "whether b.draught is below 12",
        ),
        (
            "Note the length of berth {berth} in metres.",
            "int(b['length'].split()[0])",
            [{"length": f"{it} m"} for it in (12, 30, 8)],
            {"length": "45 m"},
            {"length": "45 ft"},
            "b.length to end with ' m'",
        ),
        (
            "Note how to reach the holder of berth {berth}.",
            "b['radio']",
            [{"radio": f"call {it}", "mail": f"{it}@sea.example"} for it in ("ab", "cd", "ef")],
            {"radio": "call gh", "mail": "gh@sea.example"},
            {"radio": "", "mail": "gh@sea.example"},
            "b.radio not to be blank",
        ),
        (
            "Note the working day on which berth {berth} is dredged.",
            "b['due']",
            [{"due": f"2031-03-{it}"} for it in (10, 12, 18, 21)],
            {"due": "2031-03-25"},
            {"due": "2031-03-22"},
            "b.due to be from Monday to Friday",
        ),
        (
            "Note the fee of berth {berth}, unless it is closed.",
            "b['fee']",
            [{"fee": n, "marks": ["lit", "wide"][: n % 2 + 1]} for n in (21, 32, 43, 55)],
            {"fee": 30, "marks": ["wide"]},
            {"fee": 30, "marks": ["wide", "closed"]},
            "each marks to be 'lit' or 'wide'",
        ),
        (
            "Note the total of the stays at berth {berth}.",
            "sum(one['fee'] for one in b['stays'])",
            [{"stays": [{"ref": f"{a}{b}", "fee": 9 + b} for b in (1, 2)]} for a in "XYZ"],
            {"stays": [{"ref": "Q1", "fee": 7}, {"ref": "Q2", "fee": 7}]},
            {"stays": [{"ref": "Q1", "fee": 7}, {"ref": "Q1", "fee": 7}]},
            "each row to be unlike the others",
        ),
        (
            "Note the nights to refund at berth {berth}, and no more than were paid.",
            "b['asked']",
            [{"asked": a, "paid": b} for a, b in ((2, 3), (6, 9), (4, 8), (7, 8))],
            {"asked": 5, "paid": 6},
            {"asked": 6, "paid": 5},
            "b.asked to be at most b.paid",
        ),
    ],
    ids=["order", "interim", "label", "unit", "blank", "weekend", "tags", "twice", "at most"],
)
def test_what_went_along_with_a_written_value_by_chance_is_held(
    task, value, seen, like, unlike, said, monkeypatch
):
    monkeypatch.setattr("freeze_compiler.propose.induce.drafts", lambda *_: [])
    berths = {f"P{n}": one for n, one in enumerate(seen)}
    code = f"b = survey(berth)\nvalue = {value}\nnote(berth, value)\nfinal_answer('noted')"
    chosen = Chosen([explore(task, Harbour(berths=berths), {"berth": it}, code) for it in berths])
    world = Harbour(berths={"P8": unlike, "P9": like})
    assert said in chosen.run(world, berth="P8")
    assert world.written == []
    assert chosen.run(world, berth="P9") == "noted"


class Bank(World):
    @read
    def get_account(self, account: str) -> dict:
        """An account. Raises for an unknown one."""
        if account == "A0":
            raise ValueError("no such account")
        return {"owner": f"of {account}"}

    @read
    def list_dues(self, payer: str) -> list[dict]:
        """Whom somebody owes."""
        return [{"to": to, "sum": 7 * int(to[1:]) + 3} for to in self.payees]

    @write
    def send(self, to: str, amount: int) -> str:
        """Send money."""
        return "sent"


IN_A_LOOP = "for due in list_dues(payer):\n    {}\n    send(due['to'], due['sum'])\n"
FIRST = "due = list_dues(payer)[0]\n"
CHECKS = {
    "in a loop": IN_A_LOOP.format("get_account(due['to'])"),
    "in a helper": "def check(to):\n    get_account(to)\n" + IN_A_LOOP.format("check(due['to'])"),
    "by a field": FIRST + "owner = get_account(due['to'])['owner']\nsend(due['to'], due['sum'])\n",
    "after a write": f"send('A1', 5)\n{FIRST}get_account(due['to'])\nsend(due['to'], due['sum'])\n",
    "in the head": None,
    "left out of a draft": IN_A_LOOP.format("get_account(due['to'])"),
}


@pytest.mark.parametrize("how", CHECKS)
def test_a_look_up_that_only_checks_by_raising_is_kept(how):
    def run(payees):
        typed = (f"get_account({to!r})\nsend({to!r}, {7 * int(to[1:]) + 3})\n" for to in payees)
        code = CHECKS[how] or f"list_dues('P{payees[0]}')\n{''.join(typed)}"
        given = {"payer": f"P{payees[0]}"}
        return explore("Pay for {payer}.", Bank(payees=payees), given, f"{code}final_answer('ok')")

    traces = [run(it) for it in (["A2", "A3"], ["A4"], ["A5", "A6", "A7"])]
    drafts = [f"{IN_A_LOOP.format('pass')}final_answer('ok')"] * ("draft" in how)
    chosen, world = Chosen(traces, *drafts), Bank(payees=["A0"])
    assert chosen.run(world, payer="P9") == "stopped: no such account", chosen.source
    assert ("send", "A0", 3) not in world.written
    assert chosen.run(Bank(payees=["A9"]), payer="P9") == "ok"


@pytest.mark.parametrize("fixed", ["date(2025, 3, 1)", "Decimal('1.50')", "['open', 'held']"])
def test_a_look_up_is_kept_whatever_its_fixed_arguments_are(fixed):
    class Vetting(Bank):
        @read
        def vet(self, account: str, terms: date | Decimal | list[str]) -> dict:
            """Raises for an unknown account."""
            return self.get_account(account)

    imports = "from datetime import date\nfrom decimal import Decimal\n"
    code = imports + IN_A_LOOP.format(f"vet(due['to'], {fixed})") + "final_answer('ok')"
    worlds = {"P1": ["A2", "A3"], "P2": ["A4"], "P3": ["A5", "A6"]}
    traces = [
        explore("Pay for {payer}.", Vetting(payees=it), {"payer": who}, code)
        for who, it in worlds.items()
    ]
    chosen = Chosen(traces, f"{IN_A_LOOP.format('pass')}final_answer('ok')")
    assert chosen.run(Vetting(payees=["A0"]), payer="P9") == "stopped: no such account"
    assert chosen.run(Vetting(payees=["A9"]), payer="P9") == "ok"


def test_a_look_up_that_follows_its_write_is_not_moved_ahead_of_it():
    code = IN_A_LOOP.format("pass") + "    get_account(due['to'])\nfinal_answer('ok')"
    worlds = {"P1": Bank(payees=["A2", "A3"]), "P2": Bank(payees=["A4", "A5"])}
    traces = [explore("Pay for {payer}.", it, {"payer": who}, code) for who, it in worlds.items()]
    assert "get_account" not in Chosen(traces).source


def test_a_draft_that_did_as_well_is_told_why_it_lost(traces):
    short = f"{PAY}final_answer('paid')"
    drafts = Chosen(
        traces, f"# Pay what is owed.\n{short}", short, "final_answer(0)"
    ).program.drafts
    lost = [one.lost for one in drafts]
    assert lost == ["it does as well, and is longer", "", "it repeats no trace"]


def test_a_look_up_that_is_put_back_hides_no_run_that_did_something_else(monkeypatch):
    monkeypatch.setattr("freeze_compiler.propose.induce.drafts", lambda *_: [])

    def run(to, code):
        given, world = {"payer": f"P{to}"}, Bank(payees=[to])
        return explore("Pay for {payer}.", world, given, f"{FIRST}{code}final_answer('ok')")

    paying = "send(due['to'], due['sum'])\n"
    traces = [run(f"A{n}", f"get_account(due['to'])\n{paying}") for n in range(1, 5)]
    chosen = Chosen([*traces, run("A900", "")], f"{FIRST}{paying}final_answer('ok')")
    assert chosen.run(Bank(payees=["A800"]), payer="P9").startswith("stopped: expected")
    assert chosen.run(Bank(payees=["A0"]), payer="P9") == "stopped: no such account"
