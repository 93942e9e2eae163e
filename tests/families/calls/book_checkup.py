"""One write from two look-ups, a weekday, a time and a duration, with refusals and retries."""

# ruff: noqa: E501
import re
from typing import Any

from tests.families.replies import calls
from tests.families.spelling import day_of, minutes_of, time_of
from tests.families.world import PEOPLE, Refusal, World, ids, new_id, one, read, write

TASK = (
    "The date is {today}. Book {patient} in with Dr {doctor} this coming {weekday} at {time} "
    'for {length}, as a {kind} visit. Reply "ok" at the end.'
)
DOCTORS = ["Ashdown", "Mbeki", "Ferreira", "Quist", "Yilmaz"]
KINDS = ["Routine", "Follow-up", "Vaccination", "Blood test"]


class Clinic(World):
    def fill(self, rng):
        numbers = ids(rng, "P-")
        self.patients = [
            {
                "patient_no": next(numbers),
                "name": name,
                "born": rng.randint(1950, 2005),
                "usual_doctor": rng.choice(DOCTORS),
            }
            for name in PEOPLE
        ]
        self.doctors = [
            {
                "code": f"{name[:3].upper()}{rng.randint(10, 99)}",
                "surname": name,
                "room": rng.randint(1, 9),
            }
            for name in DOCTORS
        ]

    @read
    def find_patient(self, name: str) -> list[dict[str, Any]] | str:
        """The patients whose name contains this text."""
        return [p for p in self.patients if name.lower() in p["name"].lower()] or "No such patient."

    @read
    def list_doctors(self) -> list[dict[str, Any]]:
        """Every doctor of the practice."""
        return self.doctors

    @write
    def book_visit(
        self, patient_no: str, doctor_code: str, starts: str, minutes: int, kind: str
    ) -> str:
        """Book a visit. starts is YYYY-MM-DDTHH:MM. Kinds: Routine, Follow-up, Vaccination, Blood test."""
        one(self.patients, patient_no=patient_no)
        one(self.doctors, code=doctor_code)
        if not re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d", starts):
            raise Refusal("Could not read the start time.")
        if kind not in KINDS:
            raise Refusal(f"Kind must be one of: {', '.join(KINDS)}.")
        return f"Booked as {new_id('V', patient_no, starts)}."


def solve(w, today, patient, doctor, weekday, time, length, kind):
    number, code = (
        w.find_patient(patient)[0]["patient_no"],
        one(w.list_doctors(), surname=doctor)["code"],
    )
    w.book_visit(
        number,
        code,
        f"{day_of(weekday, today)}T{time_of(time)}",
        minutes_of(length),
        kind.capitalize(),
    )
    return "ok"


RUNS = [
    (("2025-06-04", "Marisol Vega", "Mbeki", "Friday", "9:30am", "20 minutes", "routine"), calls("""
        find_patient(name='Marisol Vega')
        list_doctors()
        book_visit(patient_no='P-4414', doctor_code='MBE74', starts='2025-06-06T09:30', minutes=20, kind='Routine')
    """)),
    (("2025-06-04", "Callum", "Quist", "Monday", "2pm", "1 hour", "follow-up"), calls("""
        list_doctors()
        find_patient(name='Callum')
        book_visit(patient_no='P-3090', doctor_code='QUI89', starts='2025-06-09T14:00', minutes=60, kind='follow-up')
        book_visit(patient_no='P-3090', doctor_code='QUI89', starts='2025-06-09T14:00', minutes=60, kind='Follow-up')
    """)),
    (("2025-06-04", "noor haddad", "Ashdown", "Thursday", "11:15am", "10 minutes", "blood test"), calls("""
        find_patient(name='Noor Haddad')
        book_visit(patient_no='P-5741', doctor_code='Ashdown', starts='2025-06-05T11:15', minutes=10, kind='Blood test')
        list_doctors()
        book_visit(patient_no='P-5741', doctor_code='ASH29', starts='2025-06-05T11:15', minutes=10, kind='Blood test')
    """)),
    (("2025-06-04", "Emeka Obi", "Mbeki", "Tuesday", "4:45pm", "half an hour", "routine"), calls("""
        find_patient(name='Emeka')
        find_patient(name='Mbeki')
        list_doctors()
        book_visit(patient_no='P-5013', doctor_code='MBE74', starts='2025-06-10 16:45:00', minutes=30, kind='Routine')
        book_visit(patient_no='P-5013', doctor_code='MBE74', starts='2025-06-10T16:45', minutes=30, kind='Routine')
    """)),
    (("2025-06-04", "Bao", "Ferreira", "Friday", "10am", "15 minutes", "follow-up"), calls("""
        find_patient(name='Bao')
        list_doctors()
        book_visit(patient_no='P-3580', doctor_code='FER60', starts='2025-06-06T10:00', minutes=15, kind='Follow-up')
    """)),
]  # fmt: skip

UNSEEN = [
    ("2025-06-04", "Wren Oakes", "Yilmaz", "Monday", "8:20am", "10 minutes", "vaccination"),
    ("2025-06-04", "tobias", "Ashdown", "Saturday", "12:30pm", "45 minutes", "routine"),
    ("2025-06-04", "Idris Bello", "Quist", "Tuesday", "3pm", "1.5 hours", "follow-up"),
    ("2025-06-04", "Hana", "Ferreira", "Thursday", "noon", "25 minutes", "blood test"),
    ("2025-06-04", "Piet Jansen", "Mbeki", "Friday", "5:05pm", "half an hour", "vaccination"),
    ("2025-12-30", "Zofia", "Yilmaz", "Friday", "9am", "20 minutes", "routine"),
    ("2025-12-30", "Marisol Vega", "Mbeki", "Monday", "1:40pm", "1 hour", "blood test"),
    ("2026-02-27", "Greta Holm", "Quist", "Wednesday", "10:10am", "5 minutes", "vaccination"),
    ("2026-02-27", "Callum", "Ashdown", "Tuesday", "6pm", "40 minutes", "follow-up"),
]
