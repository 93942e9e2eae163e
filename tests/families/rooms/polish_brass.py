"""Find a thing, treat it at a fixed place, and leave it somewhere."""

# ruff: noqa: E501

from tests.families.replies import steps
from tests.families.world import World, move

TASK = (
    "Around the lighthouse are {nooks}. Buff up a {thing} and leave it at a {spot}. Call out "
    "'shipshape' at the end."
)
THINGS = ["sextant", "whistle", "barometer", "spyglass", "oilcan", "compass"]


class Lighthouse(World):
    def fill(self, rng):
        rng.seed(f"{self.inputs} 1")
        self.places = self.inputs["nooks"]
        self.lying = {
            f"{t} #{rng.randint(1, 4)}": rng.choice(
                [p for p in self.places if not p.startswith(("buffer", self.inputs["spot"]))]
            )
            for t in THINGS
        }
        self.dogged = {p for p in self.places if p.startswith("locker") and rng.random() < 0.8}
        self.at = self.hand = None
        self.bright = set()

    def sight(
        self,
    ) -> str:
        """What shows here."""
        if self.at in self.dogged:
            return "Its hatch is dogged shut."
        return (
            "You make out "
            + (" and ".join(t for t, p in self.lying.items() if p == self.at) or "only salt")
            + "."
        )

    @move
    def clamber(self, nook: str) -> str:
        """Go to a nook."""
        if nook not in self.places:
            return "The gulls ignore you."
        self.at = nook
        return f"You reach {nook}. {self.sight()}"

    @move
    def undog(self, nook: str) -> str:
        """Open the hatch of the nook that you are at."""
        if nook != self.at or nook not in self.dogged:
            return "The gulls ignore you."
        self.dogged.remove(nook)
        return f"The hatch swings. {self.sight()}"

    @move
    def pocket(self, thing: str, nook: str) -> str:
        """Take a thing from where you are."""
        if self.hand or nook != self.at or nook in self.dogged or self.lying.get(thing) != nook:
            return "The gulls ignore you."
        self.hand = thing
        del self.lying[thing]
        return f"You have {thing}."

    @move
    def buff(self, thing: str, nook: str) -> str:
        """Polish what you hold at a buffer."""
        if thing != self.hand or nook != self.at or not nook.startswith("buffer"):
            return "The gulls ignore you."
        self.bright.add(thing)
        return f"{thing} gleams."

    @move
    def set_down(self, thing: str, nook: str) -> str:
        """Leave what you hold where you are."""
        if thing != self.hand or nook != self.at or nook in self.dogged:
            return "The gulls ignore you."
        self.hand, self.lying[thing] = None, nook
        self.changed("left", thing=thing, at=nook.split()[0], bright=thing in self.bright)
        return f"{thing} rests at {nook}."


def solve(w, nooks, thing, spot):
    item = next(t for t in w.lying if t.startswith(thing))
    source, goal = w.lying[item], f"{spot} #1"
    w.clamber(source)
    w.undog(source)
    w.pocket(item, source)
    w.clamber("buffer #1")
    w.buff(item, "buffer #1")
    w.clamber(goal)
    w.undog(goal)
    w.set_down(item, goal)
    return "shipshape"


RUNS = [
    ((['buffer #1', 'bunk #1', 'ledge #1', 'ledge #2', 'locker #1', 'locker #2', 'peg #1', 'sill #1'], 'sextant', 'sill'), steps("""
        > Thought: I need to find a sextant, buff it, then leave it at a sill. It is likeliest in a locker or on a ledge.
        for nook in ['locker #1', 'locker #2', 'ledge #1', 'ledge #2']:
            seen = clamber(nook)
            print(seen)
            if "dogged" in seen:
                seen = undog(nook)
                print(seen)
            if 'sextant' in seen:
                break
        > Thought: I found sextant #2. Now to buff it and deliver it.
        print(pocket('sextant #2', 'ledge #2'))
        print(clamber('buffer #1'))
        print(buff('sextant #2', 'buffer #1'))
        print(clamber('sill #1'))
        print(set_down('sextant #2', 'sill #1'))
        > Thought: That is everything.
        final_answer("shipshape")
    """)),
    ((['buffer #1', 'bunk #1', 'bunk #2', 'ledge #1', 'ledge #2', 'ledge #3', 'locker #1', 'locker #2', 'locker #3', 'peg #1', 'peg #2', 'sill #1'], 'whistle', 'bunk'), steps("""
        > Thought: I need to find a whistle, buff it, then leave it at a bunk. It is likeliest in a locker or on a ledge.
        for nook in ['locker #1', 'locker #2', 'locker #3', 'ledge #1', 'ledge #2', 'ledge #3']:
            seen = clamber(nook)
            print(seen)
            if "dogged" in seen:
                seen = undog(nook)
                print(seen)
            if 'whistle' in seen:
                break
        > Thought: I found whistle #4. Now to buff it and deliver it.
        print(pocket('whistle #4', 'locker #1'))
        print(clamber('buffer #1'))
        print(buff('whistle #4', 'buffer #1'))
        print(clamber('bunk #1'))
        print(set_down('whistle #4', 'bunk #1'))
        > Thought: That is everything.
        final_answer("shipshape")
    """)),
    ((['buffer #1', 'bunk #1', 'ledge #1', 'ledge #2', 'ledge #3', 'ledge #4', 'locker #1', 'locker #2', 'locker #3', 'locker #4', 'peg #1', 'peg #2', 'peg #3', 'sill #1'], 'barometer', 'peg'), steps("""
        > Thought: I need to find a barometer, buff it, then leave it at a peg. It is likeliest in a locker or on a ledge.
        for nook in ['locker #1', 'locker #2', 'locker #3', 'locker #4', 'ledge #1', 'ledge #2', 'ledge #3', 'ledge #4']:
            seen = clamber(nook)
            print(seen)
            if "dogged" in seen:
                seen = undog(nook)
                print(seen)
            if 'barometer' in seen:
                break
        > Thought: I found barometer #2. Now to buff it and deliver it.
        print(pocket('barometer #2', 'ledge #3'))
        print(buff('barometer #2', 'buffer #1'))
        > Thought: I have to go to the buffer first.
        print(clamber('buffer #1'))
        print(buff('barometer #2', 'buffer #1'))
        print(clamber('peg #1'))
        print(set_down('barometer #2', 'peg #1'))
        > Thought: That is everything.
        final_answer("shipshape")
    """)),
    ((['buffer #1', 'bunk #1', 'bunk #2', 'ledge #1', 'ledge #2', 'locker #1', 'locker #2', 'locker #3', 'locker #4', 'locker #5', 'peg #1', 'sill #1'], 'spyglass', 'sill'), steps("""
        > Thought: I need to find a spyglass, buff it, then leave it at a sill. It is likeliest in a locker or on a ledge.
        for nook in ['locker #1', 'locker #2', 'locker #3', 'locker #4', 'locker #5', 'ledge #1', 'ledge #2']:
            seen = clamber(nook)
            print(seen)
            if "dogged" in seen:
                seen = undog(nook)
                print(seen)
            if 'spyglass' in seen:
                break
        > Thought: I found spyglass #4. Now to buff it and deliver it.
        print(pocket('spyglass #4', 'ledge #2'))
        print(clamber('buffer #1'))
        print(buff('spyglass #4', 'buffer #1'))
        print(clamber('sill #1'))
        print(set_down('spyglass #4', 'sill #1'))
        > Thought: That is everything.
        final_answer("shipshape")
    """)),
    ((['buffer #1', 'bunk #1', 'ledge #1', 'ledge #2', 'ledge #3', 'locker #1', 'locker #2', 'peg #1', 'peg #2', 'sill #1'], 'oilcan', 'bunk'), steps("""
        > Thought: I need to find a oilcan, buff it, then leave it at a bunk. It is likeliest in a locker or on a ledge.
        for nook in ['locker #1', 'locker #2', 'ledge #1', 'ledge #2', 'ledge #3']:
            seen = clamber(nook)
            print(seen)
            if "dogged" in seen:
                seen = undog(nook)
                print(seen)
            if 'oilcan' in seen:
                break
        > Thought: Not there. I will try the rest.
        for nook in ['bunk #1', 'peg #1', 'peg #2', 'sill #1']:
            seen = clamber(nook)
            print(seen)
            if 'oilcan' in seen:
                break
        > Thought: I found oilcan #4. Now to buff it and deliver it.
        print(pocket('oilcan #4', 'peg #1'))
        print(clamber('buffer #1'))
        print(buff('oilcan #4', 'buffer #1'))
        print(set_down('oilcan #4', 'bunk #1'))
        > Thought: I am not at bunk #1 yet.
        print(clamber('bunk #1'))
        print(set_down('oilcan #4', 'bunk #1'))
        > Thought: That is everything.
        final_answer("shipshape")
    """)),
]  # fmt: skip

UNSEEN = [
    (['buffer #1', 'bunk #1', 'bunk #2', 'ledge #1', 'ledge #2', 'ledge #3', 'ledge #4', 'locker #1', 'locker #2', 'locker #3', 'peg #1', 'peg #2', 'peg #3', 'sill #1'], 'compass', 'peg'),
    (['buffer #1', 'bunk #1', 'ledge #1', 'ledge #2', 'locker #1', 'locker #2', 'locker #3', 'locker #4', 'peg #1', 'sill #1'], 'sextant', 'sill'),
    (['buffer #1', 'bunk #1', 'bunk #2', 'ledge #1', 'ledge #2', 'ledge #3', 'locker #1', 'locker #2', 'locker #3', 'locker #4', 'locker #5', 'peg #1', 'peg #2', 'sill #1'], 'whistle', 'bunk'),
    (['buffer #1', 'bunk #1', 'ledge #1', 'ledge #2', 'ledge #3', 'ledge #4', 'locker #1', 'locker #2', 'peg #1', 'peg #2', 'peg #3', 'sill #1'], 'barometer', 'peg'),
    (['buffer #1', 'bunk #1', 'bunk #2', 'ledge #1', 'ledge #2', 'locker #1', 'locker #2', 'locker #3', 'peg #1', 'sill #1'], 'spyglass', 'sill'),
    (['buffer #1', 'bunk #1', 'ledge #1', 'ledge #2', 'ledge #3', 'locker #1', 'locker #2', 'locker #3', 'locker #4', 'peg #1', 'peg #2', 'sill #1'], 'oilcan', 'bunk'),
    (['buffer #1', 'bunk #1', 'bunk #2', 'ledge #1', 'ledge #2', 'ledge #3', 'ledge #4', 'locker #1', 'locker #2', 'locker #3', 'locker #4', 'locker #5', 'peg #1', 'peg #2', 'peg #3', 'sill #1'], 'compass', 'locker'),
    (['buffer #1', 'bunk #1', 'ledge #1', 'ledge #2', 'locker #1', 'locker #2', 'peg #1', 'sill #1'], 'barometer', 'sill'),
    (['buffer #1', 'bunk #1', 'bunk #2', 'ledge #1', 'ledge #2', 'ledge #3', 'locker #1', 'locker #2', 'locker #3', 'peg #1', 'peg #2', 'sill #1'], 'oilcan', 'bunk'),
    (['buffer #1', 'bunk #1', 'ledge #1', 'ledge #2', 'ledge #3', 'ledge #4', 'locker #1', 'locker #2', 'locker #3', 'locker #4', 'peg #1', 'peg #2', 'peg #3', 'sill #1'], 'sextant', 'peg'),
    (['buffer #1', 'bunk #1', 'bunk #2', 'ledge #1', 'ledge #2', 'locker #1', 'locker #2', 'locker #3', 'locker #4', 'locker #5', 'peg #1', 'sill #1'], 'whistle', 'sill'),
]  # fmt: skip
