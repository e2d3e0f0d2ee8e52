"""Opening a segmentation model of any kind."""

from collections.abc import Callable
from pathlib import Path

from labelpond.arrays import format_of, load_arrays
from labelpond.segmentation.methods.network import model as network
from labelpond.segmentation.methods.network.description import NetworkDescription
from labelpond.segmentation.methods.trained.model import TrainedModel
from labelpond.segmentation.training import trainable
from labelpond.segmentation.training.learner import FittedModel

FORMATS: dict[str, tuple[int, Callable[..., FittedModel]]] = {
    trainable.FORMAT: (trainable.VERSION, trainable.ArrayModel.restore),
    network.FORMAT: (network.VERSION, network.NetworkModel.restore),
}


def load_model(path: Path) -> FittedModel:
    """Open a saved model, or an ONNX network whose description lies beside it as NAME.json."""
    if path.suffix.lower() == ".onnx":
        return network.NetworkModel.read(path, NetworkDescription.read(path.with_suffix(".json")))
    if (name := format_of(path)) not in FORMATS:
        return TrainedModel.load(path)
    version, restore = FORMATS[name]
    return restore(*load_arrays(path, version))
