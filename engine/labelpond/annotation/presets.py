"""The named annotators that users choose from. The first is the default."""

from labelpond.annotation.annotators.base import Annotator
from labelpond.annotation.annotators.patsi import Patsi
from labelpond.parameters import Registry

PRESETS: Registry[Annotator] = Registry.of_presets(
    {
        "patsi-cedd": (
            "Takes tags from the training photos with the most similar colours and edges.",
            Patsi(),
        ),
    }
)
