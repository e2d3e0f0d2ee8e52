"""The named annotators that users choose from. The first is the default."""

from labelpond.annotation.annotators.base import Annotator
from labelpond.annotation.annotators.frequency import Frequency
from labelpond.annotation.annotators.kernel.annotator import KernelPda
from labelpond.annotation.annotators.multi_patsi import MultiPatsi
from labelpond.annotation.annotators.patsi import Patsi
from labelpond.annotation.annotators.pda import Pda
from labelpond.annotation.annotators.zero_shot import ZeroShot
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.own import OWN
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.teaching.annotator import Taught
from labelpond.registry import Registry

# The runs that Stanek, Maier and Kwasnicka submitted to ImageCLEF 2010, in their order.
PAPER_RUNS = ("patsi-hsv", "patsi-rgb", "multi-patsi", "pda-cedd", "pda-jpeg")

CLASSIC_WEIGHTS = {
    "cedd": 1,
    "fcth": 1,
    "jpeg-coefficients": 2,
    "color-layout": 0.5,
    "tamura": 0.5,
    "correlogram": 2.5,
    "gabor": 1,
    "grid5-hsv-dev-hes": 1,
    "grid20-hsv-dev-hes": 3,
    "grid20-rgb-dev-hes": 3,
    "cooccurrence20": 3,
}

PRESETS: Registry[Annotator] = Registry.of_presets(
    {
        "best": (
            "The most accurate: two pretrained networks, helped by the concepts' names.",
            KernelPda(),
        ),
        "fast": (
            "Nearly as accurate in a third of the time, with one small pretrained network.",
            KernelPda(descriptors=(DESCRIPTORS["dinov2"],), names=False),
        ),
        "classic": (
            "The most that the paper's colour and texture descriptors can do. Needs no download.",
            KernelPda(
                descriptors=tuple(DESCRIPTORS[name] for name in CLASSIC_WEIGHTS),
                weights=tuple(CLASSIC_WEIGHTS.values()),
                names=False,
            ),
        ),
        "zero-shot": ("Tags photos from the concepts' names alone, with no labels.", ZeroShot()),
        "taught": (
            "For a few screens of answers from teaching, or any concept with few labels.",
            Taught(),
        ),
        "own-vectors": (
            "The method of the best preset, on vectors that you supply.",
            KernelPda(descriptors=(OWN,), names=False),
        ),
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
    },
    plugins="labelpond.annotators",
)
