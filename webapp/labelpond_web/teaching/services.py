"""What a person who teaches can do."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from labelpond.annotation.labels import Answer
from labelpond.errors import InputError
from labelpond_web.datasets import changes, concepts, labelling
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.truth import Source
from labelpond_web.runs.models import Run
from labelpond_web.runs.services import launch
from labelpond_web.teaching.lessons import Topic
from labelpond_web.teaching.models import TeachingScreen
from labelpond_web.teaching.steps import current_index, method_of


def topic_of(dataset: Dataset, concept_id: int) -> Topic | None:
    """A merged concept gives the one that it joined, and a dropped one gives None."""
    known = dataset.photo_labels
    column = known.column_of(concept_id)
    return None if column is None else Topic(dataset, known, column)


@transaction.atomic
def begin(
    dataset: Dataset,
    user: User,
    name: str,
    examples: Collection[int] = (),
    descriptor_set: str = "",
) -> int:
    """Give the id of the concept, which is added if it is new, and start describing the photos."""
    concept_id = concepts.add(dataset, user, name)
    if examples:
        labelling.answer(dataset, user, concept_id, dict.fromkeys(examples, Answer.YES))
        dataset.teaching_screens.filter(concept_id=concept_id, user=user, answered=None).delete()
    current_index(dataset, descriptor_set)
    return concept_id


@transaction.atomic
def answer(screen: TeachingScreen, user: User, ticked: Collection[int]) -> None:
    """Record yes for the ticked photos and no for the rest.

    A screen that was left open does not overrule what has been answered since it was drawn.
    """
    changes.lock(screen.dataset)
    screen.refresh_from_db(fields=["answered"])
    if (topic := topic_of(screen.dataset, screen.concept_id)) is None:
        raise InputError("This concept has been dropped.")
    given = {pk: Answer.YES if pk in ticked else Answer.NO for pk in screen.photo_ids}
    answers = {
        pk: given[pk]
        for pk, now in topic.answers_of(screen.photo_ids).items()
        if now < Answer.NO or (screen.answered and now != given[pk])
    }
    sources = {pk: Source.SAMPLED if pk in screen.sampled else Source.TAUGHT for pk in answers}
    if answers:
        labelling.answer(screen.dataset, user, screen.concept_id, answers, sources)
    screen.answered = screen.answered or timezone.now()
    screen.save(update_fields=["answered"])


def tag_collection(dataset: Dataset, user: User) -> Run:
    """Launch an ordinary run of the `taught` preset, on the descriptors that teaching uses."""
    method = method_of(current_index(dataset).descriptor_set)
    settings = {name: getattr(method, name) for name in ("descriptors", "weights", "names")}
    earlier = Run.with_binned.filter(dataset=dataset, preset="taught").count()
    name = f"taught ({earlier + 1})" if earlier else "taught"
    return launch(dataset, user, "taught", settings, name=name)
