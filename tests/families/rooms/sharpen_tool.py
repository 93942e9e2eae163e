"""A search through a workshop that answers in prose, with lids to undo on the way."""

from tests.families.replies import steps
from tests.families.world import World, move

TASK = (
    "The workshop has these spots: {spots}. Find a {tool}, sharpen it at the grinder and "
    'leave it at the {destination}. Reply "ok" at the end.'
)
TOOLS = ["chisel", "gouge", "hatchet", "scraper", "drawknife", "awl"]
CLUTTER = ["mallet", "clamp", "rag", "pencil", "oilcan", "ruler"]


def shop(benches, lockers, racks):
    counts = {"bench": benches, "locker": lockers, "rack": racks}
    return [f"{kind} {letter}" for kind, n in counts.items() for letter in "ABCD"[:n]] + [
        "grinder",
        "trolley",
        "chest",
        "hatch",
    ]


class Workshop(World):
    def fill(self, rng):
        rng.seed(str(self.inputs))
        self.places = self.inputs["spots"]
        self.things = {spot: [] for spot in self.places}
        for kind in TOOLS + CLUTTER:
            self.things[rng.choice(self.places[:-4])].append(f"{kind} #{rng.randint(1, 40)}")
        self.latched = {spot for spot in self.places if spot.startswith(("locker", "chest"))}
        self.at = self.held = None
        self.sharp = set()

    def view(self):
        if self.at in self.latched:
            return "Its lid is latched."
        return f"Lying here: {', '.join(self.things[self.at]) or 'only sawdust'}."

    @move
    def walk_to(self, spot: str) -> str:
        """Go to a spot and look at it."""
        if spot not in self.places:
            return "That gets you nowhere."
        self.at = spot
        return f"You stand by the {spot}. {self.view()}"

    @move
    def unlatch(self, spot: str) -> str:
        """Undo the lid of the spot where you are."""
        if spot != self.at or spot not in self.latched:
            return "That gets you nowhere."
        self.latched.remove(spot)
        return f"The lid swings up. {self.view()}"

    @move
    def grab(self, thing: str) -> str:
        """Lift a thing, by its full label, from the spot where you are. You can carry only one."""
        if self.held or self.at in self.latched or thing not in self.things.get(self.at, ()):
            return "That gets you nowhere."
        self.things[self.at].remove(thing)
        self.held = thing
        return f"You now carry {thing}."

    @move
    def sharpen(self, thing: str) -> str:
        """Grind an edge on what you carry. You must be at the grinder."""
        if thing != self.held or self.at != "grinder":
            return "That gets you nowhere."
        self.sharp.add(thing)
        return f"Sparks fly, and {thing} is keen again."

    @move
    def set_down(self, thing: str) -> str:
        """Leave what you carry at the spot where you are."""
        if thing != self.held or self.at in self.latched:
            return "That gets you nowhere."
        self.things[self.at].append(thing)
        self.held = None
        self.changed("left", thing=thing, at=self.at, sharp=thing in self.sharp)
        return f"You leave {thing} at the {self.at}."


def solve(w, spots, tool, destination):
    spot, thing = next((s, t) for s in spots for t in w.things[s] if t.startswith(tool))
    w.walk_to(spot)
    w.unlatch(spot)
    w.grab(thing)
    w.walk_to("grinder")
    w.sharpen(thing)
    w.walk_to(destination)
    w.unlatch(destination)
    w.set_down(thing)
    return "ok"


RUNS = [
    ((shop(2, 2, 1), "chisel", "trolley"), steps("""
        > Chisels usually hang on racks or lie on benches, so I try those before the lockers.
        for spot in ["rack A", "bench A", "bench B", "locker A", "locker B"]:
            seen = walk_to(spot)
            if "latched" in seen:
                seen = unlatch(spot)
            if "chisel" in seen:
                print(spot, seen)
                break
        > chisel #34 is on bench A.
        print(grab("chisel #34"))
        print(walk_to("grinder"))
        print(sharpen("chisel #34"))
        print(walk_to("trolley"))
        print(set_down("chisel #34"))
        > It is sharp and on the trolley.
        final_answer("ok")
    """)),
    ((shop(3, 1, 2), "hatchet", "chest"), steps("""
        > A hatchet is likely locked away, or else on a rack or a bench.
        for spot in ["locker A", "rack A", "rack B", *[f"bench {x}" for x in "ABC"]]:
            seen = walk_to(spot)
            if "latched" in seen:
                seen = unlatch(spot)
            if "hatchet" in seen:
                print(seen)
                break
        > Found hatchet #32.
        print(grab("hatchet #32"))
        print(walk_to("grinder"))
        print(sharpen("hatchet #32"))
        print(walk_to("chest"))
        print(set_down("hatchet #32"))
        > The chest is latched, so that did not work.
        print(unlatch("chest"))
        print(set_down("hatchet #32"))
        > Now it is in.
        final_answer("ok")
    """)),
    ((shop(1, 3, 2), "gouge", "hatch"), steps("""
        > Try the racks, the bench, then the lockers.
        for where in ["rack A", "rack B", "bench A", "locker A", "locker B", "locker C"]:
            text = walk_to(where)
            if "latched" in text:
                text = unlatch(where)
            if "gouge" in text:
                print(text)
                break
        > Take it to the grinder.
        print(grab("gouge"))
        > It wants the full label.
        print(grab("gouge #22"))
        print(walk_to("grinder"))
        print(sharpen("gouge #22"))
        print(walk_to("hatch"))
        print(set_down("gouge #22"))
        > Finished.
        final_answer("ok")
    """)),
    ((shop(2, 2, 2), "scraper", "chest"), steps("""
        > Scrapers tend to be on benches or in lockers.
        for spot in ["bench A", "bench B", "locker A", "locker B"]:
            seen = walk_to(spot)
            if "latched" in seen:
                seen = unlatch(spot)
            if "scraper" in seen:
                print(spot, seen)
                break
        > Not there. The racks are left.
        for spot in ["rack A", "rack B"]:
            seen = walk_to(spot)
            if "scraper" in seen:
                print(spot, seen)
                break
        > scraper #40 is on rack A.
        print(grab("scraper #40"))
        print(walk_to("grinder"))
        print(sharpen("scraper #40"))
        print(walk_to("chest"))
        > I must undo the lid first.
        print(unlatch("chest"))
        print(set_down("scraper #40"))
        > Finished.
        final_answer("ok")
    """)),
    ((shop(2, 3, 1), "chisel", "hatch"), steps("""
        > Benches, the rack, then each locker.
        for spot in ["bench A", "bench B", "rack A"] + [f"locker {x}" for x in "ABC"]:
            seen = walk_to(spot)
            if "latched" in seen:
                seen = unlatch(spot)
            if "chisel" in seen:
                print(spot, seen)
                break
        > It was in locker C.
        print(grab("chisel #36"))
        print(sharpen("chisel #36"))
        > I am not at the grinder yet.
        print(walk_to("grinder"))
        print(sharpen("chisel #36"))
        print(walk_to("hatch"))
        print(set_down("chisel #36"))
        > Finished.
        final_answer("ok")
    """)),
]  # fmt: skip

UNSEEN = [
    (shop(4, 1, 1), "drawknife", "trolley"),
    (shop(1, 4, 1), "awl", "chest"),
    (shop(3, 3, 3), "gouge", "trolley"),
    (shop(2, 1, 4), "hatchet", "hatch"),
    (shop(1, 2, 1), "scraper", "trolley"),
    (shop(3, 4, 2), "drawknife", "chest"),
    (shop(2, 2, 3), "awl", "hatch"),
    (shop(4, 4, 4), "chisel", "chest"),
]
