"""Distances say how unlike two vectors are."""

from labelpond.annotation.distances.angles import Correlation, Cosine
from labelpond.annotation.distances.base import Distance
from labelpond.annotation.distances.histograms import ChiSquared, Tanimoto
from labelpond.annotation.distances.jensen_shannon import JensenShannon
from labelpond.annotation.distances.minkowski import Minkowski
from labelpond.registry import Registry

DISTANCES: Registry[Distance] = Registry(
    "distance",
    {
        "l2": Minkowski(order=2),
        "l1": Minkowski(order=1),
        "manhattan": Minkowski(order=1),
        "minkowski": Minkowski(order=3),
        "cosine": Cosine(),
        "correlation": Correlation(),
        "jensen-shannon": JensenShannon(),
        "tanimoto": Tanimoto(),
        "chi-squared": ChiSquared(),
    },
)
