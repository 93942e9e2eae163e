"""A write only when a search finds nothing, with a window counted back from today."""

from tests.families.replies import calls
from tests.families.spelling import day_of, shift
from tests.families.world import PEOPLE, World, ids, one, read, where, write

TASK = (
    "The date is {today}. Unless {pet} has had a {jab} jab in the last {weeks} weeks, put a "
    'call to the owner on the list for {weekday}, about "{pet}: {jab} due". Reply "ok" at the '
    "end."
)
PETS = ["Biscuit", "Mango", "Pickle", "Juno", "Waffles", "Nimbus", "Ziggy", "Clover"]
JABS = ["Lepto", "Parvo", "Kennel cough"]


class Vet(World):
    def fill(self, rng):
        chips = ids(rng, "chip")
        self.pets = [
            {
                "chip": next(chips),
                "pet": pet,
                "owner": owner,
                "landline": f"01632 960{rng.randint(100, 999)}",
            }
            for pet, owner in zip(PETS, rng.sample(PEOPLE, 8), strict=True)
        ]
        self.jabs = [
            {"chip": pet["chip"], "jab": jab, "given": shift(self.today, -ago)}
            for pet in self.pets
            for jab in JABS
            for ago in (rng.randint(5, 200), rng.randint(370, 500))
        ]

    @read
    def pet_file(self, pet: str) -> list[dict[str, str]] | str:
        """The animals of this name, with their owners."""
        return where(self.pets, pet=pet) or "No animal of that name."

    @read
    def jab_history(
        self, chip: str, jab: str | None = None, since: str = ""
    ) -> list[dict[str, str]] | str:
        """An animal's jabs, on or after since (YYYY-MM-DD)."""
        return [
            j for j in where(self.jabs, chip=chip, jab=jab) if j["given"] >= since
        ] or "No jabs recorded."

    @write
    def list_call(self, landline: str, day: str, about: str) -> str:
        """Add a call to the front desk's list for a day (YYYY-MM-DD)."""
        one(self.pets, landline=landline)
        return "On the call list."


def solve(w, today, pet, jab, weeks, weekday):
    (file,) = w.pet_file(pet)
    if isinstance(w.jab_history(file["chip"], jab, shift(today, -7 * weeks)), str):
        w.list_call(file["landline"], day_of(weekday, today), f"{pet}: {jab} due")
    return "ok"


RUNS = [
    (("2025-11-05", "Biscuit", "lepto", 8, "Friday"), calls("""
        pet_file(pet='Biscuit')
        jab_history(chip='chip7540', jab='Lepto', since='2025-09-10')
        list_call(landline='01632 960832', day='2025-11-07', about='Biscuit: lepto due')
    """)),
    (("2025-11-05", "Mango", "parvo", 26, "Monday"), calls("""
        pet_file(pet='Mango')
        jab_history(chip='chip9062', jab='parvo', since='2025-05-07')
    """)),
    (("2025-11-05", "Pickle", "kennel cough", 6, "Thursday"), calls("""
        jab_history(chip='Pickle', jab='kennel cough', since='2025-09-24')
        pet_file(pet='Pickle')
        jab_history(chip='chip3333', jab='kennel cough', since='2025-09-24')
        list_call(landline='01632 960113', day='2025-11-06', about='Pickle: kennel cough due')
    """)),
    (("2025-11-05", "Juno", "lepto", 20, "Tuesday"), calls("""
        pet_file(pet='Juno')
        jab_history(chip='chip1690')
    """)),
    (("2025-11-05", "Waffles", "parvo", 10, "Monday"), calls("""
        pet_file(pet='Waffles')
        jab_history(chip='chip8277', jab='Parvo')
        list_call(landline='01632 960327', day='2025-11-10', about='Waffles: parvo due')
    """)),
]  # fmt: skip

UNSEEN = [
    ("2025-11-05", "Nimbus", "lepto", 12, "Saturday"),
    ("2025-11-05", "Ziggy", "kennel cough", 24, "Friday"),
    ("2025-11-05", "Clover", "parvo", 4, "Tuesday"),
    ("2025-11-05", "Biscuit", "parvo", 30, "Thursday"),
    ("2025-11-05", "Mango", "kennel cough", 9, "Friday"),
    ("2025-11-05", "Juno", "parvo", 16, "Monday"),
    ("2026-01-29", "Pickle", "lepto", 14, "Monday"),
    ("2026-01-29", "Waffles", "kennel cough", 5, "Wednesday"),
    ("2026-06-15", "Nimbus", "parvo", 22, "Friday"),
    ("2026-06-15", "Ziggy", "lepto", 7, "Tuesday"),
]
