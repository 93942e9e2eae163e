"""A judgement, a labelled line, and a fallback after an exception."""

# ruff: noqa: E501
from typing import Any, Literal

from tests.families.replies import steps
from tests.families.world import World, read, where, write

import freeze

FOLK = [
    "Beatrix Noll",
    "Cosmin Rusu",
    "Dagny Lunde",
    "Evander Pike",
    "Fenella Roux",
    "Hyun Baek",
    "Isaura Melo",
    "Jethro Stamp",
]
TASK = (
    "Hearing {hearing} needs an interpreter. The listing gives the language and the hours. "
    "From the clerk's note decide whether they must come in person or can join by video. "
    "Engage our cheapest interpreter for that language; whenever one declines, go to the next"
    " cheapest. If they all do, send it to the agency on the same footing. Answer with the "
    "fee (hourly rate times hours), or null for the agency."
)
CLERK = {
    "The witness is hard of hearing and reads lips across the table.": "in person",
    "Everybody is dialling in for this one.": "video",
    "There are boxes of paper to go through side by side.": "in person",
    "Only a date is being fixed; no call for anyone to travel.": "video",
    "The screen in that room has been dead since Easter.": "in person",
    "She wanted someone beside her at first, but now prefers a link.": "video",
    "The judge will not have cameras in this case.": "in person",
    "The building is shut, so we sit online.": "video",
    "We shall all be walking the disputed boundary.": "in person",
    "The party is abroad and joins from a laptop, as may the rest.": "video",
    "The link failed twice last time. Never again.": "in person",
    "No spare seat in the room, but the big screen works well.": "video",
    "He needs whispered help at the dock throughout.": "in person",
    "A ten minute mention, happily done from home.": "video",
}
TONGUES = ["Tigrinya", "Latvian", "Pashto", "Tagalog"]


class Tribunal(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 3")
        self.hearings = {
            f"H/{k + 30}": {
                "language": rng.choice(TONGUES),
                "hours": rng.randint(1, 6),
                "note": note,
            }
            for k, note in enumerate(CLERK)
        }
        self.roll = [
            {"interpreter": p, "language": t, "hourly": r}
            for t in TONGUES
            for p, r in zip(rng.sample(FOLK, 3), rng.sample(range(28, 70), 3), strict=True)
        ]
        self.busy = {(h, p) for h in self.hearings for p in FOLK if rng.random() < 0.45}

    @read
    def hearing_listing(self, hearing: str) -> str:
        """The listing, as posted."""
        h = self.hearings[hearing]
        return f"Case: {hearing}\nLanguage: {h['language']}\nEstimate: {h['hours']} h\nClerk's note: {h['note']}"

    @read
    def interpreter_roll(self, language: str) -> list[dict[str, Any]]:
        """Our interpreters and their hourly rates."""
        return where(self.roll, language=language)

    @write
    def engage(self, hearing: str, interpreter: str, footing: Literal["in person", "video"]) -> str:
        """Engage an interpreter. Raises RuntimeError if they decline."""
        if (hearing, interpreter) in self.busy:
            raise freeze.Refused(RuntimeError(f"{interpreter} declines"))
        return "Engaged."

    @write
    def ask_agency(self, hearing: str, footing: Literal["in person", "video"]) -> str:
        """Pass the job outside."""
        return "The agency has it."


def solve(w, hearing):
    h = w.hearings[hearing]
    w.judge(h["note"], footing=(footing := CLERK[h["note"]]))
    for p in sorted(w.interpreter_roll(h["language"]), key=lambda p: p["hourly"]):
        if (hearing, p["interpreter"]) not in w.busy:
            w.engage(hearing, p["interpreter"], footing)
            return p["hourly"] * h["hours"]
    w.ask_agency(hearing, footing)
    return None


RUNS = [
    (('H/30',), steps("""
        > Read the listing.
        print(hearing_listing(hearing))
        > The note means in person.
        fee = None
        for p in sorted(interpreter_roll('Pashto'), key=lambda p: p["hourly"]):
            try:
                engage(hearing, p["interpreter"], 'in person')
                fee = p["hourly"] * 4
                break
            except RuntimeError as e:
                print(e)
        if fee is None:
            ask_agency(hearing, 'in person')
        final_answer(fee)
    """)),
    (('H/31',), steps("""
        > Let me see the listing first.
        text = hearing_listing(hearing)
        print(text)
        > Now our people for that language, cheapest first.
        fields = dict(l.split(": ", 1) for l in text.splitlines())
        people = sorted(interpreter_roll(fields["Language"]), key=lambda x: x["hourly"])
        print(people)
        > From the note, this is video.
        footing = 'video'
        for person in people:
            try:
                print(engage(hearing, person["interpreter"], footing))
            except Exception as problem:
                print(problem)
            else:
                final_answer(person["hourly"] * int(fields["Estimate"].split()[0]))
        print(ask_agency(hearing, footing))
        final_answer(None)
    """)),
    (('H/32',), steps("""
        >
        s = hearing_listing(hearing)
        print(s)
        >
        r = sorted(interpreter_roll('Latvian'), key=lambda x: x["hourly"])
        print(r)
        >
        engage(hearing, 'Evander Pike', 'in person')
        final_answer(45 * 6)
    """)),
    (('H/33',), steps(r"""
        > I need the exact wording.
        doc = hearing_listing(hearing=hearing)
        print(repr(doc))
        > A decline raises, so I catch only that and stop at the first success.
        import re
        hours = int(re.search(r"Estimate: (\d+)", doc).group(1))
        tongue = re.search(r"Language: (\w+)", doc).group(1)
        how = 'video'
        def accepts(name):
            try:
                return engage(hearing=hearing, interpreter=name, footing=how) == "Engaged."
            except RuntimeError:
                return False
        hired = next((i for i in sorted(interpreter_roll(tongue), key=lambda i: i["hourly"]) if accepts(i["interpreter"])), None)
        if not hired:
            print(ask_agency(hearing=hearing, footing=how))
        print(hired)
        > Report the fee.
        final_answer(hired["hourly"] * hours if hired else None)
    """)),
    (('H/34',), steps("""
        > The listing.
        print(hearing_listing('H/34'))
        > The roll.
        roll = interpreter_roll('Tagalog')
        print(roll)
        > In order of price.
        cost = None
        for name, rate in [('Evander Pike', 39), ('Fenella Roux', 42), ('Hyun Baek', 52)]:
            try:
                engage('H/34', name, 'in person')
            except RuntimeError:
                continue
            cost = rate * 1
            break
        else:
            ask_agency('H/34', 'in person')
        final_answer(cost)
    """)),
]  # fmt: skip

UNSEEN = [
    ("H/35",),
    ("H/36",),
    ("H/37",),
    ("H/38",),
    ("H/39",),
    ("H/40",),
    ("H/41",),
    ("H/42",),
    ("H/43",),
]
