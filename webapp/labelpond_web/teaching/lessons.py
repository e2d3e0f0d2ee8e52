"""One concept's lesson, put together from the index, the draft and the screens so far."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from labelpond.annotation.labels import Answer, Split
from labelpond.annotation.teaching.lesson import SCREEN, Lesson
from labelpond_web.datasets import changes
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.truth import PhotoLabels
from labelpond_web.teaching.index_file import IndexedPhotos, pool_of
from labelpond_web.teaching.models import TeachingScreen

SAMPLED_PER_SCREEN = 4
RESERVED_FOR = timedelta(minutes=15)  # after which a screen's photos may go to a teammate
# A fit's time grows with its answers. Those from screens come first, the latest before the rest.
MOST_FITTED = 1500


@dataclass(frozen=True)
class Topic:
    """A topic is one of a dataset's concepts, with the labels as they are now."""

    dataset: Dataset
    known: PhotoLabels
    column: int

    @property
    def concept_id(self) -> int:
        return self.known.concept_ids[self.column]

    @property
    def name(self) -> str:
        return self.known.labels.concepts[self.column]

    @cached_property
    def answers(self) -> np.ndarray:
        """There is an `Answer` for each row of the labels."""
        return self.known.labels.answers([self.column])[:, 0]

    @property
    def screens(self) -> QuerySet[TeachingScreen]:
        return self.dataset.teaching_screens.filter(concept_id=self.concept_id)

    def count(self, answer: Answer) -> int:
        return int(np.count_nonzero(self.answers == answer))

    def answers_of(self, photo_ids: list[int]) -> dict[int, Answer]:
        """Return these photos' answers, passing over those that have left the dataset."""
        rows = zip(photo_ids, self.known.rows_of(photo_ids).tolist(), strict=True)
        return {pk: Answer(self.answers[row]) for pk, row in rows if row >= 0}


@dataclass(frozen=True)
class TopicLesson:
    """This joins the engine's lesson, which counts rows, to the photos' ids."""

    topic: Topic
    photo_ids: np.ndarray
    lesson: Lesson

    @classmethod
    def load(cls, topic: Topic, index_key: str, name_vector: bytes) -> "TopicLesson":
        indexed, pool = IndexedPhotos.load(index_key), pool_of(index_key, name_vector)
        ids, rows = indexed.photo_ids, topic.known.rows_of(indexed.photo_ids)
        # Until the index is renewed, it may hold photos that have left or joined the test set.
        is_gone = (rows < 0) | (topic.known.labels.split[rows] == Split.TEST)
        answers = np.where(is_gone, Answer.NO, topic.answers[rows])
        screens = list(topic.screens.exclude(answered=None).values_list("chosen", "sampled"))
        turns = {pk: turn for turn, (chosen, _) in enumerate(screens, start=1) for pk in chosen}
        is_answered = (answers >= Answer.NO) & ~is_gone
        is_sampled = is_answered & np.isin(ids, [pk for _, sampled in screens for pk in sampled])
        others = np.flatnonzero(is_answered & ~is_sampled)
        order = np.argsort([turns.get(pk, 0) for pk in ids[others].tolist()], kind="stable")
        unfitted, fitted = np.split(others[order], [max(len(others) - MOST_FITTED, 0)])
        taught, sampled, known = (
            dict(zip(part.tolist(), (answers[part] == Answer.YES).tolist(), strict=True))
            for part in (fitted, np.flatnonzero(is_sampled), np.append(unfitted, is_gone.nonzero()))
        )
        return cls(topic, ids, Lesson(pool, pool[indexed.sample], taught, sampled, known))

    def screen_for(self, user: User) -> TeachingScreen | None:
        """Give the user's unanswered screen, or a new one. None means that no photo is left."""
        probits = self.lesson.probits  # fitted before the lock
        unanswered = self.topic.screens.filter(answered=None)
        with transaction.atomic():
            changes.lock(self.topic.dataset)
            if own := unanswered.filter(user=user).first():
                return own
            recent = unanswered.filter(created__gt=timezone.now() - RESERVED_FOR)
            busy = np.isin(self.photo_ids, [pk for screen in recent for pk in screen.photo_ids])
            picked = self.lesson.next(
                SCREEN, SAMPLED_PER_SCREEN, np.random.default_rng(), np.flatnonzero(busy)
            )
            if not len(picked.chosen) + len(picked.sampled):
                return None
            chosen = picked.chosen[np.argsort(-probits[picked.chosen])]
            return self.topic.dataset.teaching_screens.create(
                concept_id=self.topic.concept_id,
                user=user,
                chosen=self.photo_ids[chosen].tolist(),
                guessed=self.photo_ids[chosen[probits[chosen] > 0]].tolist(),
                sampled=self.photo_ids[picked.sampled].tolist(),
            )
