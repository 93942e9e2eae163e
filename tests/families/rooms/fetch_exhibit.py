"""A search through a museum store in prose, with dark rooms and a tag to quote from a reply."""

from tests.families.replies import steps
from tests.families.world import World, move, new_id

TASK = (
    "The museum has these rooms: {rooms}. Track down the {exhibit}, have it tagged in the "
    'registry and install it in the {gallery}. Reply "ok" at the end.'
)
EXHIBITS = ["astrolabe", "helmet", "sundial", "lute", "mask", "sextant", "tapestry", "urn"]


def museum(vaults, attics, annexes):
    counts = {"vault": vaults, "attic": attics, "annex": annexes}
    return ["registry", "atrium", "long gallery", "rotunda"] + [
        f"{kind} {n}" for kind, count in counts.items() for n in ("I", "II", "III", "IV")[:count]
    ]


class Museum(World):
    def fill(self, rng):
        rng.seed(str(self.inputs))
        self.places = self.inputs["rooms"]
        self.crates = {
            f"K{n}": (exhibit, rng.choice(self.places[4:]))
            for n, exhibit in zip(rng.sample(range(100, 999), 8), EXHIBITS, strict=True)
        }
        self.dark = {room for room in self.places[4:] if rng.random() < 0.45}
        self.at = self.loaded = None
        self.tags = {}

    def view(self):
        if self.at in self.dark:
            return "It is pitch dark."
        crates = [
            f"crate {crate} ({exhibit})"
            for crate, (exhibit, room) in self.crates.items()
            if room == self.at
        ]
        return f"Stored here: {'; '.join(crates)}." if crates else "The floor is bare."

    @move
    def enter(self, room: str) -> str:
        """Push your cart into a room."""
        if room not in self.places:
            return "No door leads there."
        self.at = room
        return f"This is the {room}. {self.view()}"

    @move
    def switch_on_lights(self) -> str:
        """Light the room that you are in."""
        self.dark.discard(self.at)
        return f"The tubes flicker on. {self.view()}"

    @move
    def load_cart(self, crate: str) -> str:
        """Put a crate from this room on your cart, by its number."""
        if (
            self.loaded
            or self.at in self.dark
            or self.crates.get(crate, (None, None))[1] != self.at
        ):
            return "You fail to load it."
        self.loaded = crate
        return f"Crate {crate} is on the cart."

    @move
    def request_tag(self, crate: str) -> str:
        """Ask the registrar, in the registry, to tag the crate on your cart."""
        if self.at != "registry" or crate != self.loaded:
            return "Nobody answers."
        self.tags[crate] = new_id("ACC-", crate)
        return f"The registrar ties on tag {self.tags[crate]} and waves you through."

    @move
    def install(self, tag: str) -> str:
        """Unpack the crate on your cart in this room, quoting its tag."""
        if not self.loaded or self.tags.get(self.loaded) != tag:
            return "The guard stops you: that is not its tag."
        exhibit, _ = self.crates.pop(self.loaded)
        self.loaded = None
        self.changed("installed", exhibit=exhibit, room=self.at)
        return f"The {exhibit} goes on show."


def solve(w, rooms, exhibit, gallery):
    crate, room = next((crate, room) for crate, (kind, room) in w.crates.items() if kind == exhibit)
    w.enter(room)
    w.switch_on_lights()
    w.load_cart(crate)
    w.enter("registry")
    w.request_tag(crate)
    w.enter(gallery)
    w.install(w.tags[crate])
    return "ok"


RUNS = [
    ((museum(2, 2, 1), "helmet", "atrium"), steps("""
        > Armour is likely in a vault, or else an attic.
        for room in ["vault I", "vault II", "attic I", "attic II", "annex I"]:
            sight = enter(room)
            if "dark" in sight:
                sight = switch_on_lights()
            if "helmet" in sight:
                print(sight)
                break
        > The helmet is crate K326.
        print(load_cart("K326"))
        print(enter("registry"))
        print(request_tag("K326"))
        > Now to the atrium, with the tag.
        print(enter("atrium"))
        print(install("ACC-73428"))
        > It is on show.
        final_answer("ok")
    """)),
    ((museum(3, 1, 2), "lute", "rotunda"), steps("""
        > An instrument would be kept dry: the attic, the annexes, then the vaults.
        for room in ["attic I", "annex I", "annex II", *[f"vault {n}" for n in ("I", "II", "III")]]:
            sight = enter(room)
            if "dark" in sight:
                sight = switch_on_lights()
            if "lute" in sight:
                print(sight)
                break
        > It is in K431.
        print(load_cart("K431"))
        print(enter("registry"))
        print(request_tag("K431"))
        print(enter("rotunda"))
        print(install("K431"))
        > The guard wants the tag, not the crate's number.
        print(install("ACC-74788"))
        > Finished.
        final_answer("ok")
    """)),
    ((museum(1, 3, 1), "urn", "long gallery"), steps("""
        > Try the vault and the annex.
        for r in ["vault I", "annex I"]:
            text = enter(r)
            if "dark" in text:
                text = switch_on_lights()
            if "urn" in text:
                print(text)
                break
        > Nothing, so the attics.
        for r in ["attic I", "attic II", "attic III"]:
            text = enter(r)
            if "dark" in text:
                text = switch_on_lights()
            if "urn" in text:
                print(text)
                break
        > The urn is K227.
        print(load_cart("K227"))
        print(enter("registry"))
        print(request_tag("K227"))
        > Install it.
        print(enter("long gallery"))
        print(install("ACC-76867"))
        > Finished.
        final_answer("ok")
    """)),
    ((museum(2, 2, 2), "sextant", "atrium"), steps("""
        > Vaults, annexes, then attics.
        for room in [f"{kind} {n}" for kind in ("vault", "annex", "attic") for n in ("I", "II")]:
            sight = enter(room)
            if "dark" in sight:
                sight = switch_on_lights()
            if "sextant" in sight:
                print(sight)
                break
        > Load it.
        print(load_cart("sextant"))
        > It goes by number.
        print(load_cart("K959"))
        print(enter("registry"))
        print(request_tag("K959"))
        > On to the atrium.
        print(enter("atrium"))
        print(install("ACC-83873"))
        > Finished.
        final_answer("ok")
    """)),
    ((museum(2, 1, 2), "mask", "rotunda"), steps("""
        > A mask could be in the attic or a vault.
        for room in ["attic I", "vault I", "vault II", "annex I", "annex II"]:
            sight = enter(room)
            if "dark" in sight:
                sight = switch_on_lights()
            if "mask" in sight:
                print(sight)
                break
        > The mask is K570.
        print(load_cart("K570"))
        print(enter("registry"))
        print(request_tag("K570"))
        > Take it to the rotunda.
        print(enter("rotunda"))
        print(install("ACC-31860"))
        > Finished.
        final_answer("ok")
    """)),
]  # fmt: skip

UNSEEN = [
    (museum(4, 1, 1), "astrolabe", "long gallery"),
    (museum(1, 4, 2), "tapestry", "atrium"),
    (museum(3, 3, 3), "sundial", "rotunda"),
    (museum(2, 2, 4), "helmet", "long gallery"),
    (museum(1, 2, 1), "lute", "atrium"),
    (museum(4, 4, 2), "urn", "rotunda"),
    (museum(3, 2, 1), "mask", "long gallery"),
    (museum(2, 3, 3), "astrolabe", "atrium"),
]
