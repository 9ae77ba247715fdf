"""Large arrays of which most searches touch only the beginning."""

from mmap import MAP_ANONYMOUS, MAP_PRIVATE, mmap
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


def lazy_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """The system provides each page when it is first used. NumPy might clear them all at once."""
    pages = mmap(-1, count * np.dtype(dtype).itemsize, flags=MAP_PRIVATE | MAP_ANONYMOUS)
    return np.frombuffer(pages, dtype)
