"""The person with the fewest of something, who may have none, and two things to do."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.world import World, one, read, where, write

FOLK = [
    "Anouk Perrault",
    "Dashiell Crane",
    "Folasade Ige",
    "Gunnar Eskola",
    "Ilse Brandt",
    "Joaquim Teles",
    "Keziah Munro",
    "Lorcan Devlin",
]
TASK = (
    "We still need an umpire for fixture {fixture}. Appoint whoever in that league's panel "
    "has stood in the fewest games this season (alphabetical if it's level) and buzz them "
    'with "You have {fixture} at <ground>". Who did you pick?'
)
LEAGUES = ["Coastal", "Uplands", "Midweek"]


class Cricket(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.panels = {league: rng.sample(FOLK, 4) for league in LEAGUES}
        self.fixtures = [
            {
                "fixture": f"X{n}",
                "league": rng.choice(LEAGUES),
                "ground": rng.choice(["Abbey Meadow", "Tanner's Rec", "Cliff Oval", "Weir Lane"]),
            }
            for n in range(40, 54)
        ]
        self.stood = [
            {"umpire": u, "overs": rng.choice([20, 40, 50]), "week": rng.randint(1, 12)}
            for u in FOLK
            for _ in range(rng.randint(0, 5))
        ]
        rng.shuffle(self.stood)

    @read
    def fixture_card(self, fixture: str) -> dict[str, Any]:
        """A fixture's league and ground."""
        return one(self.fixtures, fixture=fixture)

    @read
    def league_panel(self, league: str) -> list[str]:
        """The umpires of a league."""
        return self.panels[league]

    @read
    def games_stood(self, umpire: str | None = None) -> list[dict[str, Any]]:
        """This season's games: umpire, overs, week."""
        return where(self.stood, umpire=umpire)

    @write
    def appoint(self, fixture: str, umpire: str) -> str:
        """Name a fixture's umpire."""
        return "Appointed."

    @write
    def buzz(self, umpire: str, line: str) -> str:
        """Send a line to an umpire's phone."""
        return "Buzzed."


def solve(w, fixture):
    card = w.fixture_card(fixture)
    who = min(w.league_panel(card["league"]), key=lambda u: (len(w.games_stood(u)), u))
    w.appoint(fixture, who)
    w.buzz(who, f"You have {fixture} at {card['ground']}")
    return who


RUNS = [
    (('X40',), steps("""
        >
        c = fixture_card(fixture)
        u = min(sorted(league_panel(c["league"])), key=lambda x: len(games_stood(x)))
        appoint(fixture, u); buzz(u, f"You have {fixture} at {c['ground']}")
        final_answer(u)
    """)),
    (('X41',), steps("""
        > Happy to help! Let me look at the fixture first.
        card = fixture_card('X41')
        print(card)
        > It's a Coastal game, so let's see how busy that panel has been.
        for person in league_panel('Coastal'):
            print(person, len(games_stood(person)))
        > The counts make the choice clear, so I'll appoint and send the message.
        print(appoint(fixture='X41', umpire='Ilse Brandt'))
        print(buzz(umpire='Ilse Brandt', line='You have X41 at Weir Lane'))
        > Both went through!
        final_answer('Ilse Brandt')
    """)),
    (('X42',), steps("""
        > One call for the season, then count.
        from collections import Counter
        info = fixture_card(fixture)
        tally = Counter(g["umpire"] for g in games_stood())
        ranked = sorted((tally[p], p) for p in league_panel(info["league"]))
        print(info, ranked)
        > Lorcan Devlin comes first.
        print(appoint(fixture, 'Lorcan Devlin'))
        print(buzz('Lorcan Devlin', "You have " + fixture + " at " + info["ground"]))
        final_answer('Lorcan Devlin')
    """)),
    (('X43',), steps("""
        > Get the panel.
        panel = league_panel(fixture)
        > That takes a league, not a fixture.
        fx = fixture_card(fixture)
        panel = league_panel(fx["league"])
        load = {name: 0 for name in panel}
        for game in games_stood():
            if game["umpire"] in load:
                load[game["umpire"]] += 1
        print(load)
        > Lowest count, then by name.
        fewest = min(load.values())
        pick = sorted(k for k, v in load.items() if v == fewest)[0]
        print(appoint(fixture=fixture, umpire=pick), buzz(umpire=pick, line=f"You have {fixture} at {fx['ground']}"))
        final_answer(pick)
    """)),
    (('X44',), steps("""
        > I will verify each stage before writing.
        details = fixture_card(fixture)
        candidates = league_panel(details.get("league")) or []
        assert candidates, "empty panel"
        best, best_n = None, None
        for cand in sorted(candidates):
            count = len(games_stood(umpire=cand) or [])
            if best is None or count < best_n:
                best, best_n = cand, count
        print(best, best_n)
        > Only notify if the appointment is confirmed.
        if "Appointed" in appoint(fixture, best):
            buzz(best, "You have {} at {}".format(fixture, details["ground"]))
        final_answer(best)
    """)),
]  # fmt: skip

UNSEEN = [
    ("X45",),
    ("X46",),
    ("X47",),
    ("X48",),
    ("X49",),
    ("X50",),
    ("X51",),
    ("X52",),
    ("X53",),
]
