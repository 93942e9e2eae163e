"""The best few by a grouped minimum, with an exclusion and an ordered list."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.world import World, read, where, write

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
    "Enter our {size} quickest {stroke} swimmers for the {gala} gala, going by each one's "
    "best time and ignoring disqualified swims. Leave out anybody who's resting. Give me "
    "their names, quickest first."
)
STROKES = ["backstroke", "butterfly", "breaststroke", "crawl", "medley"]


class SwimClub(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.swims = [
            {
                "swimmer": rng.choice(FOLK),
                "stroke": s,
                "seconds": t / 100,
                "disqualified": rng.random() < 0.2,
            }
            for s in STROKES
            for t in rng.sample(range(2900, 4400), 18)
        ]
        self.resting = rng.sample(FOLK, 2)

    @read
    def timed_swims(self, stroke: str) -> list[dict[str, Any]]:
        """The season's swims: swimmer, seconds, disqualified."""
        return where(self.swims, stroke=stroke)

    @read
    def resting_swimmers(self) -> list[str]:
        """Who may not race at present."""
        return self.resting

    @write
    def enter_squad(self, gala: str, stroke: str, swimmers: list[str]) -> str:
        """Enter swimmers, quickest first."""
        return f"{len(swimmers)} entered."


def solve(w, size, stroke, gala):
    swims = sorted(where(w.swims, stroke=stroke, disqualified=False), key=lambda s: s["seconds"])
    squad = list(dict.fromkeys(s["swimmer"] for s in swims if s["swimmer"] not in w.resting))[:size]
    w.enter_squad(gala, stroke, squad)
    return squad


RUNS = [
    ((4, 'backstroke', 'County'), steps("""
        > Best time for each.
        off = set(resting_swimmers())
        best = {}
        for s in timed_swims(stroke):
            if s["disqualified"] or s["swimmer"] in off:
                continue
            best[s["swimmer"]] = min(s["seconds"], best.get(s["swimmer"], 999))
        print(best)
        > Take the top.
        squad = sorted(best, key=best.get)[:size]
        print(enter_squad(gala, stroke, squad))
        final_answer(squad)
    """)),
    ((3, 'butterfly', 'Lido'), steps("""
        > I'll list the valid swims in order, and see who is out.
        print(sorted((s["seconds"], s["swimmer"]) for s in timed_swims(stroke) if not s["disqualified"]))
        print(resting_swimmers())
        > Skipping repeats and resting swimmers gives our three.
        print(enter_squad(gala='Lido', stroke='butterfly', swimmers=['Fenella Roux', 'Dagny Lunde', 'Isaura Melo']))
        > Good luck to them!
        final_answer(['Fenella Roux', 'Dagny Lunde', 'Isaura Melo'])
    """)),
    ((2, 'breaststroke', 'Harbour Cup'), steps("""
        >
        r = resting_swimmers()
        q = []
        for s in sorted(timed_swims(stroke), key=lambda s: s["seconds"]):
            if not s["disqualified"] and s["swimmer"] not in r + q and len(q) < size:
                q.append(s["swimmer"])
        enter_squad(gala, stroke, q)
        final_answer(q)
    """)),
    ((4, 'crawl', 'Easter'), steps("""
        > Rank first, without writing.
        valid = [x for x in timed_swims(stroke=stroke) if x["disqualified"] is False]
        table = sorted((min(x["seconds"] for x in valid if x["swimmer"] == who), who) for who in {x["swimmer"] for x in valid})
        print(table)
        > I nearly forgot the resting list.
        unfit = resting_swimmers() or []
        chosen = [who for _, who in table if who not in unfit][:int(size)]
        assert len(set(chosen)) == len(chosen)
        print(enter_squad(gala=gala, stroke=stroke, swimmers=chosen))
        > Entered.
        final_answer(['Dagny Lunde', 'Isaura Melo', 'Evander Pike', 'Hyun Baek'])
    """)),
    ((3, 'medley', 'County'), steps("""
        > Who is out?
        print([p["swimmer"] for p in resting_swimmers()])
        > They are plain names.
        from collections import defaultdict
        times = defaultdict(list)
        for row in timed_swims(stroke):
            if not row["disqualified"]:
                times[row["swimmer"]].append(row["seconds"])
        for name in resting_swimmers():
            times.pop(name, None)
        print({k: min(v) for k, v in times.items()})
        > The three lowest.
        print(enter_squad('County', 'medley', ['Isaura Melo', 'Dagny Lunde', 'Fenella Roux']))
        >
        final_answer(['Isaura Melo', 'Dagny Lunde', 'Fenella Roux'])
    """)),
]  # fmt: skip

UNSEEN = [
    (5, "backstroke", "Lido"),
    (2, "butterfly", "Harbour Cup"),
    (1, "breaststroke", "Easter"),
    (4, "crawl", "County"),
    (3, "medley", "Lido"),
    (2, "backstroke", "Harbour Cup"),
    (7, "butterfly", "Easter"),
    (3, "breaststroke", "County"),
]
