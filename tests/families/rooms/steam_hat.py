"""Find a hat, steam it, and put it somewhere that may be shut."""

# ruff: noqa: E501

from tests.families.replies import steps
from tests.families.world import World, move

TASK = (
    "You are minding a hat shop fitted with {fittings}. A customer wants a {hat} steamed and "
    "waiting on or in a {where_to}. Say 'all set' when it is."
)
HATS = ["trilby", "cloche", "boater", "fedora", "beret", "bowler"]


class Milliners(World):
    def fill(self, rng):
        rng.seed(f"{self.inputs} 1")
        self.places = self.inputs["fittings"]
        spots = [p for p in self.places if not p.startswith(("steamer", self.inputs["where_to"]))]
        self.hats = {f"{h} ({n})": rng.choice(spots) for h in HATS for n in [rng.randint(1, 6)]}
        self.lidded = {p for p in self.places if p.startswith(("bandbox", "vitrine"))}
        self.at = self.hand = None
        self.steamed = set()

    def survey(
        self,
    ) -> str:
        """What shows here."""
        if self.at in self.lidded:
            return f"{self.at} is fastened."
        return (
            "Hats in view: "
            + ("; ".join(h for h, p in self.hats.items() if p == self.at) or "none")
            + "."
        )

    @move
    def step_to(self, fitting: str) -> str:
        """Cross the shop to a fitting."""
        if fitting not in self.places:
            return "You think better of it."
        self.at = fitting
        return f"You cross the floor. {self.survey()}"

    @move
    def unfasten(self, fitting: str) -> str:
        """Open the fitting that you stand at."""
        if fitting != self.at or fitting not in self.lidded:
            return "You think better of it."
        self.lidded.remove(fitting)
        return f"It opens. {self.survey()}"

    @move
    def lift_hat(self, hat: str, fitting: str) -> str:
        """Take a hat from the fitting that you stand at."""
        if (
            self.hand
            or fitting != self.at
            or fitting in self.lidded
            or self.hats.get(hat) != fitting
        ):
            return "You think better of it."
        self.hand = hat
        del self.hats[hat]
        return f"You hold {hat} by the brim."

    @move
    def puff(self, hat: str) -> str:
        """Steam the hat that you hold, at a steamer."""
        if hat != self.hand or not self.at.startswith("steamer"):
            return "You think better of it."
        self.steamed.add(hat)
        return f"The creases leave {hat}."

    @move
    def perch(self, hat: str, fitting: str) -> str:
        """Put the hat on or in the fitting that you stand at."""
        if hat != self.hand or fitting != self.at or fitting in self.lidded:
            return "You think better of it."
        self.hand, self.hats[hat] = None, fitting
        self.changed("perched", hat=hat, at=fitting.split()[0], steamed=hat in self.steamed)
        return f"{hat} sits nicely."


def solve(w, fittings, hat, where_to):
    item = next(h for h in w.hats if h.startswith(hat))
    source, goal = w.hats[item], f"{where_to} (1)"
    w.step_to(source)
    w.unfasten(source)
    w.lift_hat(item, source)
    w.step_to("steamer (1)")
    w.puff(item)
    w.step_to(goal)
    w.unfasten(goal)
    w.perch(item, goal)
    return "all set"


RUNS = [
    ((['bandbox (1)', 'bandbox (2)', 'dummy (1)', 'hatstand (1)', 'plinth (1)', 'steamer (1)', 'vitrine (1)'], 'trilby', 'plinth'), steps("""
        > Thought: I must find a trilby, steam it, then take it to a plinth. I will try the likely fittings one at a time.
        for fitting in ['bandbox (1)', 'bandbox (2)', 'vitrine (1)', 'hatstand (1)']:
            sight = step_to(fitting)
            print(fitting, sight)
            if "fastened" in sight:
                sight = unfasten(fitting)
                print(sight)
            if 'trilby' in sight:
                break
        > Thought: trilby (3) is at bandbox (1). Steam it and deliver it.
        print(lift_hat('trilby (3)', 'bandbox (1)'))
        print(step_to('steamer (1)'))
        print(puff('trilby (3)'))
        print(step_to('plinth (1)'))
        print(perch('trilby (3)', 'plinth (1)'))
        > Thought: It is waiting for them.
        final_answer("all set")
    """)),
    ((['bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'dummy (1)', 'dummy (2)', 'hatstand (1)', 'hatstand (2)', 'plinth (1)', 'steamer (1)', 'vitrine (1)'], 'cloche', 'vitrine'), steps("""
        > Thought: I must find a cloche, steam it, then take it to a vitrine. I will try the likely fittings one at a time.
        for fitting in ['hatstand (1)', 'hatstand (2)', 'dummy (1)', 'dummy (2)', 'bandbox (1)', 'bandbox (2)', 'bandbox (3)']:
            sight = step_to(fitting)
            print(fitting, sight)
            if "fastened" in sight:
                sight = unfasten(fitting)
                print(sight)
            if 'cloche' in sight:
                break
        > Thought: cloche (4) is at bandbox (1). Steam it and deliver it.
        print(lift_hat('cloche (4)', 'bandbox (1)'))
        print(step_to('steamer (1)'))
        print(puff('cloche (4)'))
        print(step_to('vitrine (1)'))
        print(perch('cloche (4)', 'vitrine (1)'))
        > Thought: The vitrine has to be opened first.
        print(unfasten('vitrine (1)'))
        print(perch('cloche (4)', 'vitrine (1)'))
        > Thought: It is waiting for them.
        final_answer("all set")
    """)),
    ((['bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'bandbox (4)', 'dummy (1)', 'dummy (2)', 'dummy (3)', 'hatstand (1)', 'plinth (1)', 'steamer (1)', 'vitrine (1)', 'vitrine (2)'], 'boater', 'dummy'), steps("""
        > Thought: I must find a boater, steam it, then take it to a dummy. I will try the likely fittings one at a time.
        for fitting in ['bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'bandbox (4)', 'vitrine (1)', 'vitrine (2)', 'hatstand (1)']:
            sight = step_to(fitting)
            print(fitting, sight)
            if "fastened" in sight:
                sight = unfasten(fitting)
                print(sight)
            if 'boater' in sight:
                break
        > Thought: boater (1) is at hatstand (1). Steam it and deliver it.
        print(lift_hat('boater (1)', 'hatstand (1)'))
        print(step_to('steamer (1)'))
        print(puff('boater (1)'))
        print(step_to('dummy (1)'))
        print(perch('boater (1)', 'dummy (1)'))
        > Thought: It is waiting for them.
        final_answer("all set")
    """)),
    ((['bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'bandbox (4)', 'bandbox (5)', 'dummy (1)', 'hatstand (1)', 'hatstand (2)', 'plinth (1)', 'steamer (1)', 'vitrine (1)', 'vitrine (2)'], 'fedora', 'hatstand'), steps("""
        > Thought: I must find a fedora, steam it, then take it to a hatstand. I will try the likely fittings one at a time.
        for fitting in ['hatstand (1)', 'hatstand (2)', 'dummy (1)', 'bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'bandbox (4)', 'bandbox (5)']:
            sight = step_to(fitting)
            print(fitting, sight)
            if "fastened" in sight:
                sight = unfasten(fitting)
                print(sight)
            if 'fedora' in sight:
                break
        > Thought: No fedora so far. The others remain.
        for fitting in ['plinth (1)', 'steamer (1)', 'vitrine (1)', 'vitrine (2)']:
            sight = step_to(fitting)
            if "fastened" in sight:
                sight = unfasten(fitting)
            print(fitting, sight)
            if 'fedora' in sight:
                break
        > Thought: fedora (3) is at plinth (1). Steam it and deliver it.
        print(lift_hat('fedora (3)', 'plinth (1)'))
        print(step_to('steamer (1)'))
        print(puff('fedora (3)'))
        print(step_to('hatstand (1)'))
        print(perch('fedora (3)', 'hatstand (1)'))
        > Thought: It is waiting for them.
        final_answer("all set")
    """)),
    ((['bandbox (1)', 'bandbox (2)', 'dummy (1)', 'dummy (2)', 'hatstand (1)', 'plinth (1)', 'steamer (1)', 'vitrine (1)'], 'beret', 'plinth'), steps("""
        > Thought: I must find a beret, steam it, then take it to a plinth. I will try the likely fittings one at a time.
        for fitting in ['bandbox (1)', 'bandbox (2)', 'vitrine (1)', 'hatstand (1)']:
            sight = step_to(fitting)
            print(fitting, sight)
            if "fastened" in sight:
                sight = unfasten(fitting)
                print(sight)
            if 'beret' in sight:
                break
        > Thought: No beret so far. The others remain.
        for fitting in ['dummy (1)', 'dummy (2)', 'plinth (1)', 'steamer (1)']:
            sight = step_to(fitting)
            if "fastened" in sight:
                sight = unfasten(fitting)
            print(fitting, sight)
            if 'beret' in sight:
                break
        > Thought: beret (6) is at dummy (1). Steam it and deliver it.
        print(lift_hat('beret (6)', 'dummy (1)'))
        print(step_to('steamer (1)'))
        print(puff('beret (6)'))
        print(step_to('plinth (1)'))
        print(perch('beret (6)', 'plinth (1)'))
        > Thought: It is waiting for them.
        final_answer("all set")
    """)),
]  # fmt: skip

UNSEEN = [
    (['bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'dummy (1)', 'dummy (2)', 'dummy (3)', 'hatstand (1)', 'hatstand (2)', 'plinth (1)', 'steamer (1)', 'vitrine (1)'], 'bowler', 'vitrine'),
    (['bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'bandbox (4)', 'dummy (1)', 'hatstand (1)', 'plinth (1)', 'steamer (1)', 'vitrine (1)', 'vitrine (2)'], 'trilby', 'dummy'),
    (['bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'bandbox (4)', 'bandbox (5)', 'dummy (1)', 'dummy (2)', 'hatstand (1)', 'hatstand (2)', 'plinth (1)', 'steamer (1)', 'vitrine (1)', 'vitrine (2)'], 'cloche', 'hatstand'),
    (['bandbox (1)', 'bandbox (2)', 'dummy (1)', 'dummy (2)', 'dummy (3)', 'hatstand (1)', 'plinth (1)', 'steamer (1)', 'vitrine (1)'], 'boater', 'plinth'),
    (['bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'dummy (1)', 'hatstand (1)', 'hatstand (2)', 'plinth (1)', 'steamer (1)', 'vitrine (1)'], 'fedora', 'vitrine'),
    (['bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'bandbox (4)', 'dummy (1)', 'dummy (2)', 'hatstand (1)', 'plinth (1)', 'steamer (1)', 'vitrine (1)', 'vitrine (2)'], 'beret', 'dummy'),
    (['bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'bandbox (4)', 'bandbox (5)', 'dummy (1)', 'dummy (2)', 'dummy (3)', 'hatstand (1)', 'hatstand (2)', 'plinth (1)', 'steamer (1)', 'vitrine (1)', 'vitrine (2)'], 'bowler', 'hatstand'),
    (['bandbox (1)', 'bandbox (2)', 'dummy (1)', 'hatstand (1)', 'plinth (1)', 'steamer (1)', 'vitrine (1)'], 'fedora', 'plinth'),
    (['bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'dummy (1)', 'dummy (2)', 'hatstand (1)', 'hatstand (2)', 'plinth (1)', 'steamer (1)', 'vitrine (1)'], 'boater', 'vitrine'),
    (['bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'bandbox (4)', 'dummy (1)', 'dummy (2)', 'dummy (3)', 'hatstand (1)', 'plinth (1)', 'steamer (1)', 'vitrine (1)', 'vitrine (2)'], 'beret', 'dummy'),
    (['bandbox (1)', 'bandbox (2)', 'bandbox (3)', 'bandbox (4)', 'bandbox (5)', 'dummy (1)', 'hatstand (1)', 'hatstand (2)', 'plinth (1)', 'steamer (1)', 'vitrine (1)', 'vitrine (2)'], 'trilby', 'hatstand'),
]  # fmt: skip
