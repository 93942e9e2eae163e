"""What a task's runs have cost, in all and over time."""

from pydantic import BaseModel

_MOST_STRETCHES = 120
_FIRST_KEPT = 40  # stretches are joined after these, where the cost no longer falls


class Stretch(BaseModel):
    """Some runs in a row."""

    runs: int = 0
    by_graph: int = 0  # those that took no agent
    model_calls: int = 0
    cost: float = 0.0

    def add(self, other: "Stretch") -> None:
        self.runs += other.runs
        self.by_graph += other.by_graph
        self.model_calls += other.model_calls
        self.cost += other.cost


class Tally(Stretch):
    """`agent` has the runs that the agent did from start to end, without what learning added."""

    agent: Stretch = Stretch()
    width: int = 1
    stretches: list[Stretch] = []

    def count(self, used: Stretch) -> None:
        """One run or, with no `runs`, what learning has added to the latest."""
        self.add(used)
        if not self.stretches or (used.runs and self.stretches[-1].runs >= self.width):
            self.stretches.append(Stretch())
        self.stretches[-1].add(used)
        if len(self.stretches) > _MOST_STRETCHES:
            self._widen()

    def _widen(self) -> None:
        self.width *= 2
        kept, rest = self.stretches[: _FIRST_KEPT + 1], self.stretches[_FIRST_KEPT + 1 :]
        for stretch in rest:
            if kept[-1].runs >= self.width:
                kept.append(Stretch())
            kept[-1].add(stretch)
        self.stretches = kept
