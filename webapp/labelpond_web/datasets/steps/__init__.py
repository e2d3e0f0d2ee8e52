"""Background steps. Importing a module registers its steps."""

from labelpond_web.datasets.steps import photos, scans, tidy, unpack

__all__ = ["photos", "scans", "tidy", "unpack"]
