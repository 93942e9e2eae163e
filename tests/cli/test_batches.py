import csv
import fcntl
import json
import os
import re

import pytest

PLAIN = "run graphs/claims --input day=2025-03-04 --inputs today.csv"
RUN = f"{PLAIN} --task hooked.py"


@pytest.fixture
def today(office):
    def write(*rows, name="today.csv"):
        lines = [row if "," in row else f"{row},1" for row in rows]
        (office / name).write_text("\n".join(["claim,amount", *lines]))

    return write


@pytest.fixture
def claims_paid(paid):
    return lambda: sorted(re.split("[: ]", line)[0] for line in paid())


def table(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect))


def column(path, name):
    header, *rows = table(path)
    return [row[header.index(name)] for row in rows]


def way_out(done):
    return re.search(r"in that batch: (.*?)  \(", done.stderr)[1]


@pytest.mark.parametrize("jobs", [1, 4])
def test_a_batch_with_no_key_survives_kills(command, office, today, claims_paid, jobs):
    rows = ["a", "a", "b:SIGKILL", *(f"c{n}" for n in range(30)), "d:SIGKILL", "a"]
    today(*rows)
    line = f"{RUN} --jobs {jobs} --out results.csv"
    while not {"b", "d"} <= set(claims_paid()):
        command(line, code=-9)
    assert "Carrying on the batch" in command(line).stderr
    assert claims_paid() == sorted(row.split(":")[0] for row in rows)
    assert column(office / "results.csv", "claim") == rows
    assert [path.name for path in office.glob("results*")] == ["results.csv"]


def test_a_kill_in_a_write_with_no_idempotency_key_leaves_a_doubt(command, office, today, paid):
    today("a", "b")
    (office / "signal.txt").write_text("SIGKILL")
    command(PLAIN, code=-9)
    (office / "signal.txt").unlink()
    runs = json.loads(command(f"{PLAIN} --json", code=5).stdout)["runs"]
    assert [run["status"] for run in runs] == ["in_doubt", "done"]
    assert len(paid()) == 2


@pytest.mark.parametrize("key", ["", "--key claim"])
def test_a_finished_file_runs_afresh_only_under_a_new_name(command, today, claims_paid, key):
    today("a", "b")
    command(f"{RUN} {key}")
    assert "Done earlier, and not run again: 2 runs" in command(f"{RUN} {key}").stderr
    assert claims_paid() == ["a", "b"]
    for _ in range(2):
        command(f"{RUN} {key} --batch april")
        assert claims_paid() == ["a", "a", "b", "b"]


def test_a_file_saved_again_with_more_rows_is_not_guessed_at(command, today, claims_paid):
    today("a,12.50", "b:SIGKILL", "c")
    command(RUN, code=-9)
    today("new", "c", "a,12.5", "b:SIGKILL", "a,12.5")
    refusal = command(RUN, code=2)
    assert "today.csv, line 3 is the same as a row" in refusal.stderr
    assert claims_paid() == ["a", "b"]
    command(f"{RUN} {way_out(refusal)}")
    command(RUN)
    assert claims_paid() == ["a", "a", "b", "c", "new"]


def test_a_copy_or_another_choice_of_key_is_not_guessed_at(command, today, claims_paid):
    today("a")
    today("a", name="april.csv")
    command(RUN)
    command(RUN.replace("today", "april"), code=2)
    earlier = way_out(command(f"{RUN} --key claim", code=2))
    assert "other keys" in command(f"{RUN} --key claim {earlier}", code=2).stderr
    today("b")
    command(f"{RUN} --key Claim")
    assert way_out(command(RUN, code=2)) == "--key claim"
    assert claims_paid() == ["a", "b"]


def test_the_same_cells_read_another_way_are_not_run_again(command, today, claims_paid):
    today("a,1.250")
    command(f"{RUN} --decimal-mark .")
    assert "read otherwise" in command(f"{RUN} --decimal-mark ,", code=2).stderr
    assert claims_paid() == ["a"]


def test_a_key_that_ran_with_other_inputs_stops_every_row(command, today, claims_paid):
    today("a:SIGKILL,1", "b,1")
    command(f"{RUN} --key claim", code=-9)
    today("b,2", "a:SIGKILL,2")
    assert "today.csv, line 3: The key" in command(f"{RUN} --key claim", code=2).stderr
    assert claims_paid() == ["a"]
    today("b,2", "a:SIGKILL,1")  # b never ran, so it may be mended
    command(f"{RUN} --key claim")
    assert claims_paid() == ["a", "b"]


def test_a_key_taken_by_a_single_run_stops_every_row(command, today, claims_paid):
    command(RUN.replace("--inputs today.csv", "--input claim=b --input amount=2 --key claim"))
    today("a,1", "b,1")
    assert "today.csv, line 3: The key" in command(f"{RUN} --key claim", code=2).stderr
    assert claims_paid() == ["b"]


def test_a_dry_run_lists_its_writes_and_holds_no_row_back(command, office, today, claims_paid):
    today("a")
    command(f"{RUN} --dry-run --out results.csv", code=3)  # no recording shows a result
    [writes] = map(json.loads, column(office / "results.csv", "writes"))
    assert ([write["tool"] for write in writes], claims_paid()) == (["pay"], [])
    command(RUN)
    assert claims_paid() == ["a"]


def test_one_key_on_many_rows_is_one_run(command, today, claims_paid):
    today(*"aaaaab")
    done = command(f"{PLAIN} --key claim --jobs 4")
    assert "2 runs: 2 done" in done.stdout
    assert "4 rows repeated" in done.stderr
    assert claims_paid() == ["a", "b"]


@pytest.mark.parametrize(
    ("jobs", "first"),
    [
        (1, ["a", "b:SIGTERM:nap"]),
        (3, ["a:meet:nap", "b:meet:SIGINT:nap", "c:meet:nap"]),
    ],
)
def test_ctrl_c_lets_the_runs_under_way_end(command, office, today, paid, jobs, first):
    today(*first, "x", "y")
    line = f"{RUN} --json --out results.jsonl"
    stopped = command(f"{line} --jobs {jobs}", code=130)
    runs = json.loads(stopped.stdout)["runs"]
    assert [(run["inputs"]["claim"], run["status"]) for run in runs] == [(c, "done") for c in first]
    assert list(map(json.loads, (office / "results.jsonl").read_text().splitlines())) == runs
    assert "2 rows to go" in stopped.stderr
    assert len(paid()) == len(first)
    command(line)
    assert len(paid()) == len((office / "results.jsonl").read_text().splitlines()) == len(first) + 2


def test_a_second_ctrl_c_does_not_wait(command, today, claims_paid):
    today("a:SIGINT:nap:SIGINT:hang", "b")
    assert "done" not in command(RUN, code=130).stdout
    command(RUN)
    assert claims_paid() == ["a", "b"]


def test_each_run_gets_its_own_replies(command, office, today, claims_paid):
    runs = [
        f'[[runs]]\ninputs = {{claim = "c{n}", amount = -1, day = 2025-03-04}}\n'
        f"replies = ['{json.dumps({'pay': n % 2 == 0})}']\n"
        for n in range(10)
    ]
    (office / "many.toml").write_text('version = 1\norigin = "model-written"\n' + "".join(runs))
    today(*(f"c{n},-1" for n in range(10)))
    command(f"{RUN} --jobs 5 --replay many.toml")
    assert claims_paid() == ["c0", "c2", "c4", "c6", "c8"]


def test_what_runs_is_what_was_checked(command, today, claims_paid):
    today("a:edit", "b")
    command(RUN)
    assert claims_paid() == ["a", "b"]


def test_a_pipe_is_carried_on(command, claims_paid):
    for code in (-9, 0):
        reading, writing = os.pipe()
        os.write(writing, "claim,amount\na,1\nb:SIGKILL,1\nc,1".encode("utf-16"))
        os.close(writing)
        command(RUN.replace("today.csv", "-"), stdin=reading, code=code)
        os.close(reading)
    assert claims_paid() == ["a", "b", "c"]


def test_no_cell_is_a_formula(command, office):
    claims = ["=1+1", "+1", "-1+2", "@SUM(A1)", " \t=1", "\r=1", "\uff1d1"]
    claims += ["x;=1", 'x;"=1', "x\n=1", "-7", "a-b é"]
    rows = [{"claim": claim, "amount": "-12.50"} for claim in claims]
    (office / "in.json").write_text(json.dumps(rows))
    command(f"{PLAIN.replace('today.csv', 'in.json')} --out results.csv", code=3)
    results = office / "results.csv"
    cells = [
        cell.strip(' \t\r\n"')
        for d in ",;\t"
        for row in table(results, delimiter=d)
        for cell in row
    ]
    risky = {cell.split(",")[0] for cell in cells if cell.startswith(tuple("=+-@\uff1d"))}
    assert risky == {"-12.50", "-7"}
    assert [cell.replace("'", "") for cell in column(results, "claim")] == claims
    assert column(results, "amount") == ["-12.50"] * len(claims)


def test_earlier_results_are_never_lost(command, office, today):
    for claim in "abcc":
        today(claim)
        command(f"{RUN} --out results.csv")
    kept = {path.name: column(path, "claim") for path in office.glob("results*")}
    assert kept == {"results.1.csv": ["a"], "results.2.csv": ["b"], "results.csv": ["c"]}


def test_a_bad_place_for_results_is_refused_before_any_write(command, office, today, paid):
    today("a")
    (office / "link.csv").symlink_to("today.csv")
    faults = {
        "link.csv": "is the file of inputs",
        "nowhere/../today.csv": "is the file of inputs",
        "results.txt": ".csv, .xlsx",
        "today.csv/results.csv": "today.csv/results.csv",
        "busy.csv": "Another batch",
    }
    with (office / "busy.csv.part").open("w") as busy:
        fcntl.flock(busy, fcntl.LOCK_EX)
        for out, said in faults.items():
            assert said in command(f"{RUN} --out {out}", code=2).stderr
    assert (paid(), (office / "today.csv").read_text()) == ([], "claim,amount\na,1")
