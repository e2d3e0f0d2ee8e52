"""Whether one run is really better than another, and reading predictions made elsewhere."""

from labelpond.comparison.cases import compare_cases
from labelpond.comparison.difference import Difference
from labelpond.comparison.photos import compare_photos
from labelpond.comparison.verdict import verdict

__all__ = ["Difference", "compare_cases", "compare_photos", "verdict"]
