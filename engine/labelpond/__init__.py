"""Labelpond tags photos and segments brain MRI.

The public names are imported when they are first used, so that `import labelpond` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from labelpond.compiled_code import choose_cache_folder

if TYPE_CHECKING:
    from labelpond.annotation.annotators.base import Annotator as Annotator
    from labelpond.annotation.annotators.base import Fit as Fit
    from labelpond.annotation.descriptors.base import Descriptor as Descriptor
    from labelpond.annotation.prediction import Prediction as Prediction
    from labelpond.errors import InputError as InputError
    from labelpond.errors import InputWarning as InputWarning
    from labelpond.public.annotating import annotate as annotate
    from labelpond.public.client import Client as Client
    from labelpond.public.editor import Editor as Editor
    from labelpond.public.loading import load_model as load_model
    from labelpond.public.plugins import register as register
    from labelpond.public.segmenting import segment as segment
    from labelpond.public.tagger import Tagger as Tagger
    from labelpond.public.teacher import Teacher as Teacher
    from labelpond.segmentation.methods.base import Method as Method
    from labelpond.segmentation.methods.base import Segmentation as Segmentation
    from labelpond.segmentation.training.trainable import TrainableMethod as TrainableMethod

_MODULES = {
    "Annotator": "annotation.annotators.base",
    "Descriptor": "annotation.descriptors.base",
    "Tagger": "public.tagger",
    "Teacher": "public.teacher",
    "Client": "public.client",
    "Editor": "public.editor",
    "TrainableMethod": "segmentation.training.trainable",
    "Segmentation": "segmentation.methods.base",
    "Fit": "annotation.annotators.base",
    "Prediction": "annotation.prediction",
    "Method": "segmentation.methods.base",
    "InputWarning": "errors",
    "annotate": "public.annotating",
    "load_model": "public.loading",
    "register": "public.plugins",
    "segment": "public.segmenting",
    "InputError": "errors",
}

__all__ = list(_MODULES)

choose_cache_folder()


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'labelpond' has no attribute {name!r}")
    return getattr(import_module(f"labelpond.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
