"""`cargo xtask python` runs these, with ER naming the binary."""

import json
import os
import subprocess

import pytest

SMALL = {
    "search.generations": 3,
    "search.population": 8,
    "search.populations": 1,
    "test.trials": 5,
    "stage": [],
}


@pytest.fixture
def cli(tmp_path):
    def call(*words, changes=()):
        sets = [f"--set={change}" for change in changes]
        done = subprocess.run(
            [os.environ["ER"], *words, *sets, "--json"],
            cwd=tmp_path,
            capture_output=True,
            check=True,
        )
        return json.loads(done.stdout)

    return call


@pytest.fixture
def small_run(cli, tmp_path):
    def run(name, *changes):
        small = [f"{key}={value}" for key, value in SMALL.items()]
        return cli(
            "run", name, "--out", "run", changes=[*small, *changes]
        ), tmp_path / "run"

    return run
