"""Scenarios: scoring genomes in them, and running them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from er import _arguments
from er._native import BadInput, Setting

if TYPE_CHECKING:
    from er._champion import Champion


class Scores(NamedTuple):
    """Each has a row for each genome, and a column for each seed."""

    fitness: NDArray[np.float32]
    success: NDArray[np.bool_]
    steps: NDArray[np.uint32]
    descriptors: NDArray[np.float32]
    """Its last axis is the scenario's `trial.behaviour`."""
    terms: dict[str, NDArray[np.float32]]


class Scenario:
    """A built-in scenario or a file, with any `changes` as for `er run --set`.

    It has none of its stages' changes. If it is `tested`, it has its test's. The
    `engine` is by default that of its search, or of its test.
    """

    def __init__(
        self,
        name_or_file: str | PathLike[str],
        changes: Mapping[str, Any] | None = None,
        *,
        engine: str | None = None,
        tested: bool = False,
    ) -> None:
        changes = dict(changes or {})
        if engine is not None:
            changes["test.engine" if tested else "search.engine"] = engine
        lines = [f"{key}={_arguments.toml(value)}" for key, value in changes.items()]
        self._is_tested = tested
        self._setting = Setting(fspath(name_or_file), False, lines, tested)

    def __getstate__(self) -> tuple[str, bool]:
        return self._setting.text(), self._is_tested

    def __setstate__(self, state: tuple[str, bool]) -> None:
        text, self._is_tested = state
        self._setting = Setting(text, True, [], self._is_tested)

    def __repr__(self) -> str:
        return f"<er.Scenario {self._setting.name!r}, with {self.genes} genes>"

    @property
    def genes(self) -> int:
        """How many numbers a genome has."""
        return self._setting.genes

    @property
    def bounds(self) -> NDArray[np.float32]:
        """The least of each gene, and then the greatest. A network's are infinite."""
        return np.array(self._setting.bounds, np.float32).reshape(-1, 2).T

    @property
    def inputs(self) -> list[str]:
        """The names of its first team's inputs, in order."""
        return self._setting.names[0]

    @property
    def outputs(self) -> list[str]:
        """The same for its outputs."""
        return self._setting.names[1]

    @property
    def test_seeds(self) -> list[int]:
        """Those of the trials that `er test` runs."""
        return self._setting.test_seeds

    def evaluate(
        self,
        genomes: "ArrayLike | Sequence[str] | Sequence[Champion]",
        seeds: Iterable[SupportsIndex],
    ) -> Scores:
        """Tries every genome in the trial of every seed, on all cores.

        The genomes are rows of `genes` numbers, texts of programs, or champions.
        """
        trials = _arguments.seeds(seeds)
        own: Any = genomes
        listed: Any = own if isinstance(own, list | tuple) else [None]
        if listed and all(hasattr(one, "_pilot") for one in listed):
            own = [champion._pilot for champion in listed]
        elif not all(isinstance(one, str) for one in listed):
            own = _arguments.floats("genomes", own, (-1, self.genes))
        if not len(own) or not trials:
            raise BadInput("expected at least one genome and one seed")
        columns = self._setting.evaluate(own, trials)
        fitness, success, steps, descriptors, terms = columns
        shape, names = (len(own), len(trials)), self._setting.names[2]
        by_term = np.moveaxis(terms.reshape(*shape, len(names)), 2, 0)
        return Scores(
            fitness.reshape(shape),
            success.reshape(shape),
            steps.reshape(shape),
            descriptors.reshape(*shape, descriptors.size // fitness.size),
            dict(zip(names, by_term, strict=True)),
        )

    def run(self, folder: str | PathLike[str]) -> dict[str, Any]:
        """Does as `er run` does in a new `folder`, and returns the summary."""
        return dict(json.loads(self._setting.run(folder, False)))


def resume(folder: str | PathLike[str]) -> dict[str, Any]:
    """Does as `er resume` does, and returns the summary."""
    setting = Scenario(Path(folder, "scenario.toml"))._setting
    return dict(json.loads(setting.run(folder, True)))
