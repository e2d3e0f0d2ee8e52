"""`labelpond.load_model`."""

from typing import Any

from labelpond.arrays import format_of
from labelpond.public.paths import PathLike, existing


def load_model(path: PathLike) -> Any:
    """Open a model that a run saved, for `annotate` or `segment` to apply.

    Parameters
    ----------
    path : path
        A `model.safetensors` from either engine, from this release or an earlier one. Or an
        ONNX segmentation network, `NAME.onnx`, with its description beside it as `NAME.json`.

    Raises
    ------
    InputError
        If the file is no model, is damaged, or needs a plug-in that is not installed.

    Examples
    --------
    >>> import labelpond
    >>> out = labelpond.annotate("photos", "train.csv", preset="patsi-cedd").save("out")
    >>> model = labelpond.load_model("out/model.safetensors")
    >>> "sky" in model.concepts
    True
    >>> len(labelpond.annotate("photos", model=model).tags)
    60
    """
    from labelpond.annotation import model as annotation

    file = existing(path)
    if file.suffix.lower() != ".onnx" and format_of(file) == annotation.FORMAT:
        return annotation.Model.load(file)
    from labelpond.segmentation import models

    return models.load_model(file)
