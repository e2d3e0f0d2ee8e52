"""Background steps. Importing a module registers its steps."""

from labelpond_web.results.annotation import steps as annotation
from labelpond_web.results.segmentation import networks
from labelpond_web.results.segmentation import steps as segmentation

__all__ = ["annotation", "networks", "segmentation"]
