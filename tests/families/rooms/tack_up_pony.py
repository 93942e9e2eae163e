"""An object to find, and a pony that has wandered off and must be found too."""

# ruff: noqa: E501

from tests.families.replies import steps
from tests.families.world import World, move

TASK = (
    "The yard has {yard}. I need {pony} wearing a {tack} and led round to the {meet}. No idea"
    ' where either has got to. Shout "ready" after.'
)
PONIES = ["Biscuit", "Major", "Thistle", "Pepper"]
TACK = ["saddle", "bridle", "rug", "halter", "martingale"]


def stables(stalls, trunks):
    return (
        ["arena", "gateway", "horsebox"]
        + [f"stall {n + 1}" for n in range(stalls)]
        + [f"trunk {n + 1}" for n in range(trunks)]
        + ["hayloft", "wash bay"]
    )


class Stables(World):
    def fill(self, rng):
        rng.seed(f"{self.inputs} 1")
        self.places = self.inputs["yard"]
        self.tack = {
            f"{rng.choice(['tan', 'black', 'oxblood'])} {kind}": rng.choice(self.places[3:])
            for kind in TACK
        }
        self.ponies = {
            p: rng.choice([x for x in self.places if x.startswith(("stall", "wash"))])
            for p in PONIES
        }
        self.latched = {x for x in self.places if x.startswith("trunk")}
        self.worn = {p: [] for p in PONIES}
        self.at = self.held = None

    def glance(self):
        if self.at in self.latched:
            return "The lid is latched."
        seen = [f"{p} is munching hay." for p, x in self.ponies.items() if x == self.at] + [
            f"There's the {t}." for t, x in self.tack.items() if x == self.at
        ]
        return " ".join(seen) or "Only straw."

    @move
    def stroll(self, to: str) -> str:
        """Walk to a part of the yard."""
        if to not in self.places:
            return "That's not in this yard."
        self.at = to
        return f"At {to}. {self.glance()}"

    @move
    def heave_lid(self) -> str:
        """Lift the lid of the trunk in front of you."""
        self.latched.discard(self.at)
        return f"Up it goes. {self.glance()}"

    @move
    def gather(self, tack: str) -> str:
        """Pick up a piece of tack here, named with its colour."""
        if self.held or self.at in self.latched or self.tack.get(tack) != self.at:
            return "No good."
        self.held = tack
        del self.tack[tack]
        return f"The {tack} is over your arm."

    @move
    def buckle_on(self, pony: str) -> str:
        """Put what you carry on a pony that is here."""
        if not self.held or self.ponies.get(pony) != self.at:
            return "No good."
        self.worn[pony].append(self.held)
        self.held = None
        return f"{pony} stands for it."

    @move
    def lead(self, pony: str, to: str) -> str:
        """Lead a pony from here to another part of the yard."""
        if self.ponies.get(pony) != self.at or to not in self.places:
            return "No good."
        self.at = self.ponies[pony] = to
        self.changed("led", pony=pony, to=to, wearing=self.worn[pony])
        return f"{pony} follows you to the {to}."


def solve(w, yard, pony, tack, meet):
    piece = next(t for t in w.tack if t.endswith(tack))
    w.stroll(w.tack[piece])
    w.heave_lid()
    w.gather(piece)
    w.stroll(w.ponies[pony])
    w.buckle_on(pony)
    w.lead(pony, meet)
    return "ready"


RUNS = [
    ((['arena', 'gateway', 'horsebox', 'stall 1', 'stall 2', 'trunk 1', 'hayloft', 'wash bay'], 'Biscuit', 'saddle', 'arena'), steps("""
        > Tack is usually in a trunk or the loft, so I start from that end.
        for x in ['wash bay', 'hayloft', 'trunk 1', 'stall 2', 'stall 1']:
            o = stroll(x)
            if "latched" in o:
                o = heave_lid()
            if 'saddle' in o:
                print(o)
                break
        > Take it; the pony will be in a stall or the wash bay.
        print(gather('black saddle'))
        for x in [f"stall {i}" for i in range(1, 3)] + ["wash bay"]:
            o = stroll(x)
            if 'Biscuit' in o:
                print(o)
                break
        > Found.
        print(buckle_on('Biscuit'))
        print(lead('Biscuit', 'arena'))
        >
        final_answer("ready")
    """)),
    ((['arena', 'gateway', 'horsebox', 'stall 1', 'stall 2', 'stall 3', 'trunk 1', 'trunk 2', 'hayloft', 'wash bay'], 'Major', 'bridle', 'arena'), steps("""
        > Let me walk the whole yard and note what's where.
        for spot in yard:
            said = stroll(spot)
            print(said, heave_lid() if "latched" in said else "")
        > I've seen both, so off I go.
        print(stroll(to='stall 1'))
        print(gather(tack='oxblood bridle'))
        print(stroll(to='stall 1'))
        print(buckle_on(pony='Major'))
        print(lead(pony='Major', to='arena'))
        > All tacked up!
        final_answer("ready")
    """)),
    ((['arena', 'gateway', 'horsebox', 'stall 1', 'stall 2', 'stall 3', 'stall 4', 'trunk 1', 'trunk 2', 'trunk 3', 'hayloft', 'wash bay'], 'Thistle', 'rug', 'gateway'), steps("""
        >
        for p in yard[3:]:
            s = stroll(p)
            if "latched" in s:
                s = heave_lid()
            if tack in s:
                break
        print(s, gather(tack))
        > Needs the colour.
        print(gather('tan rug'))
        for p in yard[3:]:
            if pony in stroll(p):
                print(buckle_on(pony), lead(pony, meet))
                break
        >
        final_answer("ready")
    """)),
    ((['arena', 'gateway', 'horsebox', 'stall 1', 'stall 2', 'stall 3', 'stall 4', 'stall 5', 'trunk 1', 'hayloft', 'wash bay'], 'Pepper', 'halter', 'gateway'), steps("""
        > Find Pepper first, but lead nobody until the tack is on.
        for home in ['stall 1', 'stall 2', 'stall 3', 'stall 4', 'stall 5', 'wash bay']:
            if pony in stroll(home):
                print(home)
                break
        > Now the halter.
        for place in ['stall 1', 'stall 2', 'stall 3', 'stall 4', 'stall 5', 'trunk 1', 'hayloft', 'wash bay']:
            obs = stroll(place)
            if "lid is latched" in obs:
                obs = heave_lid()
            if tack in obs:
                print(obs)
                break
        > Back to stall 3 with it.
        print(gather(tack='oxblood halter'))
        print(stroll(to='stall 3'))
        print(buckle_on(pony='Pepper'))
        > That worked, so it is safe to lead.
        print(lead(pony='Pepper', to='gateway'))
        final_answer('ready')
    """)),
    ((['arena', 'gateway', 'horsebox', 'stall 1', 'stall 2', 'trunk 1', 'trunk 2', 'hayloft', 'wash bay'], 'Biscuit', 'martingale', 'horsebox'), steps(r"""
        > One search serves for both.
        import re
        def look_for(word):
            for area in yard:
                text = stroll(area)
                if "latched" in text:
                    text = heave_lid()
                if word in text:
                    return text
            return ""

        print(gather(re.search(r"the (\w+ " + tack + ")", look_for(tack)).group(1)))
        print(look_for(pony))
        > Here is the pony.
        print(buckle_on('Biscuit'))
        print(lead('Biscuit', 'horsebox'))
        >
        final_answer("ready")
    """)),
]  # fmt: skip

UNSEEN = [
    (
        [
            "arena",
            "gateway",
            "horsebox",
            "stall 1",
            "stall 2",
            "stall 3",
            "trunk 1",
            "trunk 2",
            "trunk 3",
            "hayloft",
            "wash bay",
        ],
        "Major",
        "saddle",
        "horsebox",
    ),
    (
        [
            "arena",
            "gateway",
            "horsebox",
            "stall 1",
            "stall 2",
            "stall 3",
            "stall 4",
            "trunk 1",
            "hayloft",
            "wash bay",
        ],
        "Thistle",
        "bridle",
        "arena",
    ),
    (
        [
            "arena",
            "gateway",
            "horsebox",
            "stall 1",
            "stall 2",
            "stall 3",
            "stall 4",
            "stall 5",
            "trunk 1",
            "trunk 2",
            "hayloft",
            "wash bay",
        ],
        "Pepper",
        "rug",
        "arena",
    ),
    (
        [
            "arena",
            "gateway",
            "horsebox",
            "stall 1",
            "stall 2",
            "trunk 1",
            "trunk 2",
            "trunk 3",
            "hayloft",
            "wash bay",
        ],
        "Biscuit",
        "halter",
        "gateway",
    ),
    (
        [
            "arena",
            "gateway",
            "horsebox",
            "stall 1",
            "stall 2",
            "stall 3",
            "trunk 1",
            "hayloft",
            "wash bay",
        ],
        "Major",
        "martingale",
        "gateway",
    ),
    (
        [
            "arena",
            "gateway",
            "horsebox",
            "stall 1",
            "stall 2",
            "stall 3",
            "stall 4",
            "trunk 1",
            "trunk 2",
            "hayloft",
            "wash bay",
        ],
        "Thistle",
        "saddle",
        "horsebox",
    ),
    (
        [
            "arena",
            "gateway",
            "horsebox",
            "stall 1",
            "stall 2",
            "stall 3",
            "stall 4",
            "stall 5",
            "trunk 1",
            "trunk 2",
            "trunk 3",
            "hayloft",
            "wash bay",
        ],
        "Pepper",
        "bridle",
        "horsebox",
    ),
    (
        ["arena", "gateway", "horsebox", "stall 1", "stall 2", "trunk 1", "hayloft", "wash bay"],
        "Biscuit",
        "rug",
        "arena",
    ),
    (
        [
            "arena",
            "gateway",
            "horsebox",
            "stall 1",
            "stall 2",
            "stall 3",
            "trunk 1",
            "trunk 2",
            "hayloft",
            "wash bay",
        ],
        "Major",
        "halter",
        "arena",
    ),
]
