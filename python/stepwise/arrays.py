"""Rows and frames as the C library takes them."""

import ctypes
from ctypes import c_char_p, c_double, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import UsageError
from .library import encode


class Array(ctypes.Structure):
    _fields_ = (
        ("stream", c_char_p),
        ("count", c_size_t),
        ("rate", c_double),
        ("offset", c_double),
        ("rows", c_void_p),
        ("columns", c_size_t),
        ("frames", c_void_p),
        ("height", c_size_t),
        ("width", c_size_t),
    )


def packed(array: ArrayLike, name: str | None) -> NDArray[Any]:
    given = np.asarray(array)
    if given.ndim == 2 and given.dtype.kind in "biuf":
        return np.ascontiguousarray(given, np.float32)
    if given.ndim == 4 and given.shape[-1] == 3 and given.dtype == np.uint8:
        return np.ascontiguousarray(given)
    raise UsageError(
        f"{name or 'the array'} is {given.dtype} of shape {given.shape}; give features as time x"
        " columns, or RGB frames as uint8 of time x height x width x 3"
    )


def described(held: NDArray[Any], name: str | None, rate: float | None, offset: float) -> Array:
    if rate is not None and not rate > 0:
        raise UsageError(f"the rate is {rate}; give the rows or frames a second")
    array = Array(None if name is None else encode(name), len(held), rate or 0, offset)
    if held.ndim == 2:
        array.rows, array.columns = held.ctypes.data, held.shape[1]
    else:
        array.frames, array.height, array.width = held.ctypes.data, *held.shape[1:3]
    return array
