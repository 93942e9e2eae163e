"""One draft, from the first request to the last repair. It knows nothing of the other draft."""

from collections.abc import Collection, Sequence

from freeze.errors import ModelUnavailable
from freeze.journal.history.meter import Meter
from freeze.model import DEADLINE, Message, Model, Reply, ask, model_name
from freeze.model.fences import code_in
from freeze.model.replies import Unusable, after_reasoning, whole
from freeze.tools import Budget
from freeze_compiler.choose.entries import Entry
from freeze_compiler.drafts import Draft
from freeze_compiler.drafts.pandas_queries import with_variables_passed
from freeze_compiler.drafts.user_replies import heeding
from freeze_compiler.judge.verdicts import Judge, Verdict
from freeze_compiler.propose.model import faults, prompt
from freeze_compiler.propose.model.stored import Written

_MOST_TOLD = 3  # faults in one round
_REMINDER = "Send the script in one ```python block."


class Writer:
    """The model, with one budget for all of the drafts."""

    def __init__(self, model: Model, budget: Budget) -> None:
        self.name, self.meter, self._model = model_name(model), Meter(budget), model
        self._unmeasured: str | None = None

    def reply(self, messages: list[Message]) -> Reply:
        """Raises ModelUnavailable, also where the budget forbids asking."""
        if refusal := self._unmeasured or self.meter.against_model_call():
            raise ModelUnavailable(refusal)
        self.meter.add(reply := ask(self._model, messages, None, DEADLINE))
        self._unmeasured = self.meter.cannot_measure(reply)
        return reply


class Conversation:
    """`best` is its best version so far. It may take up an `earlier` draft."""

    def __init__(
        self,
        judge: Judge,
        writer: Writer,
        veil: prompt.Veil,
        shown: Sequence[str],
        earlier: Written | None = None,
    ) -> None:
        self._judge, self._writer, self._veil = judge, writer, veil
        self._seen, self._unseen = set(shown), dict(earlier.unseen if earlier else {})
        self._messages = prompt.opening(judge.evidence, shown, veil)
        self._sources: set[str] = set()
        self._least_amiss: tuple[int, int] | None = None
        self._is_over, self._cut_short = False, ""
        self._last_fault = "the model sent no whole script"
        self.best: Written | None = None
        if earlier:
            self._messages.append(prompt.said("assistant", prompt.fenced(earlier.source, "python")))
            known = {*earlier.seen, *earlier.unseen}  # what it fails on there, it was told before
            self._tell(self._judged(earlier.source, earlier.model, known))

    @property
    def note(self) -> str | None:
        if self._cut_short:
            return f"Drafting was cut short. {self._cut_short}"
        return None if self.best else f"A draft by the model is not kept: {self._last_fault}."

    def go_on(self) -> None:
        """One round: the model replies, and is told what is amiss if anything is."""
        if self._is_over:
            return
        try:
            reply = self._writer.reply(self._messages)
        except ModelUnavailable as error:
            self._is_over, self._cut_short = True, str(error)
        else:
            self._messages.append(prompt.said("assistant", reply.text or "(empty)"))
            self._tell(self._response(reply))

    def _response(self, reply: Reply) -> str | None:
        """None ends the conversation."""
        try:
            after_reasoning(whole(reply))
        except Unusable as fault:
            return f"That cannot be used: {fault}, with the whole script."
        try:
            source = f"{code_in(reply.text)}\n"
        except Unusable:  # one reminder is enough for a model that can
            was_reminded = self._messages[-2]["content"] == _REMINDER
            return None if self.best or was_reminded else _REMINDER
        return None if source in self._sources else self._judged(source, self._writer.name)

    def _tell(self, text: str | None) -> None:
        self._is_over = text is None
        self._messages += [prompt.said("user", text)] if text else []

    def _judged(self, source: str, model: str, known: Collection[str] = ()) -> str | None:
        """Keeps the source if it is the best so far, and says what to mend."""
        self._sources.add(source)
        evidence = self._judge.evidence
        flaw = faults.quotation(source, evidence, self._veil) or faults.undefined(source, evidence)
        if flaw:
            self._last_fault = "it holds one run's data, or uses a name that is not defined"
            return flaw
        entry = entry_of(source, self._judge)
        first = {it.run.name: it.outcome for it in entry.verdicts if it.run.name not in self._seen}
        self._unseen = first | self._unseen
        amiss = faults.among(entry)
        self._last_fault = str(amiss[0]).removesuffix(".") if amiss else "it repeats no trace"
        score = (sum(one.outcome != "unknown" for one in amiss), -len(entry.repeated))
        is_sound = entry.repeated and not entry.verdicts[-1].hangs
        if is_sound and score <= (self._least_amiss or score):
            self._least_amiss = score
            self.best = Written(source, model, tuple(sorted(self._seen)), self._unseen)
        fresh = [one for one in amiss if one.run.name not in known]
        return self._repair(entry, fresh[:_MOST_TOLD]) if fresh else None

    def _repair(self, entry: Entry, told: list[Verdict]) -> str:
        new = [one.run for one in told if one.run.name not in self._seen]
        self._seen |= {run.name for run in new}
        return faults.request(entry, told, new, self._veil)


def entry_of(source: str, judge: Judge) -> Entry:
    draft = Draft(with_variables_passed(source, judge.evidence.imports), "model", "the draft")
    draft = heeding(draft, judge.evidence.tools, judge.evidence.runs[0].inputs)
    return Entry(draft, judge.verdicts(draft))
