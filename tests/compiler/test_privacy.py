"""Sensitive fields get pseudonyms in the folder, and real runs get none. The people are made up."""

import ast
import json
import re
import shutil
import textwrap
from base64 import b64decode, b64encode
from dataclasses import replace
from datetime import date
from decimal import Decimal
from html import unescape
from urllib.parse import parse_qs, urlencode

import pytest
from tests.compiler.workshop import Compiled, Model, World, explore, read, write

import freeze
from freeze.journal.store import Store
from freeze.runtime import Manifest
from freeze.testing import Recording, replay
from freeze.web.journal import of_run
from freeze.web.timeline import of_trace
from freeze_compiler.evidence.sensitive import Marks
from freeze_compiler.folder.privacy.pseudonyms import Pseudonyms, Secret
from freeze_compiler.propose import induce, lift
from freeze_compiler.trial import Verdict
from freeze_review.explanation import supported
from freeze_review.explanation.personal_data import suspects
from freeze_review.page import graph_page, timeline_page
from freeze_review.page.masking import masked
from freeze_review.reading import read_workflow

PEOPLE = {
    "P1": ("Maren Okafor", "Maren.Okafor@firm.example", 41250, 34, "Tell Jorunn, my sister"),
    "P2": ("April O'Dwyer", "aodwyer@firm.example", 63980, 57, "Ring Quillon instead of me"),
    "P3": ("José Lindqvist", "jose77@firm.example", 58110, 41, "My neighbour Ysolde can sign"),
    "P4": ("Priya Raman", "raman@firm.example", 37640, 29, "It goes to Tancred next door"),
    "P5": ("Wanda Kowal", "wk@firm.example", 49990, 62, "Leave it with Bettina please"),
}
MARKS = ["name", "email", "salary", "age"]
REAL = "maren okafor april dwyer lindqvist jose77 priya raman 41250 63980 63,980 58110 sick"
TASK = "Mail employee {staff_id} a greeting, and give a bonus of a tenth if they earn over 50000."
CODE = """\
# this is {name}, who is on sick leave
person = find_person(staff_id)
print("#", "earns {salary:,}, aged", {age})
mail({email!r}, "Dear " + person["name"].split()[0] + ", season's greetings")
if person["salary"] > 50000:
    give_bonus(staff_id, person["salary"] // 10)
final_answer(person["name"][:2].upper())"""


class Office(World):
    @read
    def find_person(self, staff_id: str) -> dict:
        """An employee's file."""
        return dict(zip(("name", "email", "salary", "age", "note"), PEOPLE[staff_id], strict=True))

    @write
    def mail(self, to: str, body: str) -> str:
        """Send a message."""
        return f"Sent to {to}."

    @write
    def give_bonus(self, staff_id: str, amount: int) -> str:
        """Pay a bonus."""
        return "Paid."


def marked(traces, *marks):
    return [replace(trace, sensitive=marks) for trace in traces]


def everything(folder):
    return "\n".join(path.read_text() for path in sorted(folder.rglob("*.*"))).casefold()


def real_words_in(text, *more):
    return [word for word in (*REAL.split(), *more) if re.search(rf"\b{word}\b", text.casefold())]


def assert_repeats_its_recordings(folder):
    for recorded in map(Recording.read, folder.glob("recordings/*")):
        run = replay(folder, recorded)
        assert (run.status, run.calls, run.output) == ("done", recorded.calls, recorded.output)


@pytest.fixture(scope="module")
def traces():
    return [
        explore(TASK, Office(), {"staff_id": key}, CODE.format_map(Office().find_person(key)))
        for key in list(PEOPLE)[:4]
    ]


@pytest.fixture(scope="module")
def greetings(traces, tmp_path_factory):
    return Compiled(marked(traces, *MARKS), tmp_path_factory.mktemp("private"))


def test_no_marked_value_is_in_the_folder_nor_what_follows_from_one(greetings):
    text = everything(greetings.report.folder)
    assert real_words_in(text, "6398", "5811") == []
    ages = re.findall(r'aged\\", (\d+)', text)
    assert len(ages) == 4 and {"34", "57", "41", "29"}.isdisjoint(ages)
    assert "jos\\u00e9" not in text
    assert len(greetings.report.reproduced) == 4
    assert_repeats_its_recordings(greetings.report.folder)


def test_the_page_has_the_folders_pseudonyms_and_no_reason_from_a_trace(greetings, traces):
    verdicts = [Verdict(traces[0].id, "differs", "It mails Maren Okafor.")]
    html = graph_page(supported(read_workflow(greetings.report.folder)), verdicts)
    assert real_words_in(html) == []
    assert "unstable-rule" in html and "personal-data" not in html
    for recorded in map(Recording.read, greetings.report.folder.glob("recordings/*")):
        assert f"{recorded.result_of('find_person')['salary']:,}" in html


def test_a_timeline_has_pseudonyms_too(greetings, traces):
    run = greetings.run(Office(), staff_id="P2")
    store = Store(greetings.report.folder.parent / "runs.db")
    for real in (of_trace(marked(traces, *MARKS)[1]), of_run(store, store.runs.get(run.id))):
        assert "april" in real_words_in(timeline_page(real))
        timeline = masked(real)
        assert real_words_in(timeline_page(timeline)) == []
        found, sent, _ = (deed.call for moment in timeline.moments for deed in moment.deeds)
        assert sent.arguments["to"] == found.result["email"]
    shutil.rmtree(store.versions / run.version)
    with pytest.raises(freeze.FreezeError, match="which fields are sensitive"):
        masked(of_run(store, store.runs.get(run.id)))


def test_a_pseudonym_is_the_same_wherever_its_value_stood(greetings):
    for recorded in map(Recording.read, greetings.report.folder.glob("recordings/*")):
        person, sent = recorded.result_of("find_person"), recorded.calls[1]
        assert sent.arguments["to"] == person["email"]
        assert sent.arguments["body"].startswith(f"Dear {person['name'].split()[0]},")
        assert sent.result == f"Sent to {person['email']}."
        assert (person["salary"] > 50000) == (len(recorded.calls) == 3)


def test_the_code_is_that_of_an_unmarked_compile_and_right_on_real_data(
    traces, greetings, tmp_path
):
    plain = Compiled(traces, tmp_path)
    assert "sick leave" in plain.source
    assert ast.dump(ast.parse(greetings.source)) == ast.dump(ast.parse(plain.source))
    office = Office()
    assert greetings.run(office, staff_id="P5").output == "WA"
    assert office.written == [("mail", "wk@firm.example", "Dear Wanda, season's greetings")]
    assert suspects(plain.report.folder, []).keys() >= {"find_person.email", "mail.to"}
    assert suspects(greetings.report.folder, MARKS) == {}


def test_marking_later_gives_the_same_bytes_and_names_an_edit_that_leaks(
    traces, greetings, tmp_path
):
    folder = freeze.compile(traces, out=tmp_path / "graph").folder
    (folder / "notes.txt").write_text("Priya Raman reported this.")
    report = freeze.compile(marked(traces[::-1], *MARKS[::-1]), out=folder)
    assert [note for note in report.notes if "real value" in note] == [
        "notes.txt holds the real value of a sensitive field, in an edit. Take it out."
    ]
    (folder / "notes.txt").unlink()
    assert everything(folder) == everything(greetings.report.folder)


def test_a_misspelt_mark_is_refused(traces, tmp_path):
    with pytest.raises(freeze.CompileError, match=r"'emial' is marked.*Did you mean 'email'"):
        freeze.compile(marked(traces, "emial"), out=tmp_path)


def test_a_sensitive_constant_is_neither_written_nor_replaced(tmp_path):
    code = "mail('boss@firm.example', find_person(staff_id)['name'])\nfinal_answer('ok')"
    task = "Mail the name of employee {staff_id} to the boss."
    traces = [explore(task, Office(), {"staff_id": key}, code) for key in list(PEOPLE)[:4]]
    with pytest.raises(freeze.CompileError, match=r"add '!boss@firm\.example'"):
        freeze.compile(marked(traces, "to", "name"), out=tmp_path / "graph")
    assert not (tmp_path / "graph").exists()
    office = Office()
    Compiled(marked(traces, "to", "name", "!boss@firm.example"), tmp_path).run(
        office, staff_id="P5"
    )
    assert office.written == [("mail", "boss@firm.example", "Wanda Kowal")]


@pytest.fixture
def only_your_draft(monkeypatch):
    for author in (lift, induce):
        monkeypatch.setattr(author, "drafts", lambda *_: [])


@pytest.mark.usefixtures("only_your_draft")
def test_a_drafts_names_remarks_and_questions_give_nobody_away(traces, tmp_path):
    draft = """\
def greeting(name):
    '''As in: Dear Maren Okafor.'''
    return "Dear " + name.split()[0] + ", season's greetings"
like_okafor = find_person(staff_id)  # Priya Raman asked for this
if not like_okafor["email"]:
    raise ValueError("No address, as with Lindqvist")
if decide("Is this someone like Okafor?", bool, name=like_okafor["name"]):
    mail(like_okafor["email"], greeting(like_okafor["name"]))
if like_okafor["salary"] > 50000:
    give_bonus(staff_id, like_okafor["salary"] // 10)
final_answer(like_okafor["name"][:2].upper())"""
    report = freeze.compile(marked(traces, *MARKS), out=tmp_path, drafts=[draft])
    text = everything(tmp_path)
    assert "asked for this" in text and "no address, as with" in text and "someone like" in text
    assert (real_words_in(text, "like_okafor"), len(report.reproduced)) == ([], 4)
    assert_repeats_its_recordings(tmp_path)


@pytest.mark.usefixtures("only_your_draft")
def test_the_reason_for_leaving_a_run_out_quotes_nothing(traces, tmp_path):
    odd = "find_person(staff_id)\nmail('x', 'Wanda is away')\nfinal_answer('Bettina')"
    runs = [*traces, explore(TASK, Office(), {"staff_id": "P5"}, odd)]
    draft = CODE.partition("\n")[2].replace("{email!r}", "person['email']").replace("{age}", "")
    report = freeze.compile(marked(runs, *MARKS), out=tmp_path, drafts=[draft])
    assert list(report.left_out) == [runs[-1].id]
    assert real_words_in(everything(tmp_path), "wanda", "kowal", "bettina", "49990") == []


def test_a_model_cannot_copy_a_pseudonym_from_the_examples(tmp_path):
    task = "Mail whoever the note of employee {staff_id} names."
    helpers = {"P1": "Jorunn", "P2": "Quillon", "P3": "Ysolde", "P4": "Tancred"}
    traces = [
        explore(
            task,
            Office(),
            {"staff_id": key},
            "print(find_person(staff_id))",
            f"mail({helper!r}, staff_id)\nfinal_answer('ok')",
        )
        for key, helper in helpers.items()
    ]
    graph = Compiled(marked(traces, "note", "name", "email"), tmp_path)
    folder = graph.report.folder
    assert not any(helper.casefold() in everything(folder) for helper in helpers.values())
    assert_repeats_its_recordings(folder)
    fake = Recording.read(next(folder.glob("recordings/*"))).answers[0].answer["to"]
    assert fake in Manifest.read(folder).pseudonyms

    office = Office()
    run = graph.run(office, Model(*[{"to": fake}] * 3), staff_id="P5")
    assert (run.status, office.written) == ("needs_model", [])
    graph.run(office, Model({"to": fake}, {"to": "Bettina"}), staff_id="P5")
    assert office.written == [("mail", "Bettina", "P5")]


def test_a_task_hands_its_marks_to_its_traces(tmp_path):
    task = freeze.Task("Rest.", sensitive=["name"])
    trace = freeze.Agent(model=freeze.ScriptedModel(["```python\nfinal_answer(1)\n```"])).run(task)
    assert freeze.Trace.load(trace.save(tmp_path)).sensitive == ("name",)
    with pytest.raises(freeze.FreezeError, match="takes a list"):
        freeze.Task("Rest.", sensitive="name")


@pytest.mark.parametrize(
    "value",
    [date(1984, 2, 29), Decimal("1250.75"), 34, -7.5, "1984-11-30", "May", "山田太郎", b"Okafor"],
    ids=ascii,
)
def test_a_pseudonym_has_the_type_and_the_length_of_its_value(value):
    text = value.decode() if isinstance(value, bytes) else str(value)
    mask = Pseudonyms(Marks(["x"]), [Secret("x", text, "t")], [], [], {"x"})
    mask.draw("t", 0, near=False)
    fake = mask.value({"x": value})["x"]
    assert (type(fake), len(str(fake))) == (type(value), len(str(value)))
    assert fake != value
    assert mask.text("Due 3 May 2031") == "Due 3 May 2031"


class Clinic(World):
    PATIENTS = (
        ("Søren Ærø", "DE89370400440532013000", "+44 20 7946 0958"),
        ("Ayşe Çelik", "GB29NWBK60161331926819", "+44 20 7946 0341"),
        ("Łucja Żółć", "NL91ABNA0417164300", "+44 20 7946 0772"),
    )

    @read
    def find_patient(self, number: int) -> dict:
        """A patient's file."""
        name, iban, phone = self.PATIENTS[number]
        return {
            "name": name,
            "iban": iban,
            "phone": phone,
            "form": urlencode({"who": name}),
            "page": name.encode("ascii", "xmlcharrefreplace").decode(),
            "token": b64encode(json.dumps({"sub": name}).encode()).decode(),
            "memo": f"{' '.join(textwrap.wrap(iban.lower(), 4))}, 0{phone[4:].replace(' ', '')}",
        }

    @write
    def remind(self, whom: str) -> str:
        """Send a reminder."""
        return "Sent."


def test_other_spellings_of_a_marked_value_get_the_same_pseudonym(tmp_path):
    code = "remind(find_patient(number)['name'])\nfinal_answer('done')"
    runs = [explore("Remind patient {number}.", Clinic(), {"number": n}, code) for n in range(3)]
    folder = Compiled(marked(runs, "name", "iban", "phone"), tmp_path).report.folder
    files = [Recording.read(it).calls[0].result for it in folder.glob("recordings/*")]
    assert len(files) == 3
    for file in files:
        assert {file["name"], file["iban"], file["phone"]}.isdisjoint(sum(Clinic.PATIENTS, ()))
        assert parse_qs(file["form"])["who"] == [file["name"]] == [unescape(file["page"])]
        assert json.loads(b64decode(file["token"])) == {"sub": file["name"]}
        iban, phone = file["memo"].replace(" ", "").split(",")
        assert (iban.upper(), phone[-9:]) == (file["iban"], file["phone"].replace(" ", "")[-9:])
