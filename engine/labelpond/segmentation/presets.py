"""The named segmentation methods. The first is the default."""

from labelpond.registry import Registry
from labelpond.segmentation.methods.base import Method
from labelpond.segmentation.methods.glioma.method import Glioma
from labelpond.segmentation.methods.network.method import OnnxNetwork
from labelpond.segmentation.methods.paper import Paper
from labelpond.segmentation.methods.tissue import Tissue
from labelpond.segmentation.methods.trained.method import Trained
from labelpond.segmentation.methods.tumour.method import Tumour

PRESETS: Registry[Method] = Registry.of_presets(
    {
        "tumour": (
            "Finds whole tumours on FLAIR, helped by T2, T1 and T1ce if present, without training.",
            Tumour(),
        ),
        "glioma": (
            "Divides the tumour into oedema, core and enhancing tumour, without training. It needs "
            "a T1ce beside the FLAIR or T2.",
            Glioma(),
        ),
        "trained": (
            "Learns the labels of your own masks, in minutes on a CPU. It is scored by "
            "cross-validation over patients, and its model applies to other datasets.",
            Trained(),
        ),
        "tissue": ("Divides a T1 scan into CSF, grey matter and white matter.", Tissue()),
        "paper": (
            "The published recipe, one threshold for the whole image: for reproduction and "
            "cropped regions, since on a whole scan it only separates head from air.",
            Paper(),
        ),
    },
    plugins="labelpond.segmentation_methods",
)
PRESETS.register_kind(OnnxNetwork)  # it is no preset, since it comes with a user's file
