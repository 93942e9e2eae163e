"""The commands that would move a stopped run on."""

from dataclasses import dataclass, replace

from freeze.cli import console
from freeze.journal.databases.location import without_password
from freeze.journal.records import Run


@dataclass(frozen=True)
class Advice:
    """Its fields are the options that each command must be given again."""

    store: str | None = None
    task: str | None = None
    model: str | None = None
    hand_off_model: str | None = None
    on_workers: bool = False

    def next_steps(self, run: Run) -> list[str]:
        question, resume = run.question, self.command("resume", run)
        with_model = replace(self, model=self.model or "MODEL").command("resume", run)
        with_agent = f"{with_model} --hand-off"
        if self.on_workers:
            with_model = f"give the workers a --model, then {resume}"
            with_agent = f"give the workers a --model and --hand-off, then {resume}"
        match question and question.kind, run.status:
            case "approval", _:
                return [
                    f"To make this call: {self.command('approve', run)}",
                    f"To end the run:    {replace(self, model=None).command('reject', run)}",
                ]
            case "message", _:
                return [f"To reply: {self.command('reply', run)} 'TEXT'"]
            case "doubt", _:
                answer = self.command("answer", run)
                return [
                    f"Look in the other system. If it happened: {answer} --happened",
                    f"If it did not, to make it now:            {answer} --not-happened",
                ]
            case "decision", _ if question and question.schema:
                fields = " ".join(f"{name}=..." for name in question.schema["properties"])
                return [
                    f"To go on:           {with_model}",
                    f"To answer yourself: {self.command('answer', run)} {fields}",
                ]
            case _, "needs_model" if run.is_an_agents:
                return [f"To go on: {with_model}"]
            case _, "running" if self.on_workers:
                return []
            case _, "needs_model":
                return [f"To let an agent take over: {with_agent}"]
            case _, "failed" | "running":
                return [f"To try again: {resume}"]
            case _, "done" if run.trace:
                return [f"An agent finished this run. `freeze compile` learns from {run.trace}."]
        return []

    def command(self, name: str, run: Run) -> str:
        asked = run.question.number if run.question and name != "resume" else None
        store = self.store and without_password(self.store)
        flags = {"--question": asked, "--task": self.task, "--store": store}
        flags |= {"--model": self.model, "--hand-off-model": self.hand_off_model}
        words = [word for flag, value in flags.items() if value for word in (flag, value)]
        return console.command(name, run.id, *words)

    def after_interrupt(self, run: Run) -> str:
        return (
            f"\nRun {run.id} was interrupted. Any writes that it made stand.\n"
            f"  To go on: {self.command('resume', run)}"
        )
