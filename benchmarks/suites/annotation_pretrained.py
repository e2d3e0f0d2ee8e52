"""The eight-bit networks against transformers in float32, from files to vectors.

Float32 is too slow for all of Corel-5k, so both sides describe the same 250 of its training photos,
evenly spaced. They take turns on one thread, and CPU time is compared. transformers runs its own
processor, set to see the whole photo, in batches of eight. For mAP each photo is scored by ridge
regression on the other 249, over the concepts on at least three of them.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import normalize
from transformers import AutoImageProcessor, Dinov2Model, SiglipVisionModel

from benchmarks.harness import Check, real_data
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.picture import Picture
from labelpond.annotation.labels import Split
from labelpond.annotation.pretrained.checkpoints import DINOV2, SIDE, SIGLIP
from labelpond.annotation.reading import decode_photo, read_collection
from labelpond.parallel import chunked

SAMPLE = 250
BATCH = 8
LEAST_SUPPORT = 3
PENALTY = 0.3

Describe = Callable[[Sequence[Path]], np.ndarray]


def run() -> Iterator[Check]:
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    root = real_data("corel5k")
    corel = read_collection(root, train=root / "train.csv", test=root / "test.csv")
    training = corel.labels.rows(Split.TRAIN)
    rows = training[np.linspace(0, len(training) - 1, SAMPLE).astype(int)]
    files, tags = [root / corel.photos[row] for row in rows], corel.labels.tags[rows]
    for name, peer in (("dinov2", _dinov2), ("siglip", _siglip)):
        yield from _compare(name, peer(), files, tags[:, tags.sum(axis=0) >= LEAST_SUPPORT])


def _compare(name: str, peer: Describe, files: list[Path], tags: np.ndarray) -> Iterator[Check]:
    def ours(batch: Sequence[Path]) -> np.ndarray:
        return np.array([DESCRIPTORS[name].describe(Picture(decode_photo(file))) for file in batch])

    (vectors, expected), (our_ms, peer_ms) = _in_turns((ours, peer), files)
    yield Check(
        f"`{name}`, photos a second",
        f"{1000 / our_ms:.1f} ({our_ms:.0f} ms); transformers {1000 / peer_ms:.1f} "
        f"({peer_ms:.0f} ms): {peer_ms / our_ms:.1f} times",
        "4 times",
        peer_ms / our_ms >= 4,
    )
    cosines = (vectors * expected).sum(axis=1)
    measured = f"mean {cosines.mean():.4f}, least {cosines.min():.3f}"
    yield Check(f"`{name}`, cosine to transformers", measured, "0.99", cosines.mean() >= 0.99)
    found, wanted = _left_out_map(vectors, tags), _left_out_map(expected, tags)
    yield Check(
        f"`{name}`, mAP on {len(files)} photos and {tags.shape[1]} concepts",
        f"{found:.4f}; transformers {wanted:.4f}",
        "within 0.005",
        abs(found - wanted) <= 0.005,
    )


def _in_turns(sides: Sequence[Describe], files: list[Path]) -> tuple[list[np.ndarray], np.ndarray]:
    """Each side's vectors, and its milliseconds a photo once warm."""
    parts, seconds = [[] for _ in sides], np.zeros(len(sides))
    for describe in sides:
        describe(files[:1])
    for batch in chunked(files, BATCH):
        for side, describe in enumerate(sides):
            started = time.process_time()
            parts[side].append(describe(batch))
            seconds[side] += time.process_time() - started
    return [np.concatenate(each) for each in parts], 1000 * seconds / len(files)


def _left_out_map(vectors: np.ndarray, tags: np.ndarray) -> float:
    centred = (vectors - vectors.mean(axis=0)).astype(float)
    inverse = np.linalg.inv(centred @ centred.T + PENALTY * np.eye(len(vectors)))
    targets = tags - tags.mean(axis=0)
    scores = targets - inverse @ targets / inverse.diagonal()[:, None]
    return float(average_precision_score(tags, scores))


def _dinov2() -> Describe:
    def pool(output: object) -> np.ndarray:
        tokens = output.last_hidden_state.numpy()
        return np.hstack([normalize(tokens[:, 0]), normalize(tokens[:, 1:].mean(axis=1))])

    return _peer(Dinov2Model, DINOV2.repository, pool)


def _siglip() -> Describe:
    return _peer(SiglipVisionModel, SIGLIP.repository, lambda output: output.pooler_output.numpy())


def _peer(network: type, repository: str, pool: Callable[[object], np.ndarray]) -> Describe:
    model = network.from_pretrained(repository)
    whole = {"size": {"height": SIDE, "width": SIDE}, "do_center_crop": False}
    processor = AutoImageProcessor.from_pretrained(repository, **whole)

    @torch.inference_mode()
    def describe(batch: Sequence[Path]) -> np.ndarray:
        inputs = processor([Image.open(file).convert("RGB") for file in batch], return_tensors="pt")
        return normalize(pool(model(**inputs)))

    return describe
