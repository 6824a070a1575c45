"""Robots to evolve or train: fast, and exact to the bit."""

from importlib.metadata import version

from er._champion import Champion
from er._environments import Env, VectorEnv
from er._native import BadInput, Failure
from er._scenario import Scenario, Scores, resume

__version__ = version(__name__)
__all__ = [
    "BadInput",
    "Champion",
    "Env",
    "Failure",
    "Scenario",
    "Scores",
    "VectorEnv",
    "resume",
]
