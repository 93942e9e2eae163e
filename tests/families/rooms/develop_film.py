"""An object and the fixture that treats it must both be searched for."""

# ruff: noqa: E501

from tests.families.replies import steps
from tests.families.world import World, move

TASK = (
    "This is a photo studio, with {corners}. Somebody left a {reel} lying around. Run it "
    "through the {machine} - I forget where that's been wheeled to - and hang it in the "
    '{finish}. Call "wrapped" when it\'s up.'
)
REELS = ["negative", "slide", "proof", "plate", "filmstrip", "postcard"]
MACHINES = ["dryer", "enlarger", "laminator"]


def studio(booths, alcoves):
    return (
        ["foyer", "shopfront"]
        + [f"{c} booth" for c in ("red", "green", "amber", "violet")[:booths]]
        + [f"{c} alcove" for c in ("front", "middle", "rear", "attic")[:alcoves]]
    )


class PhotoStudio(World):
    def fill(self, rng):
        rng.seed(f"{self.inputs} 1")
        self.places = self.inputs["corners"]
        self.things = {
            f"{kind}-{rng.choice('abcdef')}{rng.randint(1, 9)}": rng.choice(self.places[2:])
            for kind in REELS
        }
        self.machines = {m: rng.choice(self.places[2:]) for m in MACHINES}
        self.drawn = {p for p in self.places if p.endswith("booth")}
        self.at = self.held = None
        self.through = []

    def scene(self):
        if self.at in self.drawn:
            return "A curtain is drawn across it."
        loose = " and ".join(t for t, p in self.things.items() if p == self.at) or "nothing"
        return f"On the bench: {loose}." + "".join(
            f" The {m} is parked here." for m, p in self.machines.items() if p == self.at
        )

    @move
    def step_into(self, corner: str) -> str:
        """Go to a corner of the studio."""
        if corner not in self.places:
            return "The studio has no such corner."
        self.at = corner
        return f"({corner}) {self.scene()}"

    @move
    def pull_curtain(self) -> str:
        """Pull back the curtain where you stand."""
        self.drawn.discard(self.at)
        return self.scene()

    @move
    def pocket(self, thing: str) -> str:
        """Take one thing from the bench, by its full code."""
        if self.held or self.at in self.drawn or self.things.get(thing) != self.at:
            return "That doesn't work."
        self.held = thing
        del self.things[thing]
        return f"You have {thing}."

    @move
    def feed_into(self, machine: str) -> str:
        """Run what you have through a machine parked here."""
        if not self.held or self.at in self.drawn or self.machines.get(machine) != self.at:
            return "That doesn't work."
        self.through.append(machine)
        return f"The {machine} whirrs and gives {self.held} back."

    @move
    def hang_up(self) -> str:
        """Hang what you have here."""
        if not self.held:
            return "That doesn't work."
        self.changed("hung", thing=self.held, at=self.at, through=sorted(set(self.through)))
        self.things[self.held], self.held, self.through = self.at, None, []
        return "It hangs straight."


def solve(w, corners, reel, machine, finish):
    thing = next(t for t in w.things if t.startswith(reel))
    w.step_into(w.things[thing])
    w.pull_curtain()
    w.pocket(thing)
    w.step_into(w.machines[machine])
    w.pull_curtain()
    w.feed_into(machine)
    w.step_into(finish)
    w.hang_up()
    return "wrapped"


RUNS = [
    ((['foyer', 'shopfront', 'red booth', 'front alcove', 'middle alcove'], 'negative', 'dryer', 'foyer'), steps("""
        > Find the negative.
        for c in ['red booth', 'front alcove', 'middle alcove']:
            o = step_into(c)
            if "curtain" in o:
                o = pull_curtain()
            if 'negative' in o:
                print(c, o)
                break
        > Take it, and look for the dryer.
        print(pocket('negative-d9'))
        for c in ['red booth', 'front alcove', 'middle alcove']:
            o = step_into(c)
            if "curtain" in o:
                o = pull_curtain()
            if 'dryer' in o:
                print(c, o)
                break
        > Here it is.
        print(feed_into('dryer'))
        print(step_into('foyer'))
        print(hang_up())
        >
        final_answer("wrapped")
    """)),
    ((['foyer', 'shopfront', 'red booth', 'green booth', 'amber booth', 'violet booth', 'front alcove', 'middle alcove', 'rear alcove'], 'slide', 'enlarger', 'foyer'), steps("""
        > I'll map the studio, since there are two things to find.
        seen = {}
        for corner in corners:
            seen[corner] = step_into(corner)
            if "curtain is drawn" in seen[corner]:
                seen[corner] = pull_curtain()
        print(seen)
        > Now I know where both are.
        print(step_into(corner='rear alcove'))
        print(pocket(thing='slide-e6'))
        print(step_into(corner='green booth'))
        print(feed_into(machine='enlarger'))
        print(step_into(corner='foyer'))
        print(hang_up())
        > It's up!
        final_answer("wrapped")
    """)),
    ((['foyer', 'shopfront', 'red booth', 'green booth', 'amber booth', 'front alcove', 'middle alcove', 'rear alcove', 'attic alcove'], 'proof', 'laminator', 'shopfront'), steps(r"""
        >
        import re
        def seek(word):
            for c in corners:
                s = step_into(c)
                if "curtain" in s:
                    s = pull_curtain()
                if word in s:
                    return s
        print(pocket(re.search(reel + r"-\w+", seek(reel)).group()))
        seek(machine)
        print(feed_into(machine), step_into(finish), hang_up())
        >
        final_answer("wrapped")
    """)),
    ((['foyer', 'shopfront', 'red booth', 'green booth', 'front alcove', 'middle alcove'], 'plate', 'dryer', 'shopfront'), steps("""
        > Alcoves are open, so they are quickest to check.
        for spot in ['middle alcove', 'front alcove', 'green booth', 'red booth']:
            view = step_into(spot)
            if "curtain" in view:
                view = pull_curtain()
            print(view)
            if reel in view:
                break
        > Got it. Perhaps the dryer is at the shopfront.
        print(pocket(thing='plate-b3'))
        print(step_into(corner='shopfront'))
        print(feed_into(machine='dryer'))
        > It is not, so I search again.
        for spot in ['middle alcove', 'front alcove', 'green booth', 'red booth']:
            view = step_into(spot)
            if "curtain" in view:
                view = pull_curtain()
            if machine in view:
                print(feed_into(machine))
                break
        > Back to hang it.
        print(step_into(corner='shopfront'))
        print(hang_up())
        final_answer('wrapped')
    """)),
    ((['foyer', 'shopfront', 'red booth', 'front alcove', 'middle alcove', 'rear alcove'], 'filmstrip', 'enlarger', 'foyer'), steps("""
        > Locate the machine first, so that I don't wander about with the filmstrip.
        for place in corners[2:]:
            res = step_into(place)
            if "curtain" in res:
                res = pull_curtain()
            if 'enlarger' in res:
                print("machine at", place)
                break
        > Now the filmstrip.
        for other in corners[2:]:
            res = step_into(other)
            if "curtain" in res:
                res = pull_curtain()
            if 'filmstrip' in res:
                print(res)
                break
        > I have both places.
        print(pocket('filmstrip-e7'))
        print(step_into('red booth'))
        print(feed_into('enlarger'))
        print(step_into('foyer'))
        print(hang_up())
        > Every step was confirmed.
        final_answer("wrapped")
    """)),
]  # fmt: skip

UNSEEN = [
    (
        [
            "foyer",
            "shopfront",
            "red booth",
            "green booth",
            "amber booth",
            "violet booth",
            "front alcove",
            "middle alcove",
            "rear alcove",
            "attic alcove",
        ],
        "postcard",
        "laminator",
        "foyer",
    ),
    (
        [
            "foyer",
            "shopfront",
            "red booth",
            "green booth",
            "amber booth",
            "front alcove",
            "middle alcove",
        ],
        "negative",
        "enlarger",
        "shopfront",
    ),
    (
        [
            "foyer",
            "shopfront",
            "red booth",
            "green booth",
            "front alcove",
            "middle alcove",
            "rear alcove",
        ],
        "slide",
        "laminator",
        "shopfront",
    ),
    (
        [
            "foyer",
            "shopfront",
            "red booth",
            "front alcove",
            "middle alcove",
            "rear alcove",
            "attic alcove",
        ],
        "proof",
        "dryer",
        "foyer",
    ),
    (
        [
            "foyer",
            "shopfront",
            "red booth",
            "green booth",
            "amber booth",
            "violet booth",
            "front alcove",
            "middle alcove",
        ],
        "plate",
        "enlarger",
        "foyer",
    ),
    (
        [
            "foyer",
            "shopfront",
            "red booth",
            "green booth",
            "amber booth",
            "front alcove",
            "middle alcove",
            "rear alcove",
        ],
        "filmstrip",
        "laminator",
        "shopfront",
    ),
    (
        [
            "foyer",
            "shopfront",
            "red booth",
            "green booth",
            "front alcove",
            "middle alcove",
            "rear alcove",
            "attic alcove",
        ],
        "postcard",
        "dryer",
        "shopfront",
    ),
    (
        ["foyer", "shopfront", "red booth", "front alcove", "middle alcove"],
        "negative",
        "laminator",
        "foyer",
    ),
    (
        [
            "foyer",
            "shopfront",
            "red booth",
            "green booth",
            "amber booth",
            "violet booth",
            "front alcove",
            "middle alcove",
            "rear alcove",
        ],
        "slide",
        "dryer",
        "foyer",
    ),
]
