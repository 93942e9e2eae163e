"""A form with labelled lines, a list argument, rounding up, and an optional argument."""

# ruff: noqa: E501

from tests.families.replies import steps
from tests.families.world import World, read, write

FOLK = [
    "Oisin Tierney",
    "Perpetua Lusk",
    "Rustam Aliyev",
    "Saoirse Gault",
    "Thandiwe Zulu",
    "Ulrich Faber",
    "Vesna Maric",
    "Xiomara Paz",
]
TASK = (
    "Set up function {function} from the couple's form. Roster one waiter for every 12 guests"
    " or part of 12. Send the chef the dishes as a list with the head count, adding the "
    "form's Dietary line only when it has one. What's the food bill, at the per-head prices "
    "of those dishes?"
)
DISHES = {
    "gazpacho": 4.5,
    "terrine": 6.25,
    "sea bass": 17.0,
    "nut roast": 11.5,
    "venison": 19.75,
    "pavlova": 5.5,
    "trifle": 4.75,
}


class Caterer(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.forms = {}
        for k in range(60, 74):
            diet = rng.choice(
                [
                    "",
                    "",
                    "Dietary: two coeliacs\n",
                    "Dietary: no shellfish\n",
                    "Dietary: one vegan child\n",
                ]
            )
            self.forms[f"FN-{k}"] = (
                f"Couple: {' & '.join(rng.sample(FOLK, 2))}\nTables: {rng.randint(4, 15)}\nGuests: {rng.randint(30, 150)}\nDishes: {', '.join(rng.sample(list(DISHES), rng.randint(2, 4)))}\n{diet}Marquee: {rng.choice(['yes', 'no'])}"
            )

    @read
    def couple_form(self, function: str) -> str:
        """The form as the couple filled it in."""
        return self.forms[function]

    @read
    def per_head_prices(self) -> dict[str, float]:
        """Each dish's price for one guest."""
        return DISHES

    @write
    def roster_waiters(self, function: str, waiters: int) -> str:
        """Book waiting staff."""
        return "Rostered."

    @write
    def brief_chef(
        self, function: str, dishes: list[str], heads: int, dietary: str | None = None
    ) -> str:
        """Tell the chef what to cook, in the form's order."""
        return "Chef briefed."


def solve(w, function):
    form = dict(line.split(": ") for line in w.couple_form(function).splitlines())
    heads, dishes = int(form["Guests"]), form["Dishes"].split(", ")
    w.roster_waiters(function, -(-heads // 12))
    w.brief_chef(
        function, dishes, heads, **({"dietary": form["Dietary"]} if "Dietary" in form else {})
    )
    return heads * sum(DISHES[d] for d in dishes)


RUNS = [
    (('FN-60',), steps("""
        > Read the form.
        text = couple_form(function)
        print(text)
        > Parse it and do both bookings.
        import math
        f = dict(line.split(": ", 1) for line in text.splitlines())
        heads = int(f["Guests"])
        dishes = [d.strip() for d in f["Dishes"].split(",")]
        roster_waiters(function, math.ceil(heads / 12))
        brief_chef(function, dishes, heads, f.get("Dietary"))
        prices = per_head_prices()
        final_answer(round(heads * sum(prices[d] for d in dishes), 2))
    """)),
    (('FN-61',), steps("""
        > How lovely! Let me open the form and the price list.
        print(couple_form('FN-61'))
        print(per_head_prices())
        > I round the waiters up and pass the menu on.
        print(roster_waiters(function='FN-61', waiters=6))
        print(brief_chef(function='FN-61', dishes=['pavlova', 'trifle', 'terrine'], heads=71))
        > And the bill is the guests times the menu's price.
        final_answer(1171.5)
    """)),
    (('FN-62',), steps("""
        >
        s = couple_form(function)
        p = per_head_prices()
        print(s, p)
        >
        g = 67
        menu = ['pavlova', 'nut roast', 'terrine', 'venison']
        brief_chef(function, menu, g, dietary='one vegan child')
        roster_waiters(function, (g + 11) // 12)
        final_answer(sum(p[x] for x in menu) * g)
    """)),
    (('FN-63',), steps("""
        > See the layout.
        form = couple_form(function)
        print(form)
        > A line may be missing, so I use a helper, and check the dishes before writing.
        import re
        def field(label):
            hit = re.search(rf"^{label}: (.*)$", form, re.M)
            return hit.group(1) if hit else None
        count, wanted, cost = int(field("Guests")), field("Dishes").split(", "), per_head_prices()
        assert all(x in cost for x in wanted)
        extra = {"dietary": field("Dietary")} if field("Dietary") else {}
        print(roster_waiters(function=function, waiters=-(-count // 12)))
        print(brief_chef(function=function, dishes=wanted, heads=count, **extra))
        print(sum(cost[x] * count for x in wanted))
        > Both were accepted.
        final_answer(5977.0)
    """)),
    (('FN-64',), steps("""
        > The form.
        print(couple_form(function))
        > Staff and chef.
        print(roster_waiters('FN-64', 8))
        print(brief_chef('FN-64', ['sea bass', 'pavlova', 'venison'], 94))
        > Prices, for the bill.
        print(per_head_prices())
        >
        final_answer(3971.5)
    """)),
]  # fmt: skip

UNSEEN = [
    ("FN-65",),
    ("FN-66",),
    ("FN-67",),
    ("FN-68",),
    ("FN-69",),
    ("FN-70",),
    ("FN-71",),
    ("FN-72",),
    ("FN-73",),
]
