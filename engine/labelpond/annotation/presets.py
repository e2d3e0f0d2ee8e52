"""The named annotators that users choose from. The first is the default."""

from labelpond.annotation.annotators.base import Annotator
from labelpond.annotation.annotators.frequency import Frequency
from labelpond.annotation.annotators.multi_patsi import MultiPatsi
from labelpond.annotation.annotators.patsi import Patsi
from labelpond.annotation.annotators.pda import Pda
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.distances import DISTANCES
from labelpond.parameters import Registry

# The runs that Stanek, Maier and Kwasnicka submitted to ImageCLEF 2010, in their order.
PAPER_RUNS = ("patsi-hsv", "patsi-rgb", "multi-patsi", "pda-cedd", "pda-jpeg")

PRESETS: Registry[Annotator] = Registry.of_presets(
    {
        "patsi-cedd": (
            "Takes tags from the training photos with the most similar colours and edges.",
            Patsi(),
        ),
        "patsi-hsv": (
            "The paper's first run: PATSI on Gaussian models of a 20 by 20 grid in HSV.",
            Patsi(
                descriptor=DESCRIPTORS["grid20-hsv-dev-hes"], distance=DISTANCES["jensen-shannon"]
            ),
        ),
        "patsi-rgb": (
            "The paper's second run: the same in RGB.",
            Patsi(
                descriptor=DESCRIPTORS["grid20-rgb-dev-hes"], distance=DISTANCES["jensen-shannon"]
            ),
        ),
        "multi-patsi": (
            "The paper's third run: 22 PATSI annotators, each trusted for what it does well.",
            MultiPatsi(),
        ),
        "pda-cedd": (
            "The paper's fourth run: a linear discriminant for each concept, on CEDD.",
            Pda(),
        ),
        "pda-jpeg": (
            "The paper's fifth run: the same on JPEG coefficient histograms.",
            Pda(descriptor=DESCRIPTORS["jpeg-coefficients"]),
        ),
        "frequency": (
            "Gives every photo the commonest tags, to show what chance looks like.",
            Frequency(),
        ),
    }
)
