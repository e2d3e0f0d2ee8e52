"""SigLIP's text tower, whose vectors meet those of the `siglip` descriptor."""

import string
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from labelpond.annotation.pretrained.checkpoints import SIGLIP, TOKENS, VOCABULARY
from labelpond.annotation.pretrained.runtime import prepare, run, unit
from labelpond.progress import Progress, unreported

# As published: the log odds that a text captions a photo are scale times cosine, plus bias.
LOGIT_SCALE = 117.3308
LOGIT_BIAS = -12.9324
WITHOUT_PUNCTUATION = str.maketrans("", "", string.punctuation)


def embed_texts(texts: Sequence[str], progress: Progress = unreported) -> np.ndarray:
    """Unit vectors, float32, one row a text. No prompt is added, and 63 tokens are read."""
    folder, vectors = prepare(SIGLIP), []
    for text in texts:
        vectors.append(_embed(folder, text))
        progress(len(vectors) / len(texts))
    return np.array(vectors, np.float32)


def tokenise(text: str, vocabulary: Path) -> list[int]:
    """Lower case with no punctuation, as in training. The end token also pads."""
    pieces = _pieces(vocabulary)
    tokens = pieces.encode(" ".join(text.lower().translate(WITHOUT_PUNCTUATION).split()))
    return (tokens[: TOKENS - 1] + [pieces.eos_id()] * TOKENS)[:TOKENS]


@lru_cache(maxsize=4096)
def _embed(folder: Path, text: str) -> np.ndarray:
    tokens = np.array([tokenise(text, folder / VOCABULARY)], np.int64)
    return unit(run(SIGLIP, "siglip-texts", tokens))


@cache
def _pieces(vocabulary: Path) -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_file=str(vocabulary))
