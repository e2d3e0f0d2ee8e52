"""`labelpond.register`."""

from typing import Any

from labelpond.annotation import presets as annotation
from labelpond.annotation.annotators.base import Annotator
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Descriptor
from labelpond.errors import InputError
from labelpond.parameters import Component
from labelpond.registry import Registry
from labelpond.segmentation import presets as segmentation
from labelpond.segmentation.methods.base import Method

REGISTRIES: dict[type[Component], Registry[Any]] = {
    Descriptor: DESCRIPTORS,
    Annotator: annotation.PRESETS,
    Method: segmentation.PRESETS,
}


def register(name: str, component: Component | type[Component], summary: str = "") -> None:
    """Give your own descriptor, annotator or segmentation method a name, in this process.

    A package does the same for every process, the site's included, with an entry point.

    Parameters
    ----------
    name : str
        What presets and settings call it.
    component : Descriptor, Annotator or Method
        An instance, or a class whose settings all have defaults.
    summary : str, optional
        A sentence for menus. The default is the first line of its docstring.

    Examples
    --------
    >>> import numpy as np
    >>> import labelpond
    >>> class MeanColour(labelpond.Descriptor):
    ...     kind = "mean-colour"
    ...     def describe(self, picture):
    ...         return picture.rgb.mean(axis=(0, 1), dtype=np.float32)
    >>> labelpond.register("mean-colour", MeanColour)
    >>> settings = {"descriptor": "mean-colour"}
    >>> result = labelpond.annotate("photos", "train.csv", preset="patsi-cedd", settings=settings)
    >>> result.model.annotator.descriptor
    MeanColour()
    """
    instance = component() if isinstance(component, type) else component
    for family, registry in REGISTRIES.items():
        if isinstance(instance, family):
            return registry.register(name, instance, summary)
    raise InputError(f"{type(instance).__name__} is not a Descriptor, an Annotator or a Method.")
