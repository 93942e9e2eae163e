"""A chain of writes with a loop, an optional step, and a branch that no run takes."""

from typing import Any

from tests.families.replies import steps
from tests.families.world import PEOPLE, World, new_id, read, write

TASK = (
    "Process school application {application}. Register the pupil in the year that they "
    "applied for, then sign them up for each club that they listed. If they live more than 3 "
    "miles away, issue a bus pass as well. If the form names an allergy, alert the kitchen to "
    "it. Answer with the pupil number."
)
CLUBS = ["chess", "choir", "robotics", "netball", "drama"]
MILES = [5.2, 0.8, 3.0, 7.5, 2.1, 3.1, 1.4, 2.9, 11.0, 0.3, 4.4, 3.0, 6.0, 1.9, 3.6]
ALLERGIES = {"A-49": "sesame", "A-52": "egg"}


class School(World):
    def fill(self, rng):
        self.forms = {
            f"A-{40 + n}": {
                "child": PEOPLE[n % 12],
                "year": rng.randint(7, 11),
                "clubs": rng.sample(CLUBS, (n * 3 + 2) % 4),
                "miles": miles,
                "allergy": ALLERGIES.get(f"A-{40 + n}"),
            }
            for n, miles in enumerate(MILES)
        }

    @read
    def application_form(self, application: str) -> dict[str, Any]:
        """A form: child, year, clubs, miles (from school), allergy (None if there is none)."""
        return self.forms[application]

    @write
    def register_pupil(self, name: str, year: int) -> dict[str, str]:
        """Put a child on the roll. Gives their pupil_no and tutor_group."""
        return {"pupil_no": new_id("PU", name, year), "tutor_group": f"{year}{name[0]}"}

    @write
    def join_club(self, pupil_no: str, club: str) -> str:
        """Sign a pupil up for a club."""
        return f"Added to {club}."

    @write
    def issue_bus_pass(self, pupil_no: str) -> str:
        """Give a pupil free travel. Gives the pass number."""
        return new_id("BP", pupil_no)

    @write
    def alert_kitchen(self, pupil_no: str, allergy: str) -> str:
        """Tell the kitchen what a pupil must not eat."""
        return "Kitchen alerted."


def solve(w, application):
    form = w.application_form(application)
    pupil = w.register_pupil(form["child"], form["year"])["pupil_no"]
    for club in form["clubs"]:
        w.join_club(pupil, club)
    if form["miles"] > 3:
        w.issue_bus_pass(pupil)
    if form["allergy"]:
        w.alert_kitchen(pupil, form["allergy"])
    return pupil


RUNS = [
    (("A-40",), steps("""
        > Read the form.
        form = application_form(application)
        print(form)
        > Two clubs, far enough for a pass, no allergy.
        pupil = register_pupil(form["child"], form["year"])
        for club in form["clubs"]:
            print(join_club(pupil["pupil_no"], club))
        print(issue_bus_pass(pupil["pupil_no"]))
        final_answer(pupil["pupil_no"])
    """)),
    (("A-41",), steps("""
        > What does the form say?
        print(application_form("A-41"))
        > Register him first, to get a number.
        print(register_pupil("Tobias Lindqvist", 8))
        > One club. He lives close by and has no allergy.
        print(join_club("PU51453", "drama"))
        final_answer("PU51453")
    """)),
    (("A-42",), steps("""
        > Check the form before changing anything.
        f = application_form(application)
        print(f)
        > No clubs, and exactly 3 miles is not more than 3.
        final_answer(register_pupil(name=f["child"], year=f["year"])["pupil_no"])
    """)),
    (("A-43",), steps("""
        > Read the form.
        form = application_form(application)
        print(form)
        > There is no allergy; the rest goes by the rules.
        number = register_pupil(form["child"], form["year"])["pupil_no"]
        if form["miles"] > 3:
            issue_bus_pass(number)
        for c in form["clubs"]:
            join_club(number, c)
        final_answer(number)
    """)),
    (("A-44",), steps("""
        > Read the form and register the child.
        data = application_form(application)
        entry = register_pupil(data["child"], data["year"])
        print(data, entry)
        > Only the clubs are left.
        print(join_club(entry["pupil_no"], "choir"))
        print(join_club(entry["pupil_no"], "drama"))
        > Enrolled.
        final_answer(entry["pupil_no"])
    """)),
]  # fmt: skip

UNSEEN = [
    ("A-45",),
    ("A-46",),
    ("A-47",),
    ("A-48",),
    ("A-49",),
    ("A-50",),
    ("A-51",),
    ("A-52",),
    ("A-53",),
    ("A-54",),
]
