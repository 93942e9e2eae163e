"""Find one thing, then carry it to another that must be found too."""

# ruff: noqa: E501

from tests.families.replies import steps
from tests.families.world import World, move

TASK = (
    "The herbarium is laid out as {stations}. Inspect some {plant} through the magnifier, "
    "wherever that was left. Answer 'inspected'."
)
PLANTS = ["sundew", "bracken", "vetch", "teasel", "eyebright", "sorrel"]


class Herbarium(World):
    def fill(self, rng):
        rng.seed(f"{self.inputs} 1")
        self.places = self.inputs["stations"]
        self.things = {f"{p}-{rng.randint(1, 9)}": rng.choice(self.places) for p in PLANTS}
        self.things[f"magnifier-{rng.randint(1, 3)}"] = rng.choice(
            [p for p in self.places if p.startswith("trestle")]
        )
        self.tied = {p for p in self.places if p.startswith("folio")}
        self.at = self.hand = None

    def view(
        self,
    ) -> str:
        """What shows here."""
        if self.at in self.tied:
            return "It is tied up with tape."
        return (
            "Laid out here: "
            + (", ".join(t for t, p in self.things.items() if p == self.at) or "blotting paper")
            + "."
        )

    @move
    def sidle(self, station: str) -> str:
        """Go to a station."""
        if station not in self.places:
            return "That gets you nowhere."
        self.at = station
        return f"This is {station}. {self.view()}"

    @move
    def untie(self, station: str) -> str:
        """Untie the folio that you are at."""
        if station != self.at or station not in self.tied:
            return "That gets you nowhere."
        self.tied.remove(station)
        return f"The tape comes away. {self.view()}"

    @move
    def tweeze(self, specimen: str) -> str:
        """Lift a specimen from where you are."""
        if (
            self.hand
            or self.at in self.tied
            or self.things.get(specimen, "") != self.at
            or specimen.startswith("magnifier")
        ):
            return "That gets you nowhere."
        self.hand = specimen
        del self.things[specimen]
        return f"{specimen} is in your tweezers."

    @move
    def peer_through(self, lens: str) -> str:
        """Look at what you hold through a lens that is here."""
        if (
            not self.hand
            or self.things.get(lens, "") != self.at
            or not lens.startswith("magnifier")
        ):
            return "That gets you nowhere."
        self.changed("inspected", specimen=self.hand)
        return f"Every hair of {self.hand} stands out."


def solve(w, stations, plant):
    item, lens = (next(t for t in w.things if t.startswith(x)) for x in (plant, "magnifier"))
    source, bench = w.things[item], w.things[lens]
    w.sidle(source)
    w.untie(source)
    w.tweeze(item)
    w.sidle(bench)
    w.peer_through(lens)
    return "inspected"


RUNS = [
    ((['folio A', 'folio B', 'press A', 'rack A', 'trestle A', 'trestle B'], 'sundew'), steps("""
        > Thought: First some sundew, then the magnifier. Specimens are usually in folios or presses.
        for station in ['folio A', 'folio B', 'press A']:
            found = sidle(station)
            print(found)
            if "tied" in found:
                found = untie(station)
                print(found)
            if 'sundew' in found:
                print(f"It is at {station}.")
                break
        > Thought: No luck yet, so on to the racks and trestles.
        for station in ['rack A', 'trestle A', 'trestle B']:
            found = sidle(station)
            print(found)
            if 'sundew' in found:
                break
        > Thought: I take sundew-4. The magnifier is probably on a trestle.
        print(tweeze('sundew-4'))
        for station in ['trestle A', 'trestle B']:
            found = sidle(station)
            print(found)
            if "magnifier" in found:
                break
        > Thought: Here is magnifier-2.
        print(peer_through('magnifier-2'))
        > Thought: I have had a good look.
        final_answer("inspected")
    """)),
    ((['folio A', 'folio B', 'folio C', 'press A', 'press B', 'rack A', 'rack B', 'trestle A', 'trestle B', 'trestle C'], 'bracken'), steps("""
        > Thought: First some bracken, then the magnifier. Specimens are usually in folios or presses.
        for station in ['folio A', 'folio B', 'folio C', 'press A', 'press B', 'rack A', 'rack B', 'trestle A', 'trestle B', 'trestle C']:
            found = sidle(station)
            print(found)
            if "tied" in found:
                found = untie(station)
                print(found)
            if 'bracken' in found:
                print(f"It is at {station}.")
                break
        > Thought: I take bracken-7. The magnifier is probably on a trestle.
        print(tweeze('bracken-7'))
        for station in ['trestle A', 'trestle B', 'trestle C']:
            found = sidle(station)
            print(found)
            if "magnifier" in found:
                break
        > Thought: Here is magnifier-3.
        print(peer_through('magnifier-3'))
        > Thought: I have had a good look.
        final_answer("inspected")
    """)),
    ((['folio A', 'folio B', 'folio C', 'folio D', 'press A', 'rack A', 'rack B', 'rack C', 'trestle A', 'trestle B'], 'vetch'), steps("""
        > Thought: First some vetch, then the magnifier. Specimens are usually in folios or presses.
        for station in ['folio A', 'folio B', 'folio C', 'folio D', 'press A']:
            found = sidle(station)
            print(found)
            if "tied" in found:
                found = untie(station)
                print(found)
            if 'vetch' in found:
                print(f"It is at {station}.")
                break
        > Thought: No luck yet, so on to the racks and trestles.
        for station in ['rack A', 'rack B', 'rack C', 'trestle A', 'trestle B']:
            found = sidle(station)
            print(found)
            if 'vetch' in found:
                break
        > Thought: I take vetch-1. The magnifier is probably on a trestle.
        print(tweeze('vetch-1'))
        for station in ['rack A', 'rack B', 'rack C', 'trestle A', 'trestle B']:
            found = sidle(station)
            print(found)
            if "magnifier" in found:
                break
        > Thought: Here is magnifier-1.
        print(peer_through('magnifier-1'))
        > Thought: I have had a good look.
        final_answer("inspected")
    """)),
    ((['folio A', 'folio B', 'folio C', 'folio D', 'folio E', 'press A', 'press B', 'rack A', 'trestle A', 'trestle B', 'trestle C'], 'teasel'), steps("""
        > Thought: First some teasel, then the magnifier. Specimens are usually in folios or presses.
        for station in ['folio A', 'folio B', 'folio C', 'folio D', 'folio E', 'press A', 'press B']:
            found = sidle(station)
            print(found)
            if "tied" in found:
                found = untie(station)
                print(found)
            if 'teasel' in found:
                print(f"It is at {station}.")
                break
        > Thought: No luck yet, so on to the racks and trestles.
        for station in ['rack A', 'trestle A', 'trestle B', 'trestle C']:
            found = sidle(station)
            print(found)
            if 'teasel' in found:
                break
        > Thought: Pick it up.
        print(tweeze('teasel'))
        > Thought: I take teasel-5. The magnifier is probably on a trestle.
        print(tweeze('teasel-5'))
        for station in ['trestle A', 'trestle B', 'trestle C']:
            found = sidle(station)
            print(found)
            if "magnifier" in found:
                break
        > Thought: Here is magnifier-1.
        print(peer_through('magnifier-1'))
        > Thought: I have had a good look.
        final_answer("inspected")
    """)),
    ((['folio A', 'folio B', 'press A', 'rack A', 'rack B', 'trestle A', 'trestle B'], 'eyebright'), steps("""
        > Thought: First some eyebright, then the magnifier. Specimens are usually in folios or presses.
        for station in ['folio A', 'folio B', 'press A']:
            found = sidle(station)
            print(found)
            if "tied" in found:
                found = untie(station)
                print(found)
            if 'eyebright' in found:
                print(f"It is at {station}.")
                break
        > Thought: No luck yet, so on to the racks and trestles.
        for station in ['rack A', 'rack B', 'trestle A', 'trestle B']:
            found = sidle(station)
            print(found)
            if 'eyebright' in found:
                break
        > Thought: I take eyebright-9. The magnifier is probably on a trestle.
        print(tweeze('eyebright-9'))
        for station in ['trestle A', 'trestle B']:
            found = sidle(station)
            print(found)
            if "magnifier" in found:
                break
        > Thought: Here is magnifier-3.
        print(peer_through('magnifier-3'))
        > Thought: I have had a good look.
        final_answer("inspected")
    """)),
]  # fmt: skip

UNSEEN = [
    (['folio A', 'folio B', 'folio C', 'press A', 'press B', 'rack A', 'rack B', 'rack C', 'trestle A', 'trestle B', 'trestle C'], 'sorrel'),
    (['folio A', 'folio B', 'folio C', 'folio D', 'press A', 'rack A', 'trestle A', 'trestle B'], 'sundew'),
    (['folio A', 'folio B', 'folio C', 'folio D', 'folio E', 'press A', 'press B', 'rack A', 'rack B', 'trestle A', 'trestle B', 'trestle C'], 'bracken'),
    (['folio A', 'folio B', 'press A', 'rack A', 'rack B', 'rack C', 'trestle A', 'trestle B'], 'vetch'),
    (['folio A', 'folio B', 'folio C', 'press A', 'press B', 'rack A', 'trestle A', 'trestle B', 'trestle C'], 'teasel'),
    (['folio A', 'folio B', 'folio C', 'folio D', 'press A', 'rack A', 'rack B', 'trestle A', 'trestle B'], 'eyebright'),
    (['folio A', 'folio B', 'folio C', 'folio D', 'folio E', 'press A', 'press B', 'rack A', 'rack B', 'rack C', 'trestle A', 'trestle B', 'trestle C'], 'sorrel'),
    (['folio A', 'folio B', 'press A', 'rack A', 'trestle A', 'trestle B'], 'teasel'),
    (['folio A', 'folio B', 'folio C', 'press A', 'press B', 'rack A', 'rack B', 'trestle A', 'trestle B', 'trestle C'], 'vetch'),
    (['folio A', 'folio B', 'folio C', 'folio D', 'press A', 'rack A', 'rack B', 'rack C', 'trestle A', 'trestle B'], 'sundew'),
    (['folio A', 'folio B', 'folio C', 'folio D', 'folio E', 'press A', 'press B', 'rack A', 'trestle A', 'trestle B', 'trestle C'], 'bracken'),
]  # fmt: skip
