"""The page on which a concept is taught."""

from base64 import b64encode
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.db.models import Avg
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labelpond.annotation.annotators.captions import caption_of
from labelpond.annotation.labels import Answer
from labelpond.errors import InputError
from labelpond_web.datasets.models import Dataset, Photo
from labelpond_web.datasets.photos import photos_in_order
from labelpond_web.explore.queries import ask_text
from labelpond_web.explore.views.access import photo_dataset
from labelpond_web.jobs.models import Job
from labelpond_web.jobs.status import status_of
from labelpond_web.jobs.store import path_of
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.teaching import services
from labelpond_web.teaching.index_file import IndexedPhotos
from labelpond_web.teaching.lessons import Topic, TopicLesson
from labelpond_web.teaching.models import TeachingScreen
from labelpond_web.teaching.steps import current_index, teachable_ids
from labelpond_web.teaching.views.overview import ticked_ids

FEWEST_SAMPLED = 8  # with fewer, the estimates would be the prior's alone


@dataclass(frozen=True)
class Question:
    photo: Photo
    is_ticked: bool
    is_sampled: bool

    @property
    def thumbnail_url(self) -> str:
        """The picture comes within the page, since a request for each would double the wait."""
        try:
            content = path_of(self.photo.thumbnail).read_bytes()
        except FileNotFoundError:
            return ""
        return f"data:image/jpeg;base64,{b64encode(content).decode()}"


def teach_concept(request: Request, dataset_id: int, concept_id: int) -> HttpResponse:
    dataset, _ = photo_dataset(request, dataset_id, Role.EDITOR)
    topic, index = _topic(dataset, concept_id), current_index(dataset)
    if not index.content:
        return _waiting(request, topic, index.job)
    name_vector = b""
    if IndexedPhotos.load(index.content).reads_names:
        query = ask_text(dataset, caption_of(topic.name))
        if not (name_vector := bytes(query.vector)):
            return _waiting(request, topic, query.job)
    loaded = TopicLesson.load(topic, index.content, name_vector)
    screen, lesson = loaded.screen_for(request.user), loaded.lesson
    undescribed = len(teachable_ids(topic.known)) - len(loaded.photo_ids)
    is_whole = index.job.is_done or undescribed <= 0
    return _page(
        request,
        topic,
        screen=screen,
        questions=screen and _questions(screen, screen.guessed),
        previous=topic.screens.filter(user=request.user).exclude(answered=None).last(),
        index=index,
        reads_names=bool(name_vector),
        described=len(loaded.photo_ids),
        undescribed=0 if is_whole else undescribed,
        has_settled=is_whole and lesson.has_settled,
        lesson=lesson,
        estimates=lesson.estimates() if len(lesson.sampled) >= FEWEST_SAMPLED else None,
    )


def answer_screen(request: Request, screen_id: int) -> HttpResponse:
    """Save a screen's answers, or show them again so that they can be corrected."""
    screen = reach(request.user, TeachingScreen, Role.EDITOR, pk=screen_id)
    if screen.user != request.user:
        raise Http404
    if request.method == "POST":
        try:
            services.answer(screen, request.user, ticked_ids(request))
        except InputError as error:
            messages.error(request, str(error))
            return redirect("teach", screen.dataset_id)
    if request.method == "POST" or not screen.answered:
        return redirect("teach-concept", screen.dataset_id, screen.concept_id)
    topic = _topic(screen.dataset, screen.concept_id)
    ticked = [pk for pk, said in topic.answers_of(screen.photo_ids).items() if said == Answer.YES]
    previous = topic.screens.filter(user=request.user, answered__lt=screen.answered).last()
    return _page(
        request, topic, screen=screen, questions=_questions(screen, ticked), previous=previous
    )


def _topic(dataset: Dataset, concept_id: int) -> Topic:
    if (topic := services.topic_of(dataset, concept_id)) is None:
        raise Http404("This concept has been dropped.")
    return topic


def _questions(screen: TeachingScreen, ticked: Collection[int]) -> list[Question]:
    photos = photos_in_order(screen.photo_ids)
    return [Question(each, each.pk in ticked, each.pk in screen.sampled) for each in photos]


def _waiting(request: Request, topic: Topic, job: Job) -> HttpResponse:
    """Show the job's current stage, since teaching begins long before the whole job ends."""
    share = job.tasks.filter(phase=job.phase).aggregate(done=Avg("progress", default=0))["done"]
    return _page(request, topic, job=job, stage=status_of(job).stage, share_done=share)


def _page(request: Request, topic: Topic, **context: Any) -> HttpResponse:
    counts = {"yeses": topic.count(Answer.YES), "noes": topic.count(Answer.NO)}
    context |= {"dataset": topic.dataset, "topic": topic, **counts}
    return TemplateResponse(request, "teaching/concept.html", context)
