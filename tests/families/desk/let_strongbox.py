"""A chain of writes, each using the last one's result."""

from typing import Any

from tests.families.replies import steps
from tests.families.world import Refusal, World, ids, new_id, read, write

CAST = [
    "Ingrid Solberg",
    "Jolyon Crewe",
    "Kerensa Pascoe",
    "Leopold Varga",
    "Mirela Stoica",
    "Nestor Galanis",
    "Odile Marchand",
    "Perrin Hythe",
]
TASK = (
    "Let a {size} strongbox to {renter} for {months} months. Enter them as a keyholder unless"
    " they are one already, sign the lease, then take the rent for the whole term on it: the "
    "monthly rent times the months, less 10% for 12 months or more, to 2 decimals. The answer"
    " is the lease number."
)
RENTS = {"slim": 11.5, "deep": 19.75, "trunk": 43.2}


class Vaults(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.holders = dict(zip(rng.sample(CAST, 4), ids(rng, "KH"), strict=False))
        self.leases = []

    @read
    def keyholder_number(self, renter: str) -> str | None:
        """Their number, or None if they are not a keyholder."""
        return self.holders.get(renter)

    @read
    def box_rents(
        self,
    ) -> dict[str, float]:
        """Monthly rent by size."""
        return dict(RENTS)

    @write
    def enter_keyholder(self, renter: str) -> str:
        """Enter somebody and return their number."""
        self.holders[renter] = new_id("KH", renter)
        return self.holders[renter]

    @write
    def sign_lease(self, keyholder: str, size: str, months: int) -> dict[str, Any]:
        """Sign a lease: returns lease and box."""
        self.leases.append(new_id("LS", keyholder, size, months))
        return {"lease": self.leases[-1], "box": new_id("", size, keyholder)}

    @write
    def take_rent(self, lease: str, rent: float) -> str:
        """Take rent on a lease."""
        if lease not in self.leases:
            raise Refusal("No such lease.")
        return "Rent taken."


def solve(w, size, renter, months):
    known = w.keyholder_number(renter)
    holder = known or w.enter_keyholder(renter)
    lease = w.sign_lease(holder, size, months)["lease"]
    rent = round(RENTS[size] * months * (0.9 if months >= 12 else 1), 2)
    w.take_rent(lease, rent)
    return lease


RUNS = [
    (('slim', 'Ingrid Solberg', 6), steps("""
        > Thought: Each step feeds the next.
        holder = keyholder_number(renter) or enter_keyholder(renter)
        lease = sign_lease(holder, size, months)["lease"]
        print(take_rent(lease, round(box_rents()[size] * months * (0.9 if months >= 12 else 1), 2)))
        final_answer(lease)
    """)),
    (('deep', 'Jolyon Crewe', 18), steps("""
        > Thought: I will check for a number and read the rents.
        number, rents = keyholder_number(renter), box_rents()
        print(number, rents)
        > Thought: They have one.
        signed = sign_lease(keyholder=number, size=size, months=months)
        print(signed)
        > Thought: The term earns the reduction.
        print(take_rent(signed["lease"], round(rents[size] * months * 0.9, 2)))
        final_answer(signed["lease"])
    """)),
    (('trunk', 'Kerensa Pascoe', 3), steps("""
        > Thought: Price it before writing anything.
        total = box_rents()[size] * months
        if months >= 12:
            total *= 0.9
        who = keyholder_number(renter)
        if who is None:
            who = enter_keyholder(renter)
        result = sign_lease(who, size, months)
        print(result, total)
        > Thought: Take the rent.
        print(take_rent(result["lease"], round(total, 2)))
        final_answer(result["lease"])
    """)),
    (('slim', 'Leopold Varga', 12), steps("""
        > Thought: Are they known?
        print(keyholder_number('Leopold Varga'), box_rents())
        > Thought: Sign.
        print(sign_lease('KH5980', 'slim', 12))
        > Thought: 12 months at 11.5, less a tenth.
        print(take_rent('LS79031', 124.2))
        final_answer('LS79031')
    """)),
    (('deep', 'Mirela Stoica', 24), steps("""
        > Thought: Each step feeds the next.
        holder = keyholder_number(renter) or enter_keyholder(renter)
        lease = sign_lease(holder, size, months)["lease"]
        print(take_rent(lease, round(box_rents()[size] * months * (0.9 if months >= 12 else 1), 2)))
        final_answer(lease)
    """)),
]  # fmt: skip

UNSEEN = [
    ('trunk', 'Nestor Galanis', 9),
    ('slim', 'Odile Marchand', 11),
    ('deep', 'Perrin Hythe', 6),
    ('trunk', 'Ingrid Solberg', 18),
    ('slim', 'Jolyon Crewe', 3),
    ('deep', 'Kerensa Pascoe', 12),
    ('trunk', 'Leopold Varga', 24),
    ('slim', 'Mirela Stoica', 9),
    ('deep', 'Nestor Galanis', 11),
    ('trunk', 'Odile Marchand', 6),
]  # fmt: skip
