"""The newest item on a subject, passed to two people."""

from typing import Any

from tests.families.replies import calls
from tests.families.spelling import shift
from tests.families.world import Refusal, World, ids, one, read, write

CAST = [
    "Ingrid Solberg",
    "Jolyon Crewe",
    "Kerensa Pascoe",
    "Leopold Varga",
    "Mirela Stoica",
    "Nestor Galanis",
    "Odile Marchand",
    "Perrin Hythe",
]
TASK = (
    "Let {one_digger} and {other_digger} both see the most recent drawing of the {feature}. "
    "Just say 'shared' once they can."
)
FEATURES = ["north ditch", "hearth", "post holes", "midden", "well shaft", "causeway"]


class Excavation(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        sheets = ids(rng, "DR")
        self.crew = {p: f"{p.split()[1].lower()}{rng.randint(10, 99)}" for p in CAST}
        self.drawings = sorted(
            (
                {
                    "sheet": next(sheets),
                    "caption": f"{rng.choice(['Section', 'Plan', 'Sketch'])} of {f}",
                    "drawn": shift("2027-06-01", d),
                    "drawn_by": rng.choice(list(self.crew.values())),
                }
                for f in FEATURES
                for d in rng.sample(range(60), rng.randint(1, 4))
            ),
            key=lambda d: d["drawn"],
            reverse=True,
        )

    @read
    def crew_login(self, name: str) -> list[str]:
        """Logins of the crew whose name has this text."""
        return [v for p, v in self.crew.items() if name.lower() in p.lower()]

    @read
    def drawing_index(self, words: str) -> list[dict[str, Any]]:
        """Up to five drawings whose caption has these words, newest first."""
        return [dict(d) for d in self.drawings if words.lower() in d["caption"].lower()][:5]

    @write
    def grant_sight(self, sheet: str, login: str) -> str:
        """Let one login see a drawing."""
        one(self.drawings, sheet=sheet)
        if login not in self.crew.values():
            raise Refusal("That login is not on the crew.")
        return "Sight granted."


def solve(w, one_digger, other_digger, feature):
    sheet = w.drawing_index(feature)[0]["sheet"]
    logins = [w.crew_login(p)[0] for p in (one_digger, other_digger)]
    for login in logins:
        w.grant_sight(sheet, login)
    return "shared"


RUNS = [
    (('Ingrid', 'Jolyon', 'north ditch'), calls("""
        drawing_index(words='north ditch')
        crew_login(name='Ingrid')
        crew_login(name='Jolyon')
        grant_sight(sheet='DR6377', login='solberg42')
        grant_sight(sheet='DR6377', login='crewe90')
    """, answer='shared')),
    (('Jolyon', 'Mirela', 'hearth'), calls("""
        drawing_index(words='hearth')
        grant_sight(sheet='DR3366', login='jolyon')
        crew_login(name='Jolyon')
        crew_login(name='Mirela')
        grant_sight(sheet='DR3366', login='crewe90')
        grant_sight(sheet='DR3366', login='stoica69')
    """, answer='shared')),
    (('Kerensa', 'Perrin', 'post holes'), calls("""
        drawing_index(words='post holes')
        crew_login(name='Kerensa')
        grant_sight(sheet='DR8205', login='pascoe57')
        crew_login(name='Perrin')
        grant_sight(sheet='DR8205', login='hythe76')
    """, answer='shared')),
    (('Leopold', 'Kerensa', 'midden'), calls("""
        crew_login(name='Leopold')
        crew_login(name='Kerensa')
        drawing_index(words='drawing of the midden')
        drawing_index(words='midden')
        grant_sight(sheet='DR3901', login='varga75')
        grant_sight(sheet='DR3901', login='pascoe57')
    """, answer='shared')),
    (('Mirela', 'Nestor', 'well shaft'), calls("""
        drawing_index(words='well shaft')
        crew_login(name='Mirela')
        crew_login(name='Nestor')
        grant_sight(sheet='DR4799', login='stoica69')
        grant_sight(sheet='DR4799', login='galanis51')
    """, answer='shared')),
]  # fmt: skip

UNSEEN = [
    ('Nestor', 'Ingrid', 'causeway'),
    ('Odile', 'Leopold', 'north ditch'),
    ('Perrin', 'Odile', 'hearth'),
    ('Ingrid', 'Jolyon', 'post holes'),
    ('Jolyon', 'Mirela', 'midden'),
    ('Kerensa', 'Perrin', 'well shaft'),
    ('Leopold', 'Kerensa', 'causeway'),
    ('Mirela', 'Nestor', 'north ditch'),
    ('Nestor', 'Ingrid', 'hearth'),
    ('Odile', 'Leopold', 'post holes'),
]  # fmt: skip
