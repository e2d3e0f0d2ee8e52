"""Labelpond tags photos and segments brain MRI.

The public names are imported when they are first used, so that `import labelpond` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from labelpond.errors import InputError as InputError

_MODULES = {
    "InputError": "errors",
}

__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'labelpond' has no attribute {name!r}")
    return getattr(import_module(f"labelpond.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
