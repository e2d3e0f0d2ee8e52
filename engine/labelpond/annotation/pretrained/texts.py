"""SigLIP's text towers, whose vectors meet those of the same checkpoint's photos."""

import string
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from labelpond.annotation.pretrained.architectures import VOCABULARIES
from labelpond.annotation.pretrained.checkpoints import SIGLIP, TOKENS, VOCABULARY, Checkpoint
from labelpond.annotation.pretrained.runtime import TEXT_TOWER, prepare, run, unit
from labelpond.progress import Progress, unreported

# As published for the built-in SigLIP: the log odds that a text captions a photo are scale times
# cosine, plus bias.
LOGIT_SCALE = 117.3308
LOGIT_BIAS = -12.9324
WITHOUT_PUNCTUATION = str.maketrans("", "", string.punctuation)


def embed_texts(
    texts: Sequence[str], progress: Progress = unreported, checkpoint: Checkpoint = SIGLIP
) -> np.ndarray:
    """Return float32 unit vectors, one row per text. No prompt is added, and 63 tokens are read."""
    folder, vectors = prepare(checkpoint), []
    vocabulary = next(folder / name for name in VOCABULARIES if (folder / name).exists())
    for text in texts:
        vectors.append(_embed(checkpoint, vocabulary, text))
        progress(len(vectors) / len(texts))
    return np.array(vectors, np.float32)


def tokenise(text: str, vocabulary: Path) -> list[int]:
    """Lower the case and pad, as in training. The first SigLIP also saw no punctuation."""
    pieces, text = _pieces(vocabulary), text.lower()
    if vocabulary.name == VOCABULARY:
        text, padding = text.translate(WITHOUT_PUNCTUATION), pieces.eos_id()
    else:
        padding = pieces.pad_id()
    tokens = pieces.encode(" ".join(text.split()))[: TOKENS - 1]
    return [*tokens, pieces.eos_id(), *[padding] * TOKENS][:TOKENS]


@lru_cache(maxsize=4096)
def _embed(checkpoint: Checkpoint, vocabulary: Path, text: str) -> np.ndarray:
    return unit(run(checkpoint, TEXT_TOWER, np.array([tokenise(text, vocabulary)], np.int64)))


@cache
def _pieces(vocabulary: Path) -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_file=str(vocabulary))
