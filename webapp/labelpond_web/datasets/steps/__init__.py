"""Background steps. Importing a module registers its steps."""

from labelpond_web.datasets.steps import looks, photos, reading, scans, tidy

__all__ = ["looks", "photos", "reading", "scans", "tidy"]
