"""Several parts' arrays under one flat set of names."""

import numpy as np

from labelpond.arrays import Arrays


def prefixed(part: str, arrays: Arrays) -> dict[str, np.ndarray]:
    return {f"{part}.{name}": array for name, array in arrays.items()}


def within(part: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """The arrays that `prefixed` was given for this part."""
    prefix = f"{part}."
    return {name[len(prefix) :]: arrays[name] for name in arrays if name.startswith(prefix)}
