import functools
import pickle

import er
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env


@pytest.mark.parametrize(
    ("name", "engine"),
    [
        ("garbage-collector", "fast"),
        ("t-maze", "rigid"),
        ("taxi", None),
        ("double-pole", None),
    ],
)
def test_gymnasium_accepts_it(name, engine):
    scenario = er.Scenario(name, engine=engine)
    env = gymnasium.make(
        "er/Scenario-v0", scenario=scenario, render_mode="rgb_array"
    ).unwrapped
    check_env(env)
    assert len(np.unique(env.render().reshape(-1, 3), axis=0)) > 3


def test_every_scenario_steps_or_says_why_not(cli):
    stepped = 0
    for scenario in cli("list")["scenarios"]:
        try:
            env = er.Env(scenario["name"])
        except er.BadInput as error:
            assert "needs one robot" in str(error)
            continue
        env.reset(seed=1)
        stepped += env.step(env.action_space.sample())[0] in env.observation_space
    assert stepped > 25


@pytest.mark.parametrize("name", ["t-maze", "centre-seeking", "taxi"])
def test_a_champion_earns_its_fitness(small_run, name):
    champion = er.Champion(small_run(name)[1])
    env = pickle.loads(pickle.dumps(er.Env(champion)))
    seeds = champion.scenario.test_seeds
    scores = champion.scenario.evaluate([champion], seeds)
    for seed, fitness, steps in zip(seeds, scores.fitness[0], scores.steps[0]):
        (seen, info), rewards = env.reset(seed=seed), []
        champion.reset(seed)
        while not info:
            seen, reward, terminated, truncated, info = env.step(champion(seen))
            rewards.append(reward)
        assert (info["fitness"], len(rewards)) == (fitness, steps)
        assert sum(rewards) == pytest.approx(fitness, abs=1e-9)
        if name == "t-maze":
            assert (terminated, truncated) == (steps < 200, steps == 200)


def test_many_are_each_as_one_and_a_pickle_goes_on_alike():
    scenario = er.Scenario("t-maze", {"trial.steps": [5, 40]})
    many, one = er.VectorEnv(scenario, 20), er.Env(scenario)
    actions = np.random.default_rng(1).random((60, 20, 2))
    assert (many.reset(seed=5)[0][17] == one.reset(seed=22)[0]).all()
    for action in actions[:4]:
        assert (many.step(action)[0][17] == one.step(action[17])[0]).all()
    assert sum(many.step(action)[3].sum() for action in actions[4:30]) > 5
    twin = pickle.loads(pickle.dumps(many))
    for action in actions[30:]:
        assert all(map(np.array_equal, many.step(action)[:4], twin.step(action)[:4]))


def test_it_runs_in_spawned_workers():
    make = functools.partial(er.Env, er.Scenario("t-maze"))
    workers = gymnasium.vector.AsyncVectorEnv([make] * 2, context="spawn")
    assert (
        workers.reset(seed=3)[0] == er.VectorEnv("t-maze", 2).reset(seed=3)[0]
    ).all()
    workers.close()


def test_a_bad_action_says_what_was_expected():
    for name, action, words in [
        ("t-maze", [0.5], r"\(2,\)"),
        ("t-maze", [0.5, np.inf], "finite"),
        ("t-maze", "ab", "array of numbers"),
        ("taxi", 6, "from 0 to 5"),
    ]:
        env = er.Env(name)
        env.reset()
        with pytest.raises(er.BadInput, match=words):
            env.step(action)
