"""Descriptors turn a photo into a vector."""

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.cedd import Cedd
from labelpond.annotation.descriptors.color_layout import ColorLayout
from labelpond.annotation.descriptors.cooccurrence import Cooccurrence
from labelpond.annotation.descriptors.correlogram import Correlogram
from labelpond.annotation.descriptors.fcth import Fcth
from labelpond.annotation.descriptors.fuzzy_color import FuzzyColor
from labelpond.annotation.descriptors.gabor import Gabor
from labelpond.annotation.descriptors.grid import Grid
from labelpond.annotation.descriptors.jpeg_coefficients import JpegCoefficients
from labelpond.annotation.descriptors.own import OWN
from labelpond.annotation.descriptors.pretrained import Dinov2, HubModel, Siglip
from labelpond.annotation.descriptors.tamura import Tamura
from labelpond.registry import Registry

_GRIDS = {
    f"grid{cells}-{space}-{statistics}".removesuffix("-mean"): Grid(
        cells=cells, space=space, statistics=statistics
    )
    for cells in (5, 20)
    for space in ("rgb", "hsv")
    for statistics in ("mean", "dev", "dev-hes")
}

DESCRIPTORS: Registry[Descriptor] = Registry(
    "descriptor",
    {
        "cedd": Cedd(),
        "fcth": Fcth(),
        "fuzzy-color": FuzzyColor(),
        "jpeg-coefficients": JpegCoefficients(),
        "color-layout": ColorLayout(),
        "tamura": Tamura(),
        "correlogram": Correlogram(),
        "gabor": Gabor(),
        "dinov2": Dinov2(),
        "siglip": Siglip(),
        **_GRIDS,
        "cooccurrence5": Cooccurrence(cells=5),
        "cooccurrence20": Cooccurrence(cells=20),
        "own": OWN,
    },
    plugins="labelpond.descriptors",
)
DESCRIPTORS.register_prefix(HubModel, HubModel.named)
