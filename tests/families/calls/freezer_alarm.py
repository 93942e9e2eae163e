"""An input that chooses the tool, a condition on any reading, and a sensor that no run used."""

from tests.families.replies import calls
from tests.families.spelling import shift
from tests.families.world import PEOPLE, World, ids, one, read, write

TASK = (
    "The date is {today}. If the {measure} in cold store {store} went {direction} {level} on "
    'any of the last {days} days, page whoever is on call for it with "{store}: {measure} '
    '{direction} {level}". Reply "ok" at the end.'
)
STORES = ["CS1", "CS2", "CS3", "CS4"]


class ColdStores(World):
    def fill(self, rng):
        pagers = ids(rng, "pg")
        self.rota = {
            store: {"name": name, "pager": next(pagers)}
            for store, name in zip(STORES, rng.sample(PEOPLE, 4), strict=True)
        }
        spans = {"temperature": (1, 9), "humidity": (60, 95), "power draw": (20, 48)}
        self.logs = {
            (measure, store): {
                shift(self.today, -ago): rng.randint(*span) for ago in range(14, 0, -1)
            }
            for measure, span in spans.items()
            for store in STORES
        }

    def log(self, measure, store, start):
        return {
            day: value for day, value in self.logs[measure, store.upper()].items() if day >= start
        }

    @read
    def temperature_log(self, store: str, start: str) -> dict[str, int]:
        """Degrees by day, from start (YYYY-MM-DD) to yesterday."""
        return self.log("temperature", store, start)

    @read
    def humidity_log(self, store: str, start: str) -> dict[str, int]:
        """Percent by day, from start (YYYY-MM-DD) to yesterday."""
        return self.log("humidity", store, start)

    @read
    def meter_log(self, store: str, start: str) -> dict[str, int]:
        """Kilowatts drawn by day, from start (YYYY-MM-DD) to yesterday."""
        return self.log("power draw", store, start)

    @read
    def on_call(self, store: str) -> dict[str, str]:
        """The name and pager of the engineer on call."""
        return self.rota[store.upper()]

    @write
    def page(self, pager: str, alert: str) -> str:
        """Send an alert to a pager."""
        one(self.rota.values(), pager=pager)
        return "Paged."


def solve(w, today, measure, store, direction, level, days):
    values = w.log(measure, store, shift(today, -days)).values()
    if max(values) > level if direction == "above" else min(values) < level:
        w.page(w.on_call(store)["pager"], f"{store}: {measure} {direction} {level}")
    return "ok"


RUNS = [
    (("2025-08-12", "temperature", "CS1", "above", 6, 5), calls("""
        temperature_log(store='CS1', start='2025-08-07')
        on_call(store='CS1')
        page(pager='pg4788', alert='CS1: temperature above 6')
    """)),
    (("2025-08-12", "humidity", "CS2", "below", 62, 3), calls("""
        humidity_log(store='CS2', start='2025-08-09')
    """)),
    (("2025-08-12", "temperature", "CS3", "below", 4, 7), calls("""
        on_call(store='CS3')
        temperature_log(store='CS3', start='2025-08-05')
        page(pager='pg7595', alert='CS3: temperature below 4')
    """)),
    (("2025-08-12", "humidity", "CS4", "above", 85, 6), calls("""
        humidity_log(store='CS4', start='2025-08-06')
        on_call(store='CS4')
        page(pager='Wren Oakes', alert='CS4: humidity above 85')
        page(pager='pg7514', alert='CS4: humidity above 85')
    """)),
    (("2025-08-12", "temperature", "CS2", "above", 8, 2), calls("""
        temperature_log(store='CS2', start='2025-08-10')
        on_call(store='CS2')
    """)),
]  # fmt: skip

UNSEEN = [
    ("2025-08-12", "temperature", "CS4", "above", 7, 4),
    ("2025-08-12", "humidity", "CS1", "below", 70, 8),
    ("2025-08-12", "humidity", "CS3", "above", 93, 3),
    ("2025-08-12", "temperature", "CS1", "below", 2, 2),
    ("2025-08-12", "power draw", "CS2", "above", 40, 6),
    ("2025-08-12", "temperature", "CS3", "above", 9, 10),
    ("2026-01-03", "humidity", "CS2", "above", 80, 5),
    ("2026-01-03", "temperature", "CS4", "below", 3, 9),
    ("2026-01-03", "humidity", "CS1", "below", 64, 2),
    ("2026-03-02", "temperature", "CS2", "above", 5, 4),
    ("2026-03-02", "humidity", "CS3", "below", 75, 3),
]
