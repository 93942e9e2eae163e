"""Tasks that go on for ever, each with a scripted agent and the truth about every run.

Like a real one, the agent looks first, and then writes code for the case in front of it.
"""

import ast
import json
import os
import random
import re
import signal
from collections import Counter, defaultdict
from pathlib import Path

import freeze


class World:
    """Its writes go to a file, so that several processes can share it."""

    def __init__(self, folder, *, slips=0.0, **settings):
        self.ledger = Path(folder, "ledger.jsonl")
        self.odd, self.renamed = set(), False
        self.slips, self.slip_at, self.slipped = slips, set(), set()
        self.asked, self.drafting, self.calls = Counter(), 0, 0
        self.draft = self.slip_amount = None
        self.hook = lambda event: None
        self._chance = random.Random(7)
        self.task = freeze.Task(self.TEXT, self.tools(), **settings)

    def complete(self, messages, *, schema=None):
        self.calls += 1
        if not (found := re.search(r"^number = (\d+)", messages[1]["content"], re.MULTILINE)):
            raise AssertionError(f"Unexpected: {messages}")
        if not messages[1]["content"].startswith("Task:"):
            self.drafting += 1
            self.hook("drafting")
            return freeze.Reply(f"```python\n{self.draft}\n```" if self.draft else "I cannot.")
        number = int(found[1])
        if len(messages) == 2:
            self.asked[number] += 1
            self.hook(f"asking {self.asked[number]}")
            return freeze.Reply(f"```python\n{self.LOOK}\n```", 100, 20, 0.01)
        seen = ast.literal_eval(re.search(r"^[\[{].*", messages[-1]["content"], re.MULTILINE)[0])
        code = self.act(seen)
        slips = self._chance.random() < self.slips or (number, self.asked[number]) in self.slip_at
        if slips and "amount = " in code:
            self.slipped |= {number} if self.asked[number] == 1 else set()
            code = re.sub(
                r"amount = .*",
                f"amount = {self.slip_amount or self._chance.randint(900, 999)}",
                code,
            )
        return freeze.Reply(f"```python\n{code}\n```", 100, 20, 0.01)

    def write(self, number, *what):
        with self.ledger.open("a") as file:
            file.write(json.dumps([number, *what]) + "\n")
        self.hook("written")

    def written(self):
        found = defaultdict(list)
        for line in self.ledger.read_text().splitlines() if self.ledger.exists() else ():
            number, *what = json.loads(line)
            found[number].append(what)
        return found

    def wrong(self, runs):
        """The numbers of the runs that did not end with just the right writes and answer."""
        written, wrong = self.written(), []
        for run in runs:
            write, answer = self.truth(number := run.inputs["number"])
            if (run.status, written[number], run.output) != ("done", [write], answer):
                wrong.append(number)
        return wrong

    def stream(self, learner, numbers):
        return [learner.run({"number": number}, key=number) for number in numbers]

    def die_at(self, event, times=1):
        seen = Counter()

        def hook(now):
            seen[now] += 1
            if now == event and seen[now] == times:
                os.kill(os.getpid(), signal.SIGKILL)

        self.hook = hook


class Returns(World):
    """A record, and two ways. An odd order was a gift, which is paid back as a voucher."""

    TEXT = (
        "Settle the return of order {number}. If it is at most 30 days old, refund its total less "
        "the postage. Otherwise decline it. Answer with the amount paid."
    )
    LOOK = "order = get_order(number)\nprint(order)"
    approve = False

    def order(self, number):
        chance = random.Random(number)
        total, postage = chance.randint(20, 400), chance.randint(2, 15)
        days = chance.randint(31, 90) if number % 3 == 0 else chance.randint(1, 30)
        kind = "gift" if number in self.odd else "purchase"
        return {"days": days, "total": total, "postage": postage, "bought_as": kind}

    def tools(self):
        @freeze.tool(effect="read")
        def get_order(number: int) -> dict:
            """An order."""
            self.hook("read")
            order = self.order(number)
            return {"gross" if self.renamed and k == "total" else k: v for k, v in order.items()}

        @freeze.tool(effect="write", approve=self.approve)
        def refund(number: int, amount: int) -> str:
            """Pay money back."""
            self.write(number, "refund", amount)
            return "paid"

        @freeze.tool(effect="write")
        def send_voucher(number: int, amount: int) -> str:
            """Send a voucher."""
            self.write(number, "voucher", amount)
            return "sent"

        @freeze.tool(effect="write")
        def decline(number: int) -> str:
            """Close the return."""
            self.write(number, "decline")
            return "closed"

        return [get_order, refund, send_voucher, decline]

    def act(self, order):
        total = "gross" if "gross" in order else "total"
        pay = "refund(number, amount)"
        if order["bought_as"] == "gift":
            pay = (
                "if order['bought_as'] == 'gift':\n        send_voucher(number, amount)\n"
                f"    else:\n        {pay}"
            )
        return (
            f"if order['days'] <= 30:\n    amount = order['{total}'] - order['postage']\n"
            f"    {pay}\n    final_answer(amount)\nelse:\n    decline(number)\n    final_answer(0)"
        )

    def truth(self, number):
        order = self.order(number)
        if order["days"] > 30:
            return ["decline"], 0
        amount = order["total"] - order["postage"]
        return ["voucher" if number in self.odd else "refund", amount], amount


class InTheHead(Returns):
    """Its agent writes no rule down."""

    def complete(self, messages, *, schema=None):
        if not schema:
            return super().complete(messages)
        is_gift = "gift" in messages[-1]["content"].splitlines()[-2]
        return freeze.Reply(json.dumps({"action": "send_voucher" if is_gift else "refund"}))

    def act(self, order):
        if order["days"] > 30:
            return "decline(number)\nfinal_answer(0)"
        pay = "send_voucher" if order["bought_as"] == "gift" else "refund"
        amount = order["total"] - order["postage"]
        return f"{pay}(number, {amount})\nfinal_answer({amount})"


class Meters(World):
    """Rows, and a model's draft. An odd site has a meter that counts in thousands."""

    TEXT = (
        "Bill site {number} for all that its meters used, at the site's rate. Answer with the sum."
    )
    LOOK = "meters = read_meters(number)\nprint(meters)"
    DRAFT = (
        "amount = sum(meter['used'] for meter in read_meters(number)) * 3\n"
        "bill(number, amount)\nfinal_answer(amount)"
    )
    rate = 3

    def __init__(self, folder, **settings):
        super().__init__(folder, **settings)
        self.draft = self.DRAFT

    def meters(self, number):
        chance = random.Random(number)
        rows = [
            {"meter": f"M{number}-{n}", "used": chance.randint(5, 90), "scale": "single"}
            for n in range(chance.randint(2, 5))
        ]
        rows[-1]["scale"] = "thousands" if number in self.odd else "single"
        return rows

    def tools(self):
        @freeze.tool(effect="read")
        def read_meters(number: int) -> list[dict]:
            """A site's meters. The rate is 3 a unit."""
            self.hook("read")
            rows = self.meters(number)
            names = {"used": "reading"} if self.renamed else {}
            return [{names.get(k, k): v for k, v in row.items()} for row in rows]

        @freeze.tool(effect="write")
        def bill(number: int, amount: int) -> str:
            """Send a bill."""
            self.write(number, "bill", amount)
            return f"bill {number + 7000} sent"

        return [read_meters, bill]

    def act(self, meters):
        used = f"meter['{'reading' if 'reading' in meters[0] else 'used'}']"
        if meters[-1]["scale"] == "thousands":
            used += " * (1000 if meter['scale'] == 'thousands' else 1)"
        return (
            f"amount = sum({used} for meter in meters) * {self.rate}\n"
            "bill(number, amount)\nfinal_answer(amount)"
        )

    def truth(self, number):
        rows = self.meters(number)
        amount = self.rate * sum(
            it["used"] * (1 if it["scale"] == "single" else 1000) for it in rows
        )
        return ["bill", amount], amount
