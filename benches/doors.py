"""The speed of each door into Python, beside the command line and CartPole."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import er
import gymnasium
import numpy as np

SECONDS = 0.5


def rate(work: Callable[[], int]) -> float:
    """Steps a CPU-second, where `work` returns how many it took."""
    steps, start = 0, time.process_time()
    while time.process_time() < start + SECONDS:
        steps += work()
    return steps / (time.process_time() - start)


def command(*arguments: str) -> Any:
    line = [sys.argv[1], *arguments, "--json"]
    return json.loads(subprocess.run(line, capture_output=True, check=True).stdout)


def evaluating(name: str, engine: str) -> float:
    scenario = er.Scenario(name, engine=engine)
    low, high = np.nan_to_num(scenario.bounds, posinf=5, neginf=-5)
    count = 512 if engine == "fast" else 32
    genomes = np.random.default_rng(1).uniform(low, high, (count, scenario.genes))
    return rate(lambda: int(scenario.evaluate(genomes, range(4)).steps.sum()))


def share(name: str, engine: str) -> str:
    try:
        own = evaluating(name, engine)
    except er.BadInput:
        return ""  # its genomes are not numbers, or it has no such engine
    timing = command("bench", name, f"--engine={engine}", f"--seconds={SECONDS}")
    return f"{own / timing['steps_per_cpu_second']:.0%}"


def stepping(env: gymnasium.Env[Any, Any], action: Any) -> float:
    def episode() -> int:
        env.reset()
        steps = 1
        while not any(env.step(action)[2:4]):
            steps += 1
        return steps

    return rate(episode)


def stepping_together(count: int) -> float:
    envs, actions = er.VectorEnv("reference", count), np.random.rand(count, 2)
    envs.reset(seed=1)
    return rate(lambda: len(envs.step(actions)[1]))


def main() -> None:
    print("| Door | Million steps a CPU-second |\n|---|---|")
    doors = {
        "CartPole-v1": stepping(gymnasium.make("CartPole-v1").unwrapped, 0),
        "`Env`": stepping(er.Env("reference"), np.array([1, 0.9], np.float32)),
        "`VectorEnv` of 1,024": stepping_together(1024),
    }
    for door, steps in doors.items():
        print(f"| {door} | {steps / 1e6:.2f} |")

    print("\n| Scenario | `evaluate` beside `er bench`, on `fast` | On `rigid` |")
    print("|---|---|---|")
    for name in (scenario["name"] for scenario in command("list")["scenarios"]):
        if command("check", name)["robots"] > 1:
            continue  # `evaluate` counts a world's steps, and `er bench` its robots'
        shares = [share(name, engine) for engine in ("fast", "rigid")]
        if any(shares):
            print(f"| `{name}` | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
