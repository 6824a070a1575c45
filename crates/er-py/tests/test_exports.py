"""Exported C and ONNX, over a trial that the simulator has recorded."""

import csv
import ctypes
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest

NETWORKS = [
    "kind='feed-forward', hidden=[5, 3]",
    "kind='recurrent'",
    "kind='recurrent', feedback='outputs'",
    "kind='recurrent', feedback='hidden', hidden=[4]",
    "kind='gru', hidden=[4, 3]",
    "kind='lstm', hidden=[4]",
    "kind='gated', gates=['ir.2', 'light.0']",
    "kind='emergent-modular', modules=3",
]
OTHERS = [
    "kind='coordinated', module=[{name='a'}, {name='b', reads=['ir'], hidden=[2]}]",
    "kind='ctrnn', substeps=2, ranges.delay=[0, 3]",
    "kind='circuit'",
    "kind='rules'",
    "kind='tree'",
    "kind='tree', moves={left=[0, 1], right=[1, 0], on=[1, 1]}",
]


def record(small_run, cli, controller):
    changes = [
        f"robot.controller={{{controller}}}",
        "search.kind=ga",
        "search.genome.range=3",
        "trial.stop=false",
    ]
    folder = small_run("t-maze", *changes)[1]
    cli("replay", "run", "--out", "run/trial.csv")
    with open(folder / "trial.csv") as file:
        names, *rows = csv.reader(file)
    table = np.array(rows, np.float32)
    return folder, *(
        table[:, [name.startswith(side) for name in names]].copy()
        for side in ("sensor.", "motor.")
    )


@pytest.mark.parametrize("controller", NETWORKS + OTHERS)
def test_c_gives_the_simulators_bits(small_run, cli, controller):
    folder, inputs, expected = record(small_run, cli, controller)
    cli("export", "run", "--format", "c", "--out", "run/it.c")
    flags = "-std=c99 -pedantic -Wall -Wextra -Werror -O2 -march=native -fPIC -shared"
    subprocess.run(
        ["cc", *flags.split(), "it.c", "-o", "it.so"], cwd=folder, check=True
    )
    library, state = ctypes.CDLL(str(folder / "it.so")), (ctypes.c_float * 1000)()
    outputs = np.empty_like(expected)
    library.er_reset(state)
    for given, found in zip(inputs, outputs):
        library.er_step(state, given.ctypes, found.ctypes)
    assert library.er_self_test() == 1
    assert (outputs == expected).all()


@pytest.mark.parametrize("controller", NETWORKS)
def test_onnx_agrees(small_run, cli, controller):
    folder, inputs, expected = record(small_run, cli, controller)
    cli("export", "run", "--format", "onnx", "--out", "run/it.onnx")
    onnx.checker.check_model(folder / "it.onnx", full_check=True)
    model = onnxruntime.InferenceSession(folder / "it.onnx")
    memory = [np.zeros((1, it.shape[1]), np.float32) for it in model.get_inputs()[1:]]
    for given, right in zip(inputs, expected):
        outputs, *memory = model.run(
            None, dict(zip(("inputs", "memory"), [given[None], *memory]))
        )
        assert np.abs(outputs[0] - right).max() <= 1e-5


def test_two_teams_link_into_one_program(small_run, cli, tmp_path):
    small_run("predator-prey")
    for team in ("predator", "prey"):
        cli("export", "run", f"--team={team}", f"--prefix={team}", f"--out={team}.c")
    (tmp_path / "main.c").write_text(
        '#define ER_DECLARATIONS_ONLY\n#include "predator.c"\n#include "prey.c"\n'
        "int main(void) { return !(predator_self_test() && prey_self_test()); }\n"
    )
    build = "cc -std=c99 -Wall -Wextra -Werror main.c predator.c prey.c -o both"
    subprocess.run(build.split(), cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "both"], check=False).returncode == 0
