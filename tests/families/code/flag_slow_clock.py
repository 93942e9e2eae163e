"""An average against a limit, and a message with inputs in it."""

# ruff: noqa: E501

from tests.families.replies import steps
from tests.families.spelling import shift
from tests.families.world import World, read, write

CAST = [
    "Rosalind Achebe",
    "Severin Koch",
    "Tamsin Yelland",
    "Ulric Brandt",
    "Verity Loam",
    "Wendell Frost",
    "Ximena Prado",
    "Yorick Dunne",
]
TASK = (
    "({today}) Has the {tower} clock lost more than {seconds} seconds a day on average over "
    "the {days} days before today? If so, leave its winder the chit 'Please regulate "
    "{tower}'. Finish with 'looked'."
)
TOWERS = ["Guildhall", "St Olave", "Corn Exchange", "Almshouse", "Tollgate"]


class TowerClocks(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.losses = {
            t: {shift(self.today, -d): rng.randint(0, 14) for d in range(30, 0, -1)} for t in TOWERS
        }
        self.winders = dict(zip(TOWERS, rng.sample(CAST, 5), strict=False))

    @read
    def seconds_lost(self, tower: str, start: str, stop: str) -> dict[str, int]:
        """Seconds lost by day, from start to stop inclusive (YYYY-MM-DD). Today has no figure yet."""
        return {d: v for d, v in self.losses[tower].items() if start <= d <= stop}

    @read
    def winder_rota(
        self,
    ) -> dict[str, str]:
        """The winder of each tower."""
        return dict(self.winders)

    @write
    def leave_chit(self, winder: str, chit: str) -> str:
        """Leave a winder a chit."""
        return "Pinned to the door."


def solve(w, today, tower, seconds, days):
    start, stop, winder = shift(today, -days), shift(today, -1), w.winders[tower]
    mean = sum(w.seconds_lost(tower, start, stop).values()) / days
    if mean > seconds:
        w.leave_chit(winder, f"Please regulate {tower}")
    return "looked"


RUNS = [
    (('2027-11-19', 'Guildhall', 6, 7), steps("""
        > Thought: Average the window.
        lost = seconds_lost(tower, '2027-11-12', '2027-11-18')
        mean = sum(lost.values()) / len(lost)
        print(mean)
        if mean > seconds:
            print(leave_chit(winder_rota()[tower], f"Please regulate {tower}"))
        final_answer("looked")
    """)),
    (('2027-11-19', 'St Olave', 8, 4), steps("""
        > Thought: I will compute the mean before deciding.
        figures = list(seconds_lost(tower=tower, start='2027-11-15', stop=today).values())
        print(figures, sum(figures) / len(figures))
        > Thought: That is within the limit.
        final_answer("looked")
    """)),
    (('2027-11-19', 'Corn Exchange', 5, 10), steps("""
        > Thought: Build the window from today.
        from datetime import date, timedelta
        from statistics import mean
        now = date.fromisoformat(today)
        average = mean(seconds_lost(tower, str(now - timedelta(days=days)), str(now - timedelta(days=1))).values())
        print(average)
        > Thought: Act only if it is over.
        if average > seconds:
            print(leave_chit(winder_rota()[tower], "Please regulate " + tower))
        final_answer("looked")
    """)),
    (('2027-11-19', 'Almshouse', 7, 5), steps("""
        > Thought: See the figures.
        print(seconds_lost('Almshouse', '2027-11-14', '2027-11-18'), winder_rota())
        > Thought: They average 4.6.
        final_answer("looked")
    """)),
    (('2027-11-19', 'Tollgate', 6, 14), steps("""
        > Thought: Total the days.
        series = seconds_lost(tower, '2027-11-05', '2027-11-18')
        print(sum(series) / days)
        > Thought: It is a dict by day.
        total = sum(seconds_lost(tower, '2027-11-05', '2027-11-18').values())
        if total > seconds * days:
            print(leave_chit(winder_rota()[tower], f"Please regulate {tower}"))
        final_answer("looked")
    """)),
]  # fmt: skip

UNSEEN = [
    ('2027-11-19', 'Guildhall', 8, 3),
    ('2027-11-19', 'St Olave', 5, 6),
    ('2027-11-19', 'Corn Exchange', 7, 7),
    ('2027-11-19', 'Almshouse', 6, 4),
    ('2027-11-19', 'Tollgate', 8, 10),
    ('2027-11-19', 'Guildhall', 5, 5),
    ('2027-11-19', 'St Olave', 7, 14),
    ('2027-11-19', 'Corn Exchange', 6, 3),
    ('2027-11-19', 'Almshouse', 8, 6),
    ('2027-11-19', 'Tollgate', 5, 7),
]  # fmt: skip
