"""Background steps. Importing a module registers its steps."""

from labelpond_web.datasets.steps import case_previews, photos, reading, scans, tidy

__all__ = ["case_previews", "photos", "reading", "scans", "tidy"]
