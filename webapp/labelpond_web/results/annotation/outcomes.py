"""The hits, false alarms and misses of a run for one concept."""

from dataclasses import dataclass

import numpy as np

from labelpond_web.results.annotation.tagging import Tagging


@dataclass(frozen=True)
class ConceptOutcomes:
    """Each array has an entry for each of a run's rows."""

    scores: np.ndarray
    is_given: np.ndarray
    is_tested: np.ndarray  # a test photo with an answer for the concept
    is_true: np.ndarray  # a test photo that has the concept

    @classmethod
    def of(cls, tagging: Tagging, column: int) -> "ConceptOutcomes":
        prediction, rows = tagging.prediction, tagging.test_rows
        key = tagging.answer_key((prediction.concepts[column],), rows)[:, 0]
        is_tested, is_true = np.zeros((2, len(tagging.photo_ids)), bool)
        is_tested[rows], is_true[rows] = ~key.unknown, key.tags
        scores, is_given = prediction.scores[:, column], prediction.decided[:, column]
        return cls(np.ascontiguousarray(scores), np.ascontiguousarray(is_given), is_tested, is_true)

    def having(self, outcome: str) -> np.ndarray:
        is_mistake = self.is_tested & (self.is_given != self.is_true)
        return {
            "given": self.is_given,
            "hits": self.is_given & self.is_true,
            "false-alarms": is_mistake & self.is_given,
            "misses": is_mistake & self.is_true,
            "mistakes": is_mistake,
        }[outcome]
