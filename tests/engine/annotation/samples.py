import hashlib
from dataclasses import replace

import numpy as np

from labelpond.annotation.annotators.base import Training
from labelpond.annotation.labels import Labels, Split, stated_answers


def training_of(vectors, tags, concepts=None, contents=None):
    """Photos with equal `contents` are copies of one file."""
    tags = np.array(tags, bool)
    contents = range(len(tags)) if contents is None else contents
    return Training(
        vectors,
        tags,
        concepts or tuple(f"c{column}" for column in range(tags.shape[1])),
        tuple(hashlib.sha256(str(content).encode()).hexdigest() for content in contents),
        seed=0,
    )


def labels_of(answers, concepts=None):
    """Every cell of `answers`, photos by concepts, is stated."""
    answers = np.array(answers, np.int8)
    names = concepts or [f"c{column}" for column in range(answers.shape[1])]
    blank = Labels.from_tags(names, answers < 0, np.full(len(answers), Split.TRAIN))
    rows, columns = np.indices(answers.shape).reshape(2, -1)
    return replace(blank, stated=stated_answers(rows, columns, answers.ravel(), answers.shape))


def answered(training, answers):
    labels = labels_of(answers, training.concepts)
    return Training.of(training.vectors, labels, training.hashes, training.seed)


WIDTH = 48


def meaning(text):
    """A stand-in for SigLIP's text tower: any text has a direction of its own."""
    seed = int.from_bytes(hashlib.sha256(text.encode()).digest()[:4])
    vector = np.random.default_rng(seed).normal(size=WIDTH)
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def word_photos(count, shares, noise=0.3, seed=0):
    """Concepts, tags, and unit vectors that point towards the meanings of their photos' tags."""
    random = np.random.default_rng(seed)
    concepts = tuple(f"thing {column}" for column in range(len(shares)))
    tags = random.random((count, len(shares))) < shares
    vectors = tags @ np.array([meaning(f"a photo of {name}.") for name in concepts])
    vectors += noise * random.normal(size=vectors.shape)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return concepts, tags, vectors.astype(np.float32)


def training_for(annotator, count=120, shares=(0.5, 0.3, 0.1)):
    """The same photos as each of the annotator's descriptors, in a shape that it might have."""
    concepts, tags, vectors = word_photos(count, shares)
    tags[: len(shares)] |= np.eye(len(shares), dtype=bool)[:count]

    def shaped(descriptor):
        width = descriptor.cell_width
        return np.tile(vectors, 10)[:, : 12 * width] if width else vectors

    return training_of({each: shaped(each) for each in annotator.needs()}, tags, concepts)


def rows_of(training, rows):
    vectors = {descriptor: array[rows] for descriptor, array in training.vectors.items()}
    hashes = tuple(np.array(training.hashes)[rows].tolist())
    return replace(training, vectors=vectors, tags=training.tags[rows], hashes=hashes)
