"""Robots to evolve or train: fast, and exact to the bit."""

from er._champion import Champion
from er._environments import Env, VectorEnv
from er._native import BadInput, Failure
from er._scenario import Scenario, Scores, resume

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
