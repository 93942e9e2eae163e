import json
import time
from datetime import datetime

import pytest

IMPORTS = "import datetime, os, random, time, uuid\n"
SOURCES = [
    "time.time(), time.time_ns(), time.monotonic(), time.perf_counter_ns()",
    "time.localtime(), time.gmtime(None), time.ctime(), time.asctime(), time.strftime('%c')",
    "datetime.datetime.now(), datetime.datetime.now(tz=datetime.UTC), datetime.datetime.utcnow()",
    "datetime.date.today(), datetime.datetime.today()",
    "random.random(), random.Random().random(), random.SystemRandom().random()",
    "random.seed(), random.gauss()",
    "uuid.uuid4(), os.urandom(4)",
    "uuid.uuid1()",
]


@pytest.mark.parametrize("source", SOURCES)
def test_a_step_repeats_in_another_worker(start, source):
    first = start()(IMPORTS + source)
    stored = json.loads(json.dumps(first.readings))
    again = start()(IMPORTS + source, readings=stored)
    assert first.error is None
    assert stored
    assert (again.shown, again.readings) == (first.shown, first.readings)


def test_every_clock_follows_the_recording(run):
    code = (
        f"{IMPORTS}datetime.date.today().year, datetime.datetime.now().year, time.gmtime().tm_year,"
        " time.localtime()[0], time.strftime('%Y'), time.ctime()[-4:], time.asctime()[-4:]"
    )
    shown = run(code, readings=[["clock", 10**15, 20]]).shown
    assert shown == "(2001, 2001, 2001, 2001, '2001', '2001', '2001')"


def test_live_readings_are_real(start):
    before = datetime.now()
    code = IMPORTS + "final_answer([datetime.datetime.now(), random.random(), uuid.uuid4()])"
    first, second = (start()(code).answer for _ in range(2))
    assert before <= first[0] < second[0] <= datetime.now()
    assert first[1] != second[1]
    assert first[2] != second[2]


def test_chance_carries_across_steps_whether_or_not_failed_ones_are_repeated(start):
    steps = [IMPORTS, "random.random(); 1 / 0", "x = random.random()", "x, random.random()"]
    run, again = start(), start()
    outcomes = [run(code) for code in steps]
    kept = [(code, each) for code, each in zip(steps, outcomes, strict=True) if not each.error]
    shown = [again(code, readings=each.readings).shown for code, each in kept]
    assert shown[-1] == outcomes[-1].shown


def test_a_step_killed_half_way_makes_the_same_calls_again_and_then_goes_live(start):
    code = IMPORTS + "for _ in range(4): echo([time.time(), uuid.uuid4()])"
    run, stored = start(), []

    def dying(*request):
        run.serve(*request)
        if len(run.calls) == 2:
            raise KeyboardInterrupt
        return run.calls[-1]

    with pytest.raises(KeyboardInterrupt):
        run.executor.run(code, dying, timeout=30, on_readings=stored.append)
    resumed, again = time.time(), start()
    outcome = again(code, readings=stored[-1])
    assert again.calls[:2] == run.calls
    assert again.calls[2].result[0] >= resumed
    assert outcome.readings[: len(stored[-1])] == stored[-1]


def test_a_repeat_does_not_sleep(start):
    code = "import time; began = time.time(); time.sleep({}); time.time() - began"
    first = start()(code.format(0.05))
    assert float(first.shown) >= 0.05
    assert start()(code.format(600), readings=first.readings).shown == first.shown


def test_a_loop_that_watches_the_clock_records_little(start):
    code = "import time\nn, end = 0, time.time() + 0.2\nwhile time.time() < end: n += 1\nn"
    first = start()(code)
    assert len(first.readings) < 500
    assert start()(code, readings=first.readings).shown == first.shown


def test_a_step_that_reads_neither_records_nothing(run):
    run(IMPORTS)
    assert run("random.random(), datetime.date(2020, 1, 1)").readings == ()
