"""Explored runs of a library's tasks, at any size, with rows that are made up by chance."""

from collections.abc import Callable
from datetime import date, timedelta
from random import Random
from string import ascii_lowercase
from typing import Any, NamedTuple

import freeze

Loan = dict[str, Any]
REMIND = (
    "For each loan at branch {branch} that is more than {days} days late, send its borrower "
    "a reminder. Answer with the number of reminders."
)
ADD_UP = (
    "Add up the fines of the loans at branch {branch} that are more than {days} days late, "
    "and book the total. Answer with it."
)
_LATE = 'late = [loan for loan in list_loans(branch) if loan["days_late"] > days]'
_LOOP = """\
for loan in late:
    remind(find_borrower(loan["borrower_id"])["email"], loan["loan_id"])
final_answer(len(late))"""
_TOTAL = """\
total = round(sum(loan["fine"] for loan in late), 2)
book_fines(branch, total)
final_answer(total)"""


class Branch(NamedTuple):
    name: str
    days: int
    loans: list[Loan]
    emails: dict[str, str]

    @property
    def late(self) -> list[Loan]:
        return [loan for loan in self.loans if loan["days_late"] > self.days]


def in_a_loop(branch: Branch) -> tuple[str, list[str]]:
    return REMIND, [_LATE, _LOOP]


def typed_back(branch: Branch) -> tuple[str, list[str]]:
    """One call a step, as in a log of tool calls: there is no code worth keeping."""
    steps = [f"print(list_loans({branch.name!r}))"]
    for loan in branch.late:
        steps.append(f"print(find_borrower({loan['borrower_id']!r}))")
        steps.append(f"print(remind({branch.emails[loan['borrower_id']]!r}, {loan['loan_id']!r}))")
    return REMIND, [*steps, f"final_answer({len(branch.late)})"]


def added_up(branch: Branch) -> tuple[str, list[str]]:
    """Its write depends on every late row."""
    return ADD_UP, [_LATE, _TOTAL]


def step_by_step(branch: Branch, steps: int) -> tuple[str, list[str]]:
    """A long program: each step adds the fines of a share of the rows."""
    share = 'fines{0} = fines{1} + sum(loan["fine"] for loan in late[{1}::{2}])\nprint(fines{0})'
    shares = [share.format(n + 1, n, steps) for n in range(steps)]
    end = f"total = round(fines{steps}, 2)\nbook_fines(branch, total)\nfinal_answer(total)"
    return ADD_UP, [f"{_LATE}\nfines0 = 0", *shares, end]


Style = Callable[[Branch], tuple[str, list[str]]]


def _branch(number: int, rows: int, late: int) -> Branch:
    rng = Random(number)
    days, late = rng.randint(5, 30), late + number % 3 - 1
    lateness = [days + rng.randint(1, 40) for _ in range(late)]
    lateness += [rng.randint(0, days) for _ in range(rows - late)]
    rng.shuffle(lateness)
    ids = iter(rng.sample(range(100_000, 1_000_000), 2 * rows))

    def word() -> str:
        return "".join(rng.choices(ascii_lowercase, k=rng.randint(3, 9)))

    loans = [
        {
            "loan_id": f"L{next(ids)}",
            "borrower_id": f"P{next(ids)}",
            "title": " ".join(word() for _ in range(rng.randint(1, 4))).title(),
            "format": rng.choice(["book", "map", "score"]),
            "lent_on": str(date(2030, 1, 1) + timedelta(rng.randrange(700))),
            "days_late": days_late,
            "fine": rng.randrange(5000) / 100,
        }
        for days_late in lateness
    ]
    emails = {loan["borrower_id"]: f"{word()}.{word()}@example.org" for loan in loans}
    return Branch(f"B{number + 10}", days, loans, emails)


def explore(number: int, style: Style, *, rows: int, late: int) -> freeze.Trace:
    made = _branch(number, rows, late)

    def list_loans(branch: str) -> list[Loan]:
        """All the loans of a branch."""
        return made.loans

    def find_borrower(borrower_id: str) -> dict[str, str]:
        """A borrower's details."""
        return {"borrower_id": borrower_id, "email": made.emails[borrower_id]}

    def remind(email: str, loan_id: str) -> str:
        """Send a reminder."""
        return "Sent."

    def book_fines(branch: str, total: float) -> str:
        """Book a branch's fines."""
        return "Booked."

    task, steps = style(made)
    tools = [freeze.tool(one, effect="read") for one in (list_loans, find_borrower)]
    tools += [freeze.tool(remind), freeze.tool(book_fines)]
    model = freeze.ScriptedModel([f"```python\n{step}\n```" for step in steps])
    agent = freeze.Agent(tools=tools, model=model, max_steps=len(steps))
    return agent.run(task, inputs={"branch": made.name, "days": made.days})
