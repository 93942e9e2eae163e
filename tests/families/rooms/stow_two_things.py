"""Two objects to find aboard a ship, with hands for only one."""

# ruff: noqa: E501

from tests.families.replies import steps
from tests.families.world import World, move

TASK = (
    "You're the deckhand, and can get to {berths}. I want the {first} and the {second} both "
    'brought to the {station}. Sing out "aye" once they are there.'
)
GEAR = ["sextant", "fender", "shackle", "oilskin", "boathook", "flare", "bailer"]


def ship(holds, lockers):
    return (
        ["wheelhouse", "foredeck", "stern"]
        + [f"hold {c}" for c in "ABCD"[:holds]]
        + [f"locker {c}" for c in "PQRS"[:lockers]]
    )


class Trawler(World):
    def fill(self, rng):
        rng.seed(f"{self.inputs} 1")
        self.places = self.inputs["berths"]
        self.gear = {f"{kind} #{rng.randint(11, 99)}": rng.choice(self.places[3:]) for kind in GEAR}
        self.dogged = {p for p in self.places if p.startswith("locker")}
        self.at = self.held = None

    def sight(self):
        if self.at in self.dogged:
            return "Its hatch is dogged shut."
        here = [thing for thing, place in self.gear.items() if place == self.at]
        return f"Lying about: {', '.join(here)}." if here else "Bare boards."

    @move
    def clamber_to(self, place: str) -> str:
        """Go somewhere aboard and look."""
        if place not in self.places:
            return "No such part of the ship."
        self.at = place
        return f"You clamber to {place}. {self.sight()}"

    @move
    def undog_hatch(self) -> str:
        """Open the hatch where you are."""
        self.dogged.discard(self.at)
        return f"The hatch swings. {self.sight()}"

    @move
    def shoulder(self, thing: str) -> str:
        """Pick up a thing here by its full name and number. You can carry one."""
        if self.held or self.at in self.dogged or self.gear.get(thing) != self.at:
            return "You fumble and get nowhere."
        self.held = thing
        del self.gear[thing]
        return f"You shoulder {thing}."

    @move
    def stow(self) -> str:
        """Leave what you carry here."""
        if not self.held:
            return "You fumble and get nowhere."
        thing, self.held = self.held, None
        self.gear[thing] = self.at
        self.changed("stowed", thing=thing, at=self.at)
        return f"You stow {thing}."


def solve(w, berths, first, second, station):
    for thing, place in list(w.gear.items()):
        if thing.split()[0] in (first, second):
            w.clamber_to(place)
            w.undog_hatch()
            w.shoulder(thing)
            w.clamber_to(station)
            w.stow()
    return "aye"


RUNS = [
    ((['wheelhouse', 'foredeck', 'stern', 'hold A', 'hold B', 'locker P'], 'sextant', 'shackle', 'wheelhouse'), steps("""
        > The sextant first.
        for p in ['hold A', 'hold B', 'locker P']:
            o = clamber_to(p)
            if "dogged" in o:
                o = undog_hatch()
            if 'sextant' in o:
                print(p, o)
                break
        > There it is.
        print(shoulder('sextant #45'))
        print(clamber_to('wheelhouse'))
        print(stow())
        > Now the shackle.
        for p in ['hold A', 'hold B', 'locker P']:
            o = clamber_to(p)
            if "dogged" in o:
                o = undog_hatch()
            if 'shackle' in o:
                print(p, o)
                break
        > Same again.
        print(shoulder('shackle #71'))
        print(clamber_to('wheelhouse'))
        print(stow())
        >
        final_answer("aye")
    """)),
    ((['wheelhouse', 'foredeck', 'stern', 'hold A', 'hold B', 'hold C', 'locker P', 'locker Q', 'locker R', 'locker S'], 'fender', 'oilskin', 'stern'), steps("""
        > I'll survey the whole ship once, then fetch both.
        for place in berths:
            text = clamber_to(place)
            if "shut" in text:
                text = undog_hatch()
            print(place, text)
        > I know where both are, so I'll collect them in one trip.
        print(clamber_to(place='hold B'))
        print(shoulder(thing='fender #86'))
        print(clamber_to(place='locker Q'))
        print(shoulder(thing='oilskin #40'))
        print(clamber_to(place='stern'))
        print(stow())
        > Ah, only one at a time. Back for the other.
        print(clamber_to(place='locker Q'))
        print(shoulder(thing='oilskin #40'))
        print(clamber_to(place='stern'))
        print(stow())
        > Both are there now!
        final_answer("aye")
    """)),
    ((['wheelhouse', 'foredeck', 'stern', 'hold A', 'hold B', 'hold C', 'hold D', 'locker P', 'locker Q', 'locker R'], 'shackle', 'boathook', 'foredeck'), steps(r"""
        >
        import re
        for want in (first, second):
            for p in berths:
                s = clamber_to(p)
                if "dogged" in s:
                    s = undog_hatch()
                m = re.search(want + r" #\d+", s)
                if m:
                    print(shoulder(m.group()), clamber_to(station), stow())
                    break
        >
        final_answer("aye")
    """)),
    ((['wheelhouse', 'foredeck', 'stern', 'hold A', 'hold B', 'locker P', 'locker Q'], 'oilskin', 'flare', 'wheelhouse'), steps("""
        > Small gear is likelier in lockers, so those come before the holds.
        def hunt(word):
            for spot in ['locker Q', 'locker P', 'hold B', 'hold A']:
                seen = clamber_to(spot)
                if "dogged shut" in seen:
                    seen = undog_hatch()
                if word in seen:
                    return seen

        res = hunt('oilskin')
        print(res)
        > Take it.
        print(shoulder('oilskin'))
        > It needs the number.
        print(shoulder('oilskin #37'))
        print(clamber_to('wheelhouse'))
        print(stow())
        res = hunt('flare')
        print(res)
        > And the second.
        print(shoulder(thing='flare #14'))
        print(clamber_to(place='wheelhouse'))
        print(stow())
        final_answer('aye')
    """)),
    ((['wheelhouse', 'foredeck', 'stern', 'hold A', 'hold B', 'hold C', 'locker P'], 'boathook', 'bailer', 'stern'), steps("""
        > Note where each one lies before lifting anything.
        found = {}
        for area in berths[3:]:
            obs = clamber_to(area)
            if "dogged" in obs:
                obs = undog_hatch()
            for w in (first, second):
                if w in obs:
                    found[w] = area
                    print(area, obs)
            if len(found) == 2:
                break
        > Two trips.
        print(clamber_to('hold A'))
        print(shoulder('boathook #45'))
        print(clamber_to('stern'))
        print(stow())
        print(clamber_to('hold B'))
        print(shoulder('bailer #79'))
        print(clamber_to('stern'))
        print(stow())
        > Confirm.
        print(clamber_to(station))
        final_answer("aye")
    """)),
]  # fmt: skip

UNSEEN = [
    (
        [
            "wheelhouse",
            "foredeck",
            "stern",
            "hold A",
            "hold B",
            "hold C",
            "hold D",
            "locker P",
            "locker Q",
            "locker R",
            "locker S",
        ],
        "flare",
        "sextant",
        "foredeck",
    ),
    (
        ["wheelhouse", "foredeck", "stern", "hold A", "hold B", "locker P", "locker Q", "locker R"],
        "bailer",
        "fender",
        "wheelhouse",
    ),
    (
        ["wheelhouse", "foredeck", "stern", "hold A", "hold B", "hold C", "locker P", "locker Q"],
        "sextant",
        "oilskin",
        "stern",
    ),
    (
        ["wheelhouse", "foredeck", "stern", "hold A", "hold B", "hold C", "hold D", "locker P"],
        "fender",
        "boathook",
        "foredeck",
    ),
    (
        [
            "wheelhouse",
            "foredeck",
            "stern",
            "hold A",
            "hold B",
            "locker P",
            "locker Q",
            "locker R",
            "locker S",
        ],
        "shackle",
        "flare",
        "wheelhouse",
    ),
    (
        [
            "wheelhouse",
            "foredeck",
            "stern",
            "hold A",
            "hold B",
            "hold C",
            "locker P",
            "locker Q",
            "locker R",
        ],
        "oilskin",
        "bailer",
        "stern",
    ),
    (
        [
            "wheelhouse",
            "foredeck",
            "stern",
            "hold A",
            "hold B",
            "hold C",
            "hold D",
            "locker P",
            "locker Q",
        ],
        "boathook",
        "sextant",
        "foredeck",
    ),
    (
        ["wheelhouse", "foredeck", "stern", "hold A", "hold B", "locker P"],
        "flare",
        "fender",
        "wheelhouse",
    ),
]
