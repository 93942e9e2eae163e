"""What a run has used, against its budget."""

from dataclasses import dataclass

from freeze.model import Reply
from freeze.tools import Budget


@dataclass
class Meter:
    """A reply's size is known only afterwards, so tokens and cost may overrun by one reply."""

    budget: Budget
    model_calls: int = 0
    tokens: int = 0
    cost: float = 0.0
    writes: int = 0

    def add(self, reply: Reply) -> None:
        self.model_calls += 1
        self.tokens += _tokens(reply) or 0
        self.cost += reply.cost or 0

    def against_write(self) -> str | None:
        return self._used_up("writes")

    def against_model_call(self) -> str | None:
        return self._used_up("model_calls") or self._used_up("tokens") or self._used_up("cost")

    def cannot_measure(self, reply: Reply) -> str | None:
        reported = {"tokens": _tokens(reply), "cost": reply.cost}
        for name, amount in reported.items():
            if amount is None and getattr(self.budget, name) is not None:
                price = " give its price," * (name == "cost")
                return (
                    f"The budget limits {name}, which this model does not report. Limit "
                    f"model_calls instead,{price} or use another model."
                )
        return None

    def _used_up(self, name: str) -> str | None:
        limit = getattr(self.budget, name)
        if limit is None or getattr(self, name) < limit:
            return None
        return f"The run has used up its budget of {name}={limit:g}. Raise it to go on."


def _tokens(reply: Reply) -> int | None:
    counts = [reply.input_tokens, reply.output_tokens]
    return None if counts == [None, None] else sum(each or 0 for each in counts)
