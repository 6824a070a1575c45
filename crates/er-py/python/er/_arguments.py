"""Python's values, as the Rust side takes them."""

import json
import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from er._native import BadInput


def toml(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        pairs = (f"{key} = {toml(own)}" for key, own in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml, value)) + "]"
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str | int | float):
        raise BadInput(f"expected text, a number, a list or a dict, not {value!r}")
    return json.dumps(value, ensure_ascii=False)


def seeds(values: Iterable[SupportsIndex]) -> list[int]:
    expected = "seeds: expected a list of whole numbers from 0 to 2**64 - 1"
    try:
        numbers = [operator.index(value) for value in values]
    except TypeError:
        raise BadInput(expected) from None
    if not all(0 <= number < 2**64 for number in numbers):
        raise BadInput(expected)
    return numbers


def floats(name: str, values: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float32]:
    """In a `shape`, -1 stands for any size."""
    try:
        array = np.asarray(values, np.float32, order="C")
    except (TypeError, ValueError) as error:
        raise BadInput(f"{name}: expected an array of numbers; {error}") from None
    if array.shape != shape and not (shape[0] == -1 and array.shape[1:] == shape[1:]):
        expected = str(shape).replace("-1", "any")
        raise BadInput(f"{name}: expected the shape {expected}, not {array.shape}")
    return array
