"""A run's champion, to be called."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from er import _arguments
from er._native import Pilot
from er._scenario import Scenario


class Champion:
    """The controller that the run in a `folder` left, for its only `team` or this one.

    A copy or a pickle of it starts as if it had been reset.
    """

    def __init__(self, folder: str | PathLike[str], team: str | None = None) -> None:
        self.scenario = Scenario(Path(folder, "scenario.toml"), tested=True)
        """The scenario as it was tested."""
        self.__setstate__((self.scenario, Pilot.read(folder), team))

    def __getstate__(self) -> tuple[Any, ...]:
        return self._state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._state = state
        self.scenario, text, team = state
        self._pilot = Pilot(self.scenario._setting, text, team)
        self.inputs, self.outputs = self._pilot.names

    @property
    def weights(self) -> NDArray[np.float32]:
        """All the numbers of its genome, as `Scenario.evaluate` takes them."""
        return self._pilot.weights

    def reset(self, seed: int = 0) -> None:
        """Forgets earlier steps. Any noise is then that of the trial of this `seed`."""
        self._pilot.reset(*_arguments.seeds([seed]))

    def __call__(self, inputs: ArrayLike) -> NDArray[np.float32] | int:
        """Takes a step. Returns its outputs from 0 to 1, or the index of an action."""
        numbers = _arguments.floats("inputs", inputs, (len(self.inputs),))
        outputs = self._pilot.step(numbers.tolist())
        return int(outputs.argmax()) if self.scenario._setting.is_discrete else outputs
