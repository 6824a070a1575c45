"""One-robot scenarios, as Gymnasium wants them."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from er import _arguments
from er._champion import Champion
from er._native import BadInput, Worlds
from er._scenario import Scenario

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Info = dict[str, Any]
Source = Scenario | Champion | str | PathLike[str]

_METADATA: Info = {"render_modes": ["rgb_array"]}


class _Copies:
    """Worlds, with their spaces. They are pickled as their seeds and their actions."""

    def __init__(self, source: Source, count: int, reward: str | None) -> None:
        pilot, given = None, source
        if isinstance(source, Champion):
            pilot, source = source._pilot, source.scenario
        scenario = source if isinstance(source, Scenario) else Scenario(source)
        if count < 1:
            raise BadInput(f"num_envs: expected 1 or more, not {count}")
        self.arguments = (given if pilot else scenario, count, reward)
        self.worlds = Worlds(scenario._setting, count, reward, pilot)
        self.is_discrete = scenario._setting.is_discrete
        self.width = len(scenario.outputs)
        most = float(np.finfo(np.float32).max) / 2
        self.observations = spaces.Box(-most, most, (len(scenario.inputs),))
        self.actions: spaces.Space[Any] = (
            spaces.Discrete(self.width)
            if self.is_discrete
            else spaces.Box(0, 1, (self.width,))
        )
        self.fps = 1 / scenario._setting.step_seconds

    def __reduce__(self) -> tuple[Any, ...]:
        return _Copies, self.arguments, self.worlds.journeys()

    def __setstate__(self, journeys: list[tuple[int, list[float]]]) -> None:
        self.worlds.start(journeys)

    def start(self, seeds: Sequence[int]) -> Floats:
        return self.worlds.start([(seed, []) for seed in _arguments.seeds(seeds)])

    def outputs(self, actions: Any, shape: tuple[int, ...]) -> Floats:
        if not self.is_discrete:
            return _arguments.floats("action", actions, (*shape, self.width))
        chosen = np.equal.outer(np.asarray(actions), np.arange(self.width))
        if chosen.shape[:-1] != shape or not chosen.any(axis=-1).all():
            whole = f"whole numbers from 0 to {self.width - 1}"
            raise BadInput(f"action: expected {whole}, in the shape {shape}")
        return _arguments.floats("action", chosen, (*shape, self.width))

    def render(self, index: int) -> NDArray[np.uint8]:
        pixels, rows = self.worlds.render(index)
        return pixels.reshape(rows, -1, 3)


def _render_mode(mode: str | None) -> str | None:
    if mode not in (None, "rgb_array"):
        raise BadInput(f"render_mode: expected None or 'rgb_array', not {mode!r}")
    return mode


class Env(gymnasium.Env[Floats, Any]):
    """A scenario with one robot. A seed names the same trial as in `evaluate`.

    A step pays the `reward` formula, or else the scenario's `learner.reward`, or else
    the rise in its fitness. A champion stands for its scenario, with its own body.
    """

    metadata = _METADATA

    def __init__(
        self,
        scenario: Source,
        *,
        reward: str | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._copies, self._is_under_way = _Copies(scenario, 1, reward), False
        self.observation_space = self._copies.observations
        self.action_space = self._copies.actions
        self.render_mode = _render_mode(render_mode)
        self.metadata = {**self.metadata, "render_fps": self._copies.fps}

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        trial = int(self.np_random.integers(2**63)) if seed is None else seed
        self._is_under_way = True
        return self._copies.start([trial]), {}

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, Info]:
        if not self._is_under_way:
            raise gymnasium.error.ResetNeeded("no trial is under way; call reset")
        worlds = self._copies.worlds
        info: Info = {}
        seen, rewards, ends, time_outs = worlds.step(self._copies.outputs(action, ()))
        terminated, truncated = ends.item(), time_outs.item()
        if terminated or truncated:
            self._is_under_way = False
            fitness, success = worlds.results()
            info = {"fitness": fitness.item(), "is_success": success.item()}
        return seen, rewards.item(), terminated, truncated, info

    def render(self) -> Any:
        return self._copies.render(0) if self.render_mode else None


class VectorEnv(gymnasium.vector.VectorEnv[Floats, Any, Any]):
    """Many of those at once. One that has ended is reset in place of its next step."""

    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        scenario: Source,
        num_envs: int,
        *,
        reward: str | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._copies, self.num_envs = _Copies(scenario, num_envs, reward), num_envs
        self.single_observation_space = self._copies.observations
        self.single_action_space = self._copies.actions
        self.observation_space = batch_space(self._copies.observations, num_envs)
        self.action_space = batch_space(self._copies.actions, num_envs)
        self.render_mode = _render_mode(render_mode)
        self.metadata = {**self.metadata, "render_fps": self._copies.fps}

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Info | None = None
    ) -> tuple[Floats, Info]:
        """One seed stands for itself and those that follow it."""
        if options:
            raise BadInput(f"options: expected none, not {list(options)}")
        if seed is None:
            seed = self.np_random.integers(2**63, size=self.num_envs).tolist()
        elif isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(int(seed), int(seed) + self.num_envs)
        elif seed := _arguments.seeds(seed):
            super().reset(seed=seed[0])
        return self._copies.start(seed).reshape(self.num_envs, -1), {}

    def step(
        self, actions: Any
    ) -> tuple[Floats, NDArray[np.float64], Flags, Flags, Info]:
        worlds = self._copies.worlds
        info: Info = {}
        outputs = self._copies.outputs(actions, (self.num_envs,))
        seen, rewards, terminated, truncated = worlds.step(outputs)
        ended = terminated | truncated
        if ended.any():
            for name, values in zip(("fitness", "is_success"), worlds.results()):
                info |= {name: values, f"_{name}": ended}
        return seen.reshape(self.num_envs, -1), rewards, terminated, truncated, info

    def render(self) -> Any:
        if self.render_mode:
            return tuple(map(self._copies.render, range(self.num_envs)))
        return None


gymnasium.register("er/Scenario-v0", "er:Env", vector_entry_point="er:VectorEnv")
