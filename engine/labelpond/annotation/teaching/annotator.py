"""The annotator that tags a collection as teaching would."""

from collections.abc import Sequence

import numpy as np

from labelpond.annotation.annotators.base import Fit, Training, collection_sample
from labelpond.annotation.annotators.captions import embed_concepts
from labelpond.annotation.annotators.galleries import illustrate
from labelpond.annotation.annotators.kernel.fusing import FusingAnnotator
from labelpond.annotation.annotators.ordered_photos import OrderedPhotos
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.descriptors.base import Vectors
from labelpond.annotation.distances import DISTANCES
from labelpond.annotation.labels import Answer
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.teaching.classifier import Classifier, Pool, scores_of
from labelpond.annotation.teaching.space import NameMatcher, Space
from labelpond.arrays import prefixed, within
from labelpond.progress import Progress, between, unreported

MOST_ANSWERS = 4000  # of one concept; kernel PDA makes better use of more


class Taught(FusingAnnotator):
    """Each concept has a Bayesian linear classifier, whose prior comes from its name.

    Answers that were chosen for being doubtful say nothing of how common a concept is, nor of
    accuracy. So the collection places the cuts, and there is no validation.
    """

    kind = "taught"
    reads_collection = True
    tags_training = True

    @classmethod
    def like(cls, other: FusingAnnotator) -> "Taught":
        """Take another annotator's descriptors."""
        return cls(descriptors=other.descriptors, weights=other.weights, names=other.names)

    def fit(self, training: Training, progress: Progress) -> Fit:
        ordered, sample = OrderedPhotos.of(training), training.collection
        if not sample:
            rows = collection_sample(training.hashes)
            sample = {each: training.vectors[each][rows] for each in self.needs()}
        space, naming = Space.learn(self, sample), between(progress, 0, 0.3)
        matcher = self.matcher(training.concepts, sample, training.cache, naming)
        features, matches = self.encode(space, matcher, training.vectors)
        sample_features, sample_matches = self.encode(space, matcher, sample)
        rules = []
        for column in range(len(training.concepts)):
            rows = ordered.order[_is_answered(training, column)[ordered.order]][:MOST_ANSWERS]
            photos = Pool(features[rows], matches[rows, column])
            collection = Pool(sample_features, sample_matches[:, column])
            rules.append(Classifier.fit(photos, training.tags[rows, column], collection).rule)
            progress(0.3 + 0.7 * len(rules) / len(training.concepts))
        arrays = prefixed("space", space.arrays) | prefixed("names", vars(matcher))
        arrays |= {"vectors": features[ordered.order].astype(np.float16), "order": ordered.order}
        return Fit(training.concepts, arrays | {"rules": np.array(rules)})

    def predict(self, fit: Fit, vectors: Vectors) -> Prediction:
        space = Space(self, within("space", fit.arrays))
        features, matches = self.encode(space, NameMatcher(**within("names", fit.arrays)), vectors)
        columns = zip(matches.T, fit.arrays["rules"], strict=True)
        scores = np.column_stack([scores_of(Pool(features, own), rule) for own, rule in columns])
        queries = features.astype(np.float16)
        gallery = illustrate(self.gallery_title, queries, fit.arrays, DISTANCES["cosine"])
        return Prediction(fit.concepts, scores, scores >= 0.5, (gallery,))

    def matcher(
        self,
        names: Sequence[str],
        sample: Vectors,
        cache: VectorCache | None,
        progress: Progress = unreported,
    ) -> NameMatcher:
        """Learn how the names match a sample of the collection. An empty name matches nothing."""
        if not (reader := self.name_reader) or not any(names):
            return NameMatcher(np.zeros((0, len(names))), np.zeros(len(names)))
        return NameMatcher.learn(embed_concepts(names, reader, progress, cache), sample[reader])

    def encode(
        self, space: Space, matcher: NameMatcher, vectors: Vectors
    ) -> tuple[np.ndarray, np.ndarray]:
        """Give the photos' features, and their matches with the names, photos by concepts."""
        features = space.project(vectors)
        if matcher.directions.size and (reader := self.name_reader):
            return features, matcher.matches(vectors[reader])
        return features, np.zeros((len(features), len(matcher.offsets)), np.float32)


def _is_answered(training: Training, column: int) -> np.ndarray:
    """Tell for each photo whether it has an answer for this concept.

    Absent keywords stand in for NO only where the concept has none.
    """
    if training.answers is not None and Answer.NO in (answers := training.answers[:, column]):
        return answers >= Answer.NO
    return ~training.key.unknown[:, column]
