"""Every matching row, from a search that shows only a few."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import calls
from tests.families.world import World, ids, one, read, where, write

CAST = [
    "Anselm Quayle",
    "Briony Tasker",
    "Corentin Faye",
    "Delphine Ashby",
    "Eamon Strudwick",
    "Freya Maddox",
    "Gaspar Ruiz",
    "Honor Blyth",
]
TASK = (
    "{actor} has finished in {show}, so everything they have out for it goes to the laundry. "
    "Say 'ok' afterwards."
)
SHOWS = ["Tartuffe", "The Seagull", "Volpone"]


class Wardrobe(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 24")
        tags = ids(rng, "W")
        self.rail = [
            {
                "tag": next(tags),
                "piece": rng.choice(["cloak", "doublet", "gown", "waistcoat"]),
                "wearer": p,
                "show": x,
                "whereabouts": rng.choice(["out", "out", "out", "store"]),
            }
            for p in CAST
            for x in SHOWS
            for _ in range(rng.choice([1, 2, 2, 3, 4, 8]))
        ]

    @read
    def browse_rail(
        self, wearer: str = "", show: str | None = None, whereabouts: str | None = None
    ) -> list[dict[str, Any]]:
        """Up to six costumes. Part of a wearer's name will do. Whereabouts: out, store or laundry."""
        return [
            c
            for c in where(self.rail, show=show, whereabouts=whereabouts)
            if wearer.lower() in c["wearer"].lower()
        ][:6]

    @write
    def retag(self, tag: str, whereabouts: str) -> str:
        """Record where a costume is: out, store or laundry."""
        one(self.rail, tag=tag)["whereabouts"] = whereabouts
        return "Tag rewritten."


def solve(w, actor, show):
    tags = [c["tag"] for c in where(w.rail, show=show, whereabouts="out") if actor in c["wearer"]]
    for tag in tags:
        w.retag(tag, "laundry")
    return "ok"


RUNS = [
    (('Anselm', 'Tartuffe'), calls("""
        browse_rail(wearer='Anselm', show='Tartuffe', whereabouts='out')
        retag(tag='W1910', whereabouts='laundry')
        retag(tag='W9418', whereabouts='laundry')
    """, answer='ok')),
    (('Briony', 'The Seagull'), calls("""
        browse_rail(wearer='Briony', show='The Seagull')
        retag(tag='W4123', whereabouts='laundry')
        retag(tag='W9981', whereabouts='laundry')
    """, answer='ok')),
    (('Corentin', 'Volpone'), calls("""
        browse_rail(wearer='Corentin', show='Volpone')
        retag(tag='W1053', whereabouts='laundry')
    """, answer='ok')),
    (('Delphine', 'Tartuffe'), calls("""
        browse_rail(wearer='Delphine', show='Tartuffe', whereabouts='on loan')
        browse_rail(wearer='Delphine', show='Tartuffe', whereabouts='out')
        retag(tag='W5675', whereabouts='laundry')
        retag(tag='W1198', whereabouts='laundry')
    """, answer='ok')),
    (('Eamon', 'The Seagull'), calls("""
        browse_rail(wearer='Eamon', show='The Seagull')
        retag(tag='W9504', whereabouts='laundry')
    """, answer='ok')),
]  # fmt: skip

UNSEEN = [
    ('Freya', 'Volpone'),
    ('Gaspar', 'Tartuffe'),
    ('Honor', 'The Seagull'),
    ('Anselm', 'Volpone'),
    ('Briony', 'Tartuffe'),
    ('Corentin', 'The Seagull'),
    ('Delphine', 'Volpone'),
    ('Eamon', 'Tartuffe'),
    ('Freya', 'The Seagull'),
    ('Gaspar', 'Volpone'),
    ('Honor', 'Tartuffe'),
]  # fmt: skip
