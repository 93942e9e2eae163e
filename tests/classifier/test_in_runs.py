import shutil
from pathlib import Path

import pytest
from tests.classifier.conftest import LOGGED, TASK, UNSEEN

import freeze
from freeze.journal.store import Store
from freeze.runtime import GraphError
from freeze.runtime.folder import Folder
from freeze.runtime.folder.promotion import file_hashes


def local(runs):
    return [run for run in runs if run.status == "done" and not run.model_calls]


def test_a_real_embedding_takes_the_familiar_cases_and_leaves_the_rest(untrained):
    assert untrained.train().file
    runs = untrained.route(UNSEEN[:30])
    assert [run.output for run in runs] == [team for _, team in UNSEEN[:30]]
    assert len(local(runs)) >= 20
    strange = ["Do you have a job for a student?", "Wo bleibt mein Paket?", UNSEEN[0][0] * 40]
    assert not local(untrained.route((text, "billing") for text in strange))


def test_it_does_not_learn_from_its_own_answers(desk):
    runs = desk.route(UNSEEN[:20])
    assert len(local(runs)) > 10
    assert desk.train(embedding="words").trial.texts == len(LOGGED) + 20 - len(local(runs))


@pytest.mark.parametrize(
    ("old", "new", "what"),
    [
        ("Which team?", "Which team is to blame?", "question"),
        ('"repairs"]', '"repairs", "sales"]', "options"),
        ('evidence={"message": message}', 'evidence={"subject": message}', "evidence"),
    ],
)
def test_a_changed_decision_goes_to_the_model(desk, command, old, new, what):
    assert "A classifier answers where it is sure" in command("explain", desk.folder).out
    desk.edit(old, new)
    assert not local(desk.route(UNSEEN[:5]))
    assert f"since the {what} changed" in " ".join(command("explain", desk.folder).out.split())
    assert "160 answers do not count" in desk.train(embedding="words").reason


def test_failed_audits_switch_it_off_for_good_and_void_the_old_answers(untrained, command):
    untrained.train(embedding="words", audit=0.5)
    runs = untrained.route((text, "repairs") for text, team in UNSEEN if team != "repairs")
    assert {run.output for run in runs if run.model_calls} == {"repairs"}
    told = " ".join(command("runs", "--stats", "--store", untrained.store).out.split())
    assert "agreed in 0 of 3 audits. Its audits have switched it off." in told
    assert "before a failed audit" in untrained.train(embedding="words").reason
    Store(untrained.store).prune(runs[-1].updated_at)
    assert not local(untrained.route(UNSEEN[:15]))


@pytest.mark.each_store
def test_audits_that_agree_leave_it_on(untrained, store):
    if not isinstance(store, Path):
        untrained.store = store
        untrained.route(LOGGED)
    untrained.train(embedding="words", audit=0.5)
    untrained.route(UNSEEN[:20])
    assert 0 < len(local(untrained.route(UNSEEN[:30]))) < 30


def test_a_run_that_is_cut_off_keeps_its_local_answer(desk, monkeypatch):
    [sure, *_] = local(desk.route(UNSEEN[:5]))
    graph = desk.load()
    run = graph.start(sure.inputs)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("freeze.runtime.nodes.decisions.built", interrupt)
        graph.resume(run)
    monkeypatch.setattr("freeze.classifier.scoring.sure_answer", interrupt)
    shutil.rmtree(desk.folder / "classifiers")
    resumed = freeze.load(desk.folder, TASK, store=desk.store).resume(run)
    assert (resumed.status, resumed.output) == ("done", sure.output)


def interrupt(*arguments):
    raise KeyboardInterrupt


def test_it_is_part_of_the_version_and_the_promotion_and_holds_no_text(untrained):
    version, files = Folder.read(untrained.folder).version, file_hashes(untrained.folder)
    file = untrained.train(embedding="words").file
    assert Folder.read(untrained.folder).version != version
    assert file_hashes(untrained.folder).keys() - files.keys() == {f"classifiers/{file.name}"}
    assert "kettle" not in file.read_text()
    file.write_text(file.read_text().replace('"biases": [', '"biases": [0,'))
    with pytest.raises(GraphError, match="is damaged"):
        untrained.load()


def test_another_embedding_under_the_same_name_is_not_used(untrained, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr("freeze.classifier.embedding.PROBE", "as another model would see it")
        untrained.train(embedding="words")
    assert not local(untrained.route(UNSEEN[:5]))
    assert "not the one that it was trained with" in caplog.text


def test_the_review_page_and_the_diff_tell_of_it(desk, logged, command):
    assert "has a new classifier" in command("diff", logged.folder, desk.folder).out
    command("review", desk.folder, "--out", page := desk.folder.parent / "page.html")
    assert "texts that it was not trained on" in page.read_text()


def test_the_command_says_what_it_learnt_and_why_not(untrained, command):
    words = ("train", untrained.folder, "--store", untrained.store, "--embedding", "words")
    assert "no threshold" in command(*words, "--agreement", "0.999", code=1).out
    assert "has a classifier" in command(*words).out
