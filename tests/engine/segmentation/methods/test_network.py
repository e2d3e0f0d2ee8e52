"""A small network that MONAI exports, against MONAI's own preprocessing and inference."""

import json

import nibabel
import numpy as np
import pytest

import labelpond
from labelpond import InputError
from labelpond.progress import unreported
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.volume import Volume
from tests.tiny_network import DESCRIPTION, write_threshold_network

WINDOW = (32, 32, 16)


@pytest.fixture
def flair(phantoms):
    return phantoms / "phantom_01" / "phantom_01_flair.nii.gz"


@pytest.mark.filterwarnings("ignore")
def test_it_agrees_with_monai(phantoms, tmp_path):
    torch, monai = map(pytest.importorskip, ("torch", "monai"))
    torch.manual_seed(0)
    unet = monai.networks.nets.UNet(3, 2, 3, channels=(4, 8), strides=(2,)).eval()
    example = torch.zeros(1, 2, *WINDOW)
    monai.networks.convert_to_onnx(unet, [example], filename=str(tmp_path / "unet.onnx"))
    scans = {}
    for contrast in ("t2", "flair"):  # the channels' order is not the usual one
        whole = nibabel.load(phantoms / "phantom_01" / f"phantom_01_{contrast}.nii.gz")
        scans[contrast] = whole.slicer[20:32, 10:60, 5:50]  # one side is below the window's
    description = {
        "contrasts": list(scans),
        "orientation": "SPL",
        "spacing_mm": [float(side) for side in scans["t2"].header.get_zooms()[::-1]],
        "normalisation": "zscore-nonzero",
        "labels": {"1": "inner", "5": "outer"},
    }
    (tmp_path / "unet.json").write_text(json.dumps(description))
    volumes = {c: Volume(scan.get_fdata(dtype="float32"), scan.affine) for c, scan in scans.items()}
    found = labelpond.load_model(tmp_path / "unet.onnx").segment(
        PreparedCase(volumes), 0, unreported
    )

    channels = np.array([scan.get_fdata(dtype="float32") for scan in scans.values()])
    turn = monai.transforms.Orientation("SPL")
    turned = turn(monai.data.MetaTensor(channels, torch.tensor(scans["t2"].affine)))
    inputs = monai.transforms.NormalizeIntensity(nonzero=True, channel_wise=True)(turned)
    with torch.no_grad():
        logits = monai.inferers.sliding_window_inference(
            inputs[None], WINDOW, 1, unet, overlap=0.5, mode="gaussian"
        )
    chances = turn.inverse(logits[0]).softmax(0).numpy()
    expected = np.array([0, 1, 5])[chances.argmax(axis=0)]
    assert len(np.unique(expected)) == 3
    assert np.mean(found.labels == expected) > 0.9995
    np.testing.assert_allclose(found.probability, 1 - chances[0], atol=1e-3)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"spacing_mm": [3, 1.5, 2.5], "orientation": "ILA", "crop": True},
        {"activation": "sigmoid", "outputs": [0, 1]},
    ],
)
def test_the_mask_returns_to_the_scans_grid(changes, flair, tmp_path):
    network = write_threshold_network(tmp_path, DESCRIPTION | changes)
    labelpond.load_model(network).save(tmp_path / "packed.safetensors")
    result = labelpond.segment(flair.parent, model=tmp_path / "packed.safetensors")
    assert result.masks["phantom_01"].shape == nibabel.load(flair).shape
    assert result.metrics["dice"] > 0.7


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"contrasts": ["flair", "t2"]}, "takes 1 scans, not 2"),
        ({"contrasts": ["pd"]}, "lacks pd"),
        ({"window": None}, "needs `window`"),
        ({"orientation": "RAL"}, "orientation: Give one letter"),
        ({"labels": "brats"}, "gives 2 channels, for 4"),
        ({"spacing": 1}, "spacing: Extra"),
    ],
)
def test_a_description_that_does_not_fit_is_named(changes, message, flair, tmp_path):
    with pytest.raises(InputError, match=message):
        labelpond.segment(flair, model=write_threshold_network(tmp_path, DESCRIPTION | changes))


def test_a_file_that_is_no_network_is_named(tmp_path):
    write_threshold_network(tmp_path, DESCRIPTION).write_text("version https://git-lfs")
    with pytest.raises(InputError, match="not a whole ONNX network"):
        labelpond.load_model(tmp_path / "network.onnx")
