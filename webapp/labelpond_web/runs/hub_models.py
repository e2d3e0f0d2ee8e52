"""The models of the Hugging Face hub that the administrator lets this site fetch."""

import os

from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.errors import InputError
from labelpond.parameters import Component

SETTING = "LABELPOND_MODELS"


def allowed_models() -> list[str]:
    listed = os.environ.get(SETTING, "").replace(",", " ").split()
    return [name.removeprefix("hf:") for name in listed]


def offer_allowed_models() -> None:
    """Put them in the menus of descriptors."""
    for name in allowed_models():
        DESCRIPTORS.register(f"hf:{name}", DESCRIPTORS[f"hf:{name}"])


def check_allowed(method: Component) -> None:
    if refused := method.hub_models().difference(allowed_models()):
        raise InputError(
            f"This site may not fetch {min(refused)}. Its administrator can add it to {SETTING}."
        )
