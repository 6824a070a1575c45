import _thread
import multiprocessing
import pickle
import re
import runpy
import threading
import time
from pathlib import Path

import er
import numpy as np
import pytest
from conftest import SMALL

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    "name", ["t-maze", "walker", "wall-following", "object-lifting"]
)
def test_scores_are_the_command_lines(small_run, name):
    summary, folder = small_run(name, "extra_test=[]")
    champion = pickle.loads(pickle.dumps(er.Champion(folder)))
    scenario = champion.scenario
    forms = [[champion]]
    if name == "wall-following":
        forms.append([(folder / "champion.txt").read_text()])
    elif scenario.genes:
        forms.append([champion.weights])
    for genomes in forms:
        fitness = scenario.evaluate(genomes, scenario.test_seeds).fitness[0]
        assert sum(fitness.tolist()) / 5 == summary["test"]["fitness"]


def test_a_run_has_the_command_lines_bytes(small_run, tmp_path):
    summary, folder = small_run("t-maze", "search.engine=rigid")
    assert (
        er.Scenario("t-maze", SMALL, engine="rigid").run(tmp_path / "own")["test"]
        == summary["test"]
    )
    for name in ("champion.json", "progress.csv", "report.html"):
        assert (tmp_path / "own" / name).read_bytes() == (folder / name).read_bytes()


def score(name):
    scenario = er.Scenario(name)
    return scenario.evaluate(np.ones((9, scenario.genes)), range(9)).fitness.sum()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_has_threads_of_its_own():
    expected = score("reference")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(score, ["reference"]).get(20) == expected


def test_ctrl_c_stops_work_that_leaves_other_threads_free(tmp_path):
    scenario = er.Scenario("reference", {"search.generations": 10**6})
    for work in (
        lambda: scenario.evaluate(np.ones((1000, scenario.genes)), range(10**5)),
        lambda: scenario.run(tmp_path / "run"),
        lambda: er.resume(tmp_path / "run"),
    ):
        threading.Timer(0.3, _thread.interrupt_main).start()
        start = time.monotonic()
        with pytest.raises(KeyboardInterrupt):
            work()
        assert time.monotonic() - start < 5


def test_bad_input_says_what_was_expected():
    scenario = er.Scenario("reference")
    for work, words in [
        (lambda: scenario.evaluate(np.zeros(18), [1]), "(any, 18), not (18,)"),
        (lambda: scenario.evaluate(np.full((1, 18), np.nan), [1]), "finite"),
        (lambda: scenario.evaluate(np.zeros((1, 18)), [-1]), "whole numbers"),
        (lambda: er.Scenario("reference", {"trial.stpes": 3}), "steps"),
        (lambda: er.Scenario("referense"), "reference"),
        (lambda: er.Env("predator-prey"), "one robot"),
    ]:
        with pytest.raises(er.BadInput, match=re.escape(words)):
            work()


def test_the_examples_improve_on_their_starts():
    found = runpy.run_path(str(HERE / "../examples/with_pycma.py"))
    assert found["after"].mean() > found["before"].mean() + 0.1
    assert (
        len(runpy.run_path(str(HERE / "../examples/with_pyribs.py"))["archive"]) > 100
    )


@pytest.mark.parametrize("page", ["../README.md", "../../../docs/python.md"])
def test_the_manuals_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (HERE / page).read_text(), re.DOTALL)
    (tmp_path / "page.py").write_text("".join(blocks))
    names = runpy.run_path("page.py")
    assert np.isfinite(names["scores"].fitness).all()
