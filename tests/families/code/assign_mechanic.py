"""The least of a sum that needs one read for each candidate, after a membership filter."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.world import PEOPLE, World, ids, one, read, write

TASK = (
    "Give job card {card} to whichever mechanic, of those certified for its system, has the "
    "fewest hours of unfinished work. Answer with that mechanic's name."
)
SYSTEMS = ["brakes", "hydraulics", "gearbox", "wiring", "cooling", "steering", "exhaust"]


class Garage(World):
    def fill(self, rng):
        badges = ids(rng, "M")
        self.crew = [
            {
                "badge": next(badges),
                "name": name,
                "certified": [SYSTEMS[(n + step) % 7] for step in (0, 1, 3)],
            }
            for n, name in enumerate(rng.sample(PEOPLE, 7))
        ]
        self.work = {
            m["badge"]: [
                {
                    "hours": rng.randint(2, 36) / 4,
                    "stage": rng.choice(["queued", "started", "finished"]),
                }
                for _ in range(rng.randint(2, 5))
            ]
            for m in self.crew
        }
        self.cards = [
            {
                "card": f"JC-{500 + n}",
                "system": SYSTEMS[n % 7],
                "vehicle": f"bus {rng.randint(10, 60)}",
                "hours": rng.randint(1, 6),
            }
            for n in range(14)
        ]

    @read
    def job_card(self, card: str) -> dict[str, Any]:
        """A job: card, system, vehicle, hours."""
        return one(self.cards, card=card)

    @read
    def mechanics(self) -> list[dict[str, Any]]:
        """The crew: badge, name, and the systems that each is certified for."""
        return self.crew

    @read
    def workload(self, badge: str) -> list[dict[str, Any]]:
        """A mechanic's jobs this week: hours, and stage (queued, started or finished)."""
        return self.work[badge]

    @write
    def hand_job(self, card: str, badge: str) -> str:
        """Put a job in a mechanic's queue."""
        one(self.crew, badge=badge)
        self.work[badge].append({"hours": one(self.cards, card=card)["hours"], "stage": "queued"})
        return "Job handed over."


def solve(w, card):
    system = w.job_card(card)["system"]
    able = [m for m in w.mechanics() if system in m["certified"]]
    best = min(
        able,
        key=lambda m: sum(j["hours"] for j in w.workload(m["badge"]) if j["stage"] != "finished"),
    )
    w.hand_job(card, best["badge"])
    return best["name"]


RUNS = [
    (("JC-500",), steps("""
        > Add up the open hours of each certified mechanic.
        job = job_card(card)
        able = [m for m in mechanics() if job["system"] in m["certified"]]
        def open_hours(m):
            return sum(j["hours"] for j in workload(m["badge"]) if j["stage"] != "finished")
        best = min(able, key=open_hours)
        print(hand_job(card, best["badge"]))
        final_answer(best["name"])
    """)),
    (("JC-501",), steps("""
        > Read the card and the crew.
        print(job_card(card))
        print(mechanics())
        > Three are certified for hydraulics.
        for badge in ["M3016", "M4857", "M1193"]:
            print(badge, sum(j["hours"] for j in workload(badge) if j["stage"] in ("queued", "started")))
        > M3016 has the least.
        print(hand_job("JC-501", "M3016"))
        final_answer("Zofia Kral")
    """)),
    (("JC-502",), steps("""
        > Rank the certified mechanics.
        system = job_card(card)["system"]
        ranking = []
        for person in mechanics():
            if system not in person["certified"]:
                continue
            hours = 0
            for item in workload(person["badge"]):
                if item["stage"] != "finished":
                    hours += item["hours"]
            ranking.append((hours, person["badge"], person["name"]))
        ranking.sort()
        print(ranking)
        > Hand it to the first, and check.
        _, badge, name = ranking[0]
        print(hand_job(card=card, badge=badge))
        print(workload(badge))
        > It is in the queue.
        final_answer(name)
    """)),
    (("JC-503",), steps("""
        > Get each candidate's jobs.
        need = job_card(card)["system"]
        crew = {m["badge"]: m for m in mechanics() if m["certified"] == need}
        pick = min(crew, key=lambda b: len(workload(b)))
        > Certified is a list, and it is hours that count.
        need = job_card(card)["system"]
        crew = {m["badge"]: m for m in mechanics() if need in m["certified"]}
        load = {b: sum(w["hours"] for w in workload(b) if w["stage"] != "finished") for b in crew}
        print(load)
        > Take the lightest.
        pick = min(load, key=load.get)
        hand_job(card, pick)
        final_answer(crew[pick]["name"])
    """)),
    (("JC-507",), steps("""
        > Print everything that matters.
        details = job_card(card)
        for m in mechanics():
            if details["system"] in m["certified"]:
                print(m["badge"], m["name"], workload(m["badge"]))
        > Tobias has only 1.5 hours left.
        print(hand_job(card, "M1419"))
        > Done.
        final_answer("Tobias Lindqvist")
    """)),
]  # fmt: skip

UNSEEN = [
    ("JC-504",),
    ("JC-505",),
    ("JC-506",),
    ("JC-508",),
    ("JC-509",),
    ("JC-510",),
    ("JC-511",),
    ("JC-512",),
    ("JC-513",),
]
