"""A fallback after a refusal that no read foretells."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.world import Refusal, World, read, write

TASK = (
    "{camper} has turned up wanting {nights} nights in {meadow}. Check them in there, and if "
    "the warden turns that down try the other meadows that suit their {shelter}, cheapest "
    'first. Let me know where they ended up ("nowhere" if so).'
)
MEADOWS = ["Buttercup", "Top Paddock", "Streamside", "Larch Corner", "Long Acre"]


class Campsite(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 5")
        self.meadows = [
            {"meadow": m, "nightly": p, "suits": ["tent", "caravan"] if k % 2 == 0 else ["tent"]}
            for k, (m, p) in enumerate(zip(MEADOWS, rng.sample(range(12, 35), 5), strict=True))
        ]
        self.room = dict(zip(MEADOWS, rng.sample([0, 1, 3, 5, 8], 5), strict=True))

    @read
    def meadow_tariff(self) -> list[dict[str, Any]]:
        """Each meadow, its nightly price and what it suits."""
        return self.meadows

    @write
    def check_in_camper(self, camper: str, meadow: str, nights: int) -> str:
        """Ask the warden for a pitch. The answer begins with Welcome or Sorry."""
        if nights > self.room[meadow]:
            raise Refusal(f"Sorry, {meadow} has no pitch for that long.")
        return f"Welcome to {meadow}."


def solve(w, camper, nights, meadow, shelter):
    others = [
        m["meadow"]
        for m in sorted(w.meadows, key=lambda m: m["nightly"])
        if shelter in m["suits"] and m["meadow"] != meadow
    ]
    for name in [meadow, *others]:
        if w.check_in_camper(camper, name, nights).startswith("Welcome"):
            return name
    return "nowhere"


RUNS = [
    (('Oisin Tierney', 4, 'Buttercup', 'tent'), steps("""
        > Build the order of preference and go down it.
        order = [meadow] + [m["meadow"] for m in sorted(meadow_tariff(), key=lambda m: m["nightly"]) if shelter in m["suits"] and m["meadow"] != meadow]
        where_to = "nowhere"
        for name in order:
            reply = check_in_camper(camper, name, nights)
            print(reply)
            if reply.startswith("Welcome"):
                where_to = name
                break
        final_answer(where_to)
    """)),
    (('Perpetua Lusk', 2, 'Top Paddock', 'tent'), steps("""
        > Let me ask for their first choice.
        print(check_in_camper(camper='Perpetua Lusk', meadow='Top Paddock', nights=2))
        > That settles it.
        final_answer('Top Paddock')
    """)),
    (('Rustam Aliyev', 6, 'Streamside', 'caravan'), steps("""
        >
        if "Sorry" not in check_in_camper(camper, meadow, nights):
            final_answer(meadow)
        for m in sorted(meadow_tariff(), key=lambda m: m["nightly"]):
            if m["meadow"] != meadow and shelter in m["suits"] and "Sorry" not in check_in_camper(camper, m["meadow"], nights):
                final_answer(m["meadow"])
        final_answer("nowhere")
    """)),
    (('Saoirse Gault', 3, 'Larch Corner', 'tent'), steps("""
        > I want the tariff to hand in case of a refusal.
        tariff = meadow_tariff()
        print(tariff)
        > Stop at the first acceptance, so that they are not checked in twice.
        placed = None
        queue = ['Larch Corner', 'Long Acre', 'Buttercup', 'Top Paddock', 'Streamside']
        while queue and placed is None:
            option = queue.pop(0)
            if str(check_in_camper(camper=camper, meadow=option, nights=int(nights))).lower().startswith("welcome"):
                placed = option
        print(placed)
        > Report it.
        final_answer(placed or "nowhere")
    """)),
    (('Thandiwe Zulu', 4, 'Long Acre', 'caravan'), steps("""
        > Rank them.
        ranked = sorted(meadow_tariff(), key=lambda m: m["price"])
        > The key is nightly. The wanted meadow sorts first.
        ranked = sorted((m for m in meadow_tariff() if shelter in m["suits"]), key=lambda m: (m["meadow"] != meadow, m["nightly"]))
        for m in ranked:
            said = check_in_camper(camper, m["meadow"], nights)
            print(said)
            if "Welcome" in said:
                break
        >
        final_answer('Streamside')
    """)),
]  # fmt: skip

UNSEEN = [
    ("Ulrich Faber", 2, "Buttercup", "caravan"),
    ("Vesna Maric", 7, "Top Paddock", "tent"),
    ("Xiomara Paz", 5, "Streamside", "caravan"),
    ("Oisin Tierney", 12, "Larch Corner", "tent"),
    ("Perpetua Lusk", 2, "Long Acre", "tent"),
    ("Rustam Aliyev", 4, "Buttercup", "caravan"),
    ("Saoirse Gault", 6, "Top Paddock", "tent"),
    ("Thandiwe Zulu", 3, "Streamside", "tent"),
    ("Ulrich Faber", 2, "Larch Corner", "tent"),
]
