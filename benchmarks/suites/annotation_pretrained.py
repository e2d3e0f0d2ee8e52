"""The networks against transformers at its best, from files to vectors.

On the CPU both sides describe the same 48 photos of the Flickr set. They take turns on one thread,
and CPU time is compared. transformers runs its own processor, set to see the whole photo, in
batches of eight, in float32 and in bfloat16; the ratio is to the faster. Cosines are to its float32
vectors. Where PyTorch finds a GPU, both sides also describe all 1,200 photos there in half
precision, with transformers fed by a DataLoader with a worker for each core.
"""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from PIL import Image
from sklearn.preprocessing import normalize
from transformers import AutoImageProcessor, AutoModel

from benchmarks.harness import Check, real_data
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.picture import Picture
from labelpond.annotation.pipeline import PhotoFile, describe
from labelpond.annotation.pretrained.runtime import architecture_of
from labelpond.annotation.reading import decode_photo
from labelpond.devices import DEVICE_SETTING, torch_device
from labelpond.files import sha256_of
from labelpond.parallel import chunked

NETWORKS = (
    "dinov2",
    "siglip",
    "hf:facebook/dinov2-base",
    "hf:facebook/dinov2-with-registers-small",
    "hf:google/siglip2-base-patch16-224",
)
SAMPLE, BATCH, GPU_BATCH = 48, 8, 64

Describe = Callable[[Sequence[Path]], np.ndarray]


class Peer:
    def __init__(self, name: str, dtype: torch.dtype, device: str = "cpu") -> None:
        checkpoint = DESCRIPTORS[name].checkpoint
        side = architecture_of(checkpoint).side
        model = AutoModel.from_pretrained(checkpoint.repository)
        self.model = getattr(model, "vision_model", model).to(device, dtype)
        whole = {"size": {"height": side, "width": side}, "do_center_crop": False}
        self.processor = AutoImageProcessor.from_pretrained(checkpoint.repository, **whole)

    def pixels(self, files: Sequence[Path]) -> torch.Tensor:
        photos = [Image.open(file).convert("RGB") for file in files]
        return self.processor(photos, return_tensors="pt")["pixel_values"]

    @torch.inference_mode()
    def vectors(self, pixels: torch.Tensor) -> np.ndarray:
        weight = next(self.model.parameters())
        output = self.model(pixels.to(weight.device, weight.dtype))
        if "siglip" in self.model.config.model_type:
            return normalize(output.pooler_output.float().cpu())
        tokens = output.last_hidden_state
        patches = tokens[:, 1 + getattr(self.model.config, "num_register_tokens", 0) :].mean(dim=1)
        halves = [normalize(each.float().cpu()) for each in (tokens[:, 0], patches)]
        return normalize(np.hstack(halves))

    def __call__(self, files: Sequence[Path]) -> np.ndarray:
        return self.vectors(self.pixels(files))


def run() -> Iterator[Check]:
    files = sorted((real_data("flickr") / "images").iterdir())
    yield Check("Processor", _processor())
    if gpu := torch_device():
        yield from (_on_gpu(name, files, gpu) for name in NETWORKS)
    else:
        yield Check("On a GPU", "not measured, since this machine has none")
    os.environ |= {"OMP_NUM_THREADS": "1", DEVICE_SETTING: "cpu"}
    torch.set_num_threads(1)
    for name in NETWORKS:
        yield from _on_cpu(name, files[:SAMPLE])


def _processor() -> str:
    facts = Path("/proc/cpuinfo").read_text()
    name = re.findall(r"model name\s*: (.*)", facts)[0]
    extensions = [each for each in ("avx512_vnni", "avx512_bf16", "amx_bf16") if each in facts]
    return f"{name}, with {', '.join(extensions) or 'neither VNNI nor bfloat16'}"


def _on_cpu(name: str, files: list[Path]) -> Iterator[Check]:
    def ours(batch: Sequence[Path]) -> np.ndarray:
        return np.array([DESCRIPTORS[name].describe(Picture(decode_photo(file))) for file in batch])

    sides = (ours, Peer(name, torch.float32), Peer(name, torch.bfloat16))
    (vectors, expected, _), (our_ms, *peers_ms) = _in_turns(sides, files)
    ratio = min(peers_ms) / our_ms
    measured = f"{our_ms:.0f}; float32 {peers_ms[0]:.0f}, bfloat16 {peers_ms[1]:.0f}"
    yield Check(f"`{name}`, ms per photo", f"{measured}: {ratio:.1f} times", "2 times", ratio >= 2)
    cosines = (vectors * expected).sum(axis=1)
    measured = f"mean {cosines.mean():.4f}, least {cosines.min():.3f}"
    yield Check(f"`{name}`, cosine to transformers", measured, "0.99", cosines.mean() >= 0.99)


def _in_turns(sides: Sequence[Describe], files: list[Path]) -> tuple[list[np.ndarray], np.ndarray]:
    """Return each side's vectors, and its milliseconds per photo once warm."""
    parts, seconds = [[] for _ in sides], np.zeros(len(sides))
    for side in sides:
        side(files[:BATCH])
    for batch in chunked(files, BATCH):
        for index, side in enumerate(sides):
            started = time.process_time()
            parts[index].append(side(batch))
            seconds[index] += time.process_time() - started
    return [np.concatenate(each) for each in parts], 1000 * seconds / len(files)


def _on_gpu(name: str, files: list[Path], device: str) -> Check:
    peer = Peer(name, torch.float32 if device == "cpu" else torch.float16, device)
    photos = [PhotoFile(file.name, file, sha256_of(file)) for file in files]

    def ours() -> None:
        with TemporaryDirectory() as folder:
            describe(photos, [DESCRIPTORS[name]], VectorCache(Path(folder)))

    def theirs() -> None:
        workers = {"num_workers": os.cpu_count(), "multiprocessing_context": "fork"}
        for pixels in torch.utils.data.DataLoader(
            files, GPU_BATCH, collate_fn=peer.pixels, **workers
        ):
            peer.vectors(pixels)

    our_rate, their_rate = (
        len(files) / min(_seconds(side), _seconds(side)) for side in (ours, theirs)
    )
    measured = f"{our_rate:.0f}; transformers {their_rate:.0f}: {our_rate / their_rate:.1f} times"
    title = f"`{name}` on {device}, photos per second"
    return Check(title, measured, "2 times", our_rate >= 2 * their_rate)


def _seconds(work: Callable[[], None]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
