"""Background steps. Importing a module registers its steps."""

from labelpond_web.results.annotation import downloads
from labelpond_web.results.segmentation import networks
from labelpond_web.results.steps import annotation, describing, segmentation, visits

__all__ = ["annotation", "describing", "downloads", "networks", "segmentation", "visits"]
