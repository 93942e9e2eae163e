"""A judgement for each row that a flag lets through, and a dict of counts."""

from collections import Counter
from typing import Any, Literal

from tests.families.replies import steps
from tests.families.world import World, ids, read, where, write

TASK = (
    "The director left notes after rehearsal {rehearsal}. Skip the ones already struck "
    "through. Pass each of the rest to the crew it's meant for - wardrobe, lighting or sound "
    "- and tell me how many each crew got, as a dict without the crews that got none."
)
NOTES = {
    "The duke's hem drags on the stairs.": "wardrobe",
    "I cannot see her face in the balcony scene.": "lighting",
    "The thunder drowns the last line.": "sound",
    "His boots look far too new.": "wardrobe",
    "Dawn comes up too quickly.": "lighting",
    "The doorbell rang after she had opened it.": "sound",
    "That waistcoat is much too loud for a funeral.": "wardrobe",
    "Go to black as soon as the music stops.": "lighting",
    "The back row cannot hear the ghost.": "sound",
    "She needs a pocket for the letter.": "wardrobe",
    "The forest should feel colder and bluer.": "lighting",
    "Lose the birdsong when the lamps dim.": "sound",
    "The crown keeps slipping over his eyes.": "wardrobe",
    "There is a shadow across the throne.": "lighting",
    "Something hums all through act two.": "sound",
}


class Theatre(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 9")
        keys = ids(rng, "nt")
        self.notes = {
            f"R{n}": [
                {
                    "note": next(keys),
                    "act": rng.randint(1, 4),
                    "says": says,
                    "struck": rng.random() < 0.25,
                }
                for says in rng.sample(list(NOTES), rng.randint(2, 5))
            ]
            for n in range(1, 15)
        }

    @read
    def director_notes(self, rehearsal: str) -> list[dict[str, Any]]:
        """A rehearsal's notes: note, act, says, struck."""
        return self.notes[rehearsal]

    @write
    def pass_note(self, note: str, crew: Literal["wardrobe", "lighting", "sound"]) -> str:
        """Pin a note on a crew's board."""
        return f"Pinned for {crew}."


def solve(w, rehearsal):
    counts = Counter()
    for note in where(w.notes[rehearsal], struck=False):
        w.judge(note["says"], crew=(crew := NOTES[note["says"]]))
        w.pass_note(note["note"], crew)
        counts[crew] += 1
    return dict(counts)


RUNS = [
    (('R1',), steps("""
        > Read the live notes.
        live = [x for x in director_notes(rehearsal) if not x["struck"]]
        print(live)
        > Assign by meaning.
        crews = {'nt9045': 'lighting'}
        counts = {}
        for note, crew in crews.items():
            pass_note(note, crew)
            counts[crew] = counts.get(crew, 0) + 1
        final_answer(counts)
    """)),
    (('R2',), steps("""
        > Let's see what the director said.
        print(director_notes('R2'))
        > And the tally:
        final_answer({})
    """)),
    (('R3',), steps("""
        >
        notes = [x for x in director_notes(rehearsal) if x["struck"] is False]
        for x in notes:
            print(x["says"])
        > In that order:
        from collections import Counter
        labels = ['sound', 'wardrobe', 'lighting']
        for x, c in zip(notes, labels):
            print(pass_note(x["note"], c))
        final_answer(dict(Counter(labels)))
    """)),
    (('R4',), steps("""
        > List them.
        print([(x["note"], x["text"]) for x in director_notes(rehearsal)])
        > The field has another name.
        print(director_notes(rehearsal))
        > Each by what needs to change.
        print(pass_note(note='nt7186', crew='sound'))
        print(pass_note(note='nt5608', crew='lighting'))
        print(pass_note(note='nt1616', crew='wardrobe'))
        >
        final_answer({'sound': 1, 'lighting': 1, 'wardrobe': 1})
    """)),
    (('R5',), steps("""
        > I must read them before routing any.
        rows = director_notes(rehearsal)
        for r in rows:
            print(r["note"], r["struck"], r["says"])
        > Group by crew.
        by_crew = {'wardrobe': [], 'lighting': ['nt7741', 'nt6139'], 'sound': []}
        for crew, keys in by_crew.items():
            for key in keys:
                assert "Pinned" in pass_note(note=key, crew=crew)
        final_answer({c: len(k) for c, k in by_crew.items() if k})
    """)),
]  # fmt: skip

UNSEEN = [
    ("R6",),
    ("R7",),
    ("R8",),
    ("R9",),
    ("R10",),
    ("R11",),
    ("R12",),
    ("R13",),
    ("R14",),
]
