"""Extending kernel PDA's fit from the core of a very large training set to all of it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import logit

from labelpond.annotation.annotators.base import Fit, Training
from labelpond.annotation.annotators.captions import embed_concepts
from labelpond.annotation.annotators.kernel import ridge
from labelpond.annotation.annotators.kernel.core import Core, is_mostly_answered
from labelpond.annotation.annotators.kernel.fusing import FusingAnnotator
from labelpond.annotation.annotators.kernel.names import NAMING_PHOTOS, learn_names, name_evidence
from labelpond.annotation.annotators.kernel.regression import Hyperparameters, residuals
from labelpond.annotation.blocks import blocks
from labelpond.arrays import Arrays, prefixed, within
from labelpond.progress import Progress, between

PHOTOS_PER_READ = 8 * ridge.ROWS_AT_ONCE


def extend(
    annotator: FusingAnnotator, fit: Fit, core: Core, training: Training, progress: Progress
) -> Fit:
    """Solve the regression again on every photo and concept, with the core's settings.

    The core's photos remain the voters. Other concepts are calibrated like its stand-ins.
    """
    arrays, concepts = dict(fit.arrays), len(training.concepts)
    for name in ("calibration", "cuts", "completeness"):
        typical = np.median(arrays[name][..., core.stand_ins], axis=-1, keepdims=True)
        arrays[name] = np.repeat(typical, concepts, axis=-1)
        arrays[name][..., core.columns] = fit.arrays[name]
    odds = logit((training.tag_counts + 0.5) / (training.answer_counts + 1)).astype(np.float32)
    arrays |= {"odds": odds, **_voters(fit.arrays, core, training)}
    arrays |= prefixed("names", _names(annotator, fit, core, training, between(progress, 0, 0.3)))

    choice = Hyperparameters(**fit.tuned)
    batches = _batches(annotator, arrays, choice, training, between(progress, 0.3, 1))
    anchors = arrays["vectors"][arrays["landmarks"]]
    weights = ridge.solve_streamed(batches, concepts, anchors, choice.sharpness, choice.penalty)
    has_all_photos = len(core.rows) == len(training.tags)
    is_final = has_all_photos | ~is_mostly_answered(training)[core.columns]
    weights[:, core.columns[is_final]] = fit.arrays["weights"][:, is_final]
    odds[core.columns[is_final]] = fit.arrays["odds"][is_final]

    if (suspects := fit.suspects) is not None:
        suspects = replace(
            suspects,
            rows=core.rows[suspects.rows].astype(np.int32),
            columns=core.columns[suspects.columns].astype(np.int32),
            neighbours=core.rows[suspects.neighbours].astype(np.int32),
        )
    details = {"core": {"photos": len(core.rows), "concepts": len(core.columns)}}
    arrays["weights"] = weights
    return Fit(training.concepts, arrays, fit.tuned, fit.validation, details, suspects)


def _voters(arrays: Arrays, core: Core, training: Training) -> Arrays:
    """Return the core's photos as voters.

    They vote for all their tags, but abstain only on the core's concepts.
    """
    order, concepts = core.rows[arrays["order"]].astype(np.int32), len(training.concepts)
    parts = (training.tags[order[places]] for places in blocks(len(order), concepts))
    tags = sparse.vstack([sparse.csr_array(part) for part in parts])
    voters = {
        "order": order,
        "starts": tags.indptr.astype(np.int64),
        "columns": tags.indices.astype(np.int32),
        "in_core": np.isin(np.arange(concepts), core.columns),
    }
    if "unknown.columns" in arrays:
        voters["unknown.columns"] = core.columns.astype(np.int32)[arrays["unknown.columns"]]
    return voters


def _names(
    annotator: FusingAnnotator, fit: Fit, core: Core, training: Training, progress: Progress
) -> Arrays:
    """Learn the other concepts' rules a block at a time, if names meant anything in the core."""
    if not (known := within("names", fit.arrays)) or not (reader := annotator.name_reader):
        return {}
    rows, concepts = core.rows[fit.arrays["order"][:NAMING_PHOTOS]], len(training.concepts)
    rule = {name: np.zeros((*part.shape[:-1], concepts)) for name, part in known.items()}
    if len(core.columns) < concepts:
        photos = training.vectors[reader][rows]
        texts = embed_concepts(training.concepts, reader, progress, training.cache)
        for block in blocks(concepts, len(rows)):
            progress(1)
            learnt = learn_names(photos, training.key_of(rows, block), texts[block])
            for name, part in learnt.items():
                rule[name][..., block] = part
    for name, part in known.items():
        rule[name][..., core.columns] = part
    return rule


def _batches(
    annotator: FusingAnnotator,
    arrays: Arrays,
    choice: Hyperparameters,
    training: Training,
    progress: Progress,
) -> Iterator[tuple[np.ndarray, Callable[[slice], np.ndarray]]]:
    """Yield what `ridge.solve_streamed` takes, in an order that ignores file names."""
    rule, reader = within("names", arrays), annotator.name_reader

    def targets(rows: np.ndarray, photos: np.ndarray | None, columns: slice) -> np.ndarray:
        names = np.zeros(1, np.float32)
        if photos is not None:
            names = name_evidence({name: part[..., columns] for name, part in rule.items()}, photos)
        baseline = choice.baseline(arrays["odds"][columns], names)
        return residuals(training.key_of(rows, columns), baseline)

    order = np.argsort(np.array(training.hashes, "S"), kind="stable")
    for start in range(0, len(order), PHOTOS_PER_READ):
        rows = order[start : start + PHOTOS_PER_READ]
        vectors = {descriptor: stored[rows] for descriptor, stored in training.vectors.items()}
        for own in np.split(np.arange(len(rows)), range(0, len(rows), ridge.ROWS_AT_ONCE)[1:]):
            photos = vectors[reader][own] if rule and reader and choice.name_share else None
            yield annotator.fusion(vectors).apply(arrays, own), partial(targets, rows[own], photos)
            progress((start + own[-1]) / len(order))
