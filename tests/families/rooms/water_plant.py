"""Two things to fetch in a nursery that answers in prose: water first, then a plant to find."""

# ruff: noqa: E501

from tests.families.replies import steps
from tests.families.world import World, move

TASK = (
    "You work in a plant nursery with these areas: {areas}. Fill your can at the pump, find "
    'the {plant}, water it and carry it to the {stand}. Reply "ok" at the end.'
)
PLANTS = ["fern", "orchid", "fuchsia", "begonia", "cactus", "jasmine", "hosta", "lupin"]


def nursery(beds, frames, tunnels):
    counts = {"bed": beds, "frame": frames, "tunnel": tunnels}
    return ["pump", "porch", "barrow", "till"] + [
        f"{side} {kind}"
        for kind, n in counts.items()
        for side in ("north", "south", "east", "west")[:n]
    ]


class Nursery(World):
    def fill(self, rng):
        rng.seed(str(self.inputs))
        self.places = self.inputs["areas"]
        self.pots = {
            f"pot-{n}": (plant, rng.choice(self.places[4:]))
            for n, plant in zip(rng.sample(range(100, 999), 8), PLANTS, strict=True)
        }
        self.covered = {area for area in self.places if area.endswith("frame")}
        self.at = self.carried = None
        self.can_full, self.watered = False, set()

    def view(self):
        if self.at in self.covered:
            return "Fleece hides whatever grows here."
        pots = [
            f"one {plant} in {pot}" for pot, (plant, area) in self.pots.items() if area == self.at
        ]
        return f"You notice {' and '.join(pots)}." if pots else "No plants are here."

    def reaches(self, pot):
        return pot in self.pots and self.pots[pot][1] == self.at and self.at not in self.covered

    @move
    def head_for(self, area: str) -> str:
        """Walk to an area and look about."""
        if area not in self.places:
            return "You cannot find the way."
        self.at = area
        return f"You reach the {area}. {self.view()}"

    @move
    def lift_fleece(self) -> str:
        """Uncover the area that you are in."""
        if self.at not in self.covered:
            return "There is no fleece here."
        self.covered.remove(self.at)
        return f"You fold the fleece back. {self.view()}"

    @move
    def fill_can(self) -> str:
        """Fill your watering can at the pump."""
        if self.at != "pump":
            return "There is no water here."
        self.can_full = True
        return "The can brims."

    @move
    def water(self, pot: str) -> str:
        """Empty the can into a pot that stands here. You need both hands."""
        if self.carried or not self.can_full or not self.reaches(pot):
            return "You cannot do that now."
        self.can_full = False
        self.watered.add(pot)
        return f"The soil in {pot} darkens."

    @move
    def lift_pot(self, pot: str) -> str:
        """Pick up a pot that stands here."""
        if self.carried or not self.reaches(pot):
            return "You cannot do that now."
        self.carried = pot
        return f"You hoist {pot}."

    @move
    def lower_pot(self) -> str:
        """Stand the pot that you carry here."""
        if not self.carried:
            return "You cannot do that now."
        pot, self.carried = self.carried, None
        plant, came_from = self.pots[pot]
        self.pots[pot] = plant, self.at
        if self.at != came_from:
            self.changed("moved", plant=plant, to=self.at, watered=pot in self.watered)
        return f"You stand {pot} at the {self.at}."


def solve(w, areas, plant, stand):
    pot, area = next((pot, area) for pot, (kind, area) in w.pots.items() if kind == plant)
    w.head_for("pump")
    w.fill_can()
    w.head_for(area)
    w.lift_fleece()
    w.water(pot)
    w.lift_pot(pot)
    w.head_for(stand)
    w.lower_pot()
    return "ok"


RUNS = [
    ((nursery(2, 2, 1), "fern", "porch"), steps("""
        > Water first. Ferns like shade, so I try the tunnel and the frames before the beds.
        print(head_for("pump"))
        print(fill_can())
        for area in ["north tunnel", "north frame", "south frame", "north bed", "south bed"]:
            view = head_for(area)
            if "Fleece" in view:
                view = lift_fleece()
            if "fern" in view:
                print(view)
                break
        > The fern is in pot-873.
        print(water("pot-873"))
        print(lift_pot("pot-873"))
        print(head_for("porch"))
        print(lower_pot())
        > It is on the porch.
        final_answer("ok")
    """)),
    ((nursery(3, 1, 2), "orchid", "till"), steps("""
        > Fill the can.
        print(head_for("pump"))
        print(fill_can())
        > Orchids need warmth: tunnels, then the frame, then the beds.
        for area in [f"{side} tunnel" for side in ("north", "south")] + ["north frame", "north bed", "south bed", "east bed"]:
            view = head_for(area)
            if "Fleece" in view:
                view = lift_fleece()
            if "orchid" in view:
                print(view)
                break
        > It is in pot-920.
        print(water("pot-920"))
        print(lift_pot("pot-920"))
        print(head_for("till"))
        print(lower_pot())
        > Finished.
        final_answer("ok")
    """)),
    ((nursery(1, 3, 1), "begonia", "barrow"), steps("""
        > Start with the can.
        print(fill_can())
        > I have to be at the pump. Then the bed and the frames are likeliest.
        print(head_for("pump"))
        print(fill_can())
        for place in ["north bed", "north frame", "south frame", "east frame", "north tunnel"]:
            seen = head_for(place)
            if "Fleece" in seen:
                seen = lift_fleece()
            if "begonia" in seen:
                print(seen)
                break
        > The begonia is pot-139.
        print(water("pot-139"))
        print(lift_pot("pot-139"))
        print(head_for("barrow"))
        print(lower_pot())
        > Finished.
        final_answer("ok")
    """)),
    ((nursery(2, 2, 2), "cactus", "porch"), steps("""
        > A cactus should be under cover.
        head_for("pump")
        print(fill_can())
        for area in ["north tunnel", "south tunnel", "north frame", "south frame", "north bed", "south bed"]:
            view = head_for(area)
            if "Fleece" in view:
                view = lift_fleece()
            if "cactus" in view:
                print(view)
                break
        > It is in pot-622.
        print(lift_pot("pot-622"))
        print(water("pot-622"))
        > Watering takes both hands, so I put it back first.
        print(lower_pot())
        print(water("pot-622"))
        print(lift_pot("pot-622"))
        print(head_for("porch"))
        print(lower_pot())
        > Finished.
        final_answer("ok")
    """)),
    ((nursery(2, 1, 1), "jasmine", "till"), steps("""
        > Fill up, then look in the tunnel, the beds and the frame.
        print(head_for("pump"))
        print(fill_can())
        for area in ["north tunnel", "north bed", "south bed", "north frame"]:
            view = head_for(area)
            if "Fleece" in view:
                view = lift_fleece()
            if "jasmine" in view:
                print(view)
                break
        > The jasmine is in pot-647.
        print(water("pot-647"))
        print(lift_pot("pot-647"))
        print(head_for("till"))
        print(lower_pot())
        > Finished.
        final_answer("ok")
    """)),
]  # fmt: skip

UNSEEN = [
    (nursery(4, 1, 1), "hosta", "barrow"),
    (nursery(1, 4, 2), "lupin", "porch"),
    (nursery(3, 3, 3), "fuchsia", "till"),
    (nursery(2, 2, 4), "fern", "barrow"),
    (nursery(1, 2, 1), "orchid", "porch"),
    (nursery(4, 4, 2), "cactus", "till"),
    (nursery(3, 2, 1), "begonia", "porch"),
    (nursery(2, 3, 3), "jasmine", "barrow"),
]
