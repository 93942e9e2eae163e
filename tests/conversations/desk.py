"""A desk that closes accounts, once their holders agree."""

import json

import freeze

ACCOUNTS = {
    "A-11": {"holder": "Ann Weaver", "balance": 41},
    "A-22": {"holder": "Bob Carter", "balance": 570},
    "A-33": {"holder": "Cyd Mason", "balance": 63},
    "A-44": {"holder": "Dee Fisher", "balance": 88},
    "A-55": {"holder": "Eli Porter", "balance": 129},
    "A-66": {"holder": "Fay Cooper", "balance": 75},
}
CAREFUL = """
account = get_account(account_id)
reply = ask_user(f"{opening} I pay out {{account['balance']}}. Shall I close it?")
consent = decide("Does the user agree?", ["yes", "no", "only on a condition"], reply=reply)
if consent == "only on a condition":
    raise ValueError("The user sets a condition.")
if consent == "no":
    final_answer("kept")
close_account(account_id)
final_answer("closed")
"""


def code(text):
    return f"```python\n{text.strip()}\n```"


def careful(opening="Hello."):
    return code(CAREFUL.format(opening=opening))


def judged(answer):
    return json.dumps({"answer": answer})


class Reader:
    """Answers each decision about a reply as a careful reader would, and keeps the questions."""

    def __init__(self):
        self.asked = []

    def complete(self, messages, *, schema=None):
        self.asked.append(case := messages[-1]["content"])
        word = "only on a condition" if "only if" in case else "no" if "No," in case else "yes"
        [(name, form)] = schema["properties"].items()
        options = form["anyOf"][0].get("enum")
        if options is None:
            return freeze.Reply(json.dumps({name: word == "yes"}))
        return freeze.Reply(json.dumps({name: word if word in options else None}))


class Desk:
    def __init__(self):
        self.closed, self.heard = [], []

    def get_account(self, account_id: str) -> dict:
        """An account, with its holder and its balance."""
        return ACCOUNTS[account_id]

    def close_account(self, account_id: str) -> str:
        """Close an account."""
        self.closed.append(account_id)
        return "closed"

    def task(self, **rules):
        return freeze.Task(
            'Close account {account_id} if its holder agrees. Answer "closed" or "kept".',
            [freeze.ask_user, freeze.tool(self.get_account, "read"), self.close_account],
            **rules,
        )

    def user(self, *replies):
        left = list(replies)

        def user(message):
            self.heard.append(message)
            return left.pop(0) if left else None

        return user

    def explore(self, account_id, said, *replies, **settings):
        agent = freeze.Agent(model=freeze.ScriptedModel(replies), user=self.user(said), **settings)
        return agent.run(self.task(), {"account_id": account_id})
