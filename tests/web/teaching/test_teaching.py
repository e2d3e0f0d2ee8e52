import csv
import shutil

import numpy as np
import pytest
from django.test import Client
from django.urls import reverse

from labelpond.annotation import pipeline
from labelpond.annotation.descriptors.pretrained import Pretrained
from labelpond.annotation.labels import Answer, Split
from labelpond.annotation.presets import PRESETS
from labelpond.errors import InputError
from labelpond.settings import override
from labelpond_web.datasets import concepts, labelling
from labelpond_web.datasets.truth import Source
from labelpond_web.jobs.models import Queue
from labelpond_web.jobs.runner import run_next
from labelpond_web.projects.models import Role
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.teaching import services, steps
from labelpond_web.teaching.models import TeachingIndex


@pytest.fixture(autouse=True)
def _cheap_classic(monkeypatch):
    cheap = override(PRESETS["classic"], {"descriptors": "cedd,color-layout", "weights": ""})
    monkeypatch.setattr(steps, "PRESETS", {"best": PRESETS["best"], "classic": cheap})


@pytest.fixture
def unlabelled(imported, scenes, tmp_path):
    return imported(shutil.copytree(scenes / "photos", tmp_path / "unlabelled"), "photos")


@pytest.fixture
def sea(unlabelled, scenes):
    rows = [row for table in scenes.glob("*.csv") for row in csv.reader(table.open())]
    names = [image.removeprefix("photos/") for image, tags in rows if "sea" in tags.split(",")]
    return set(unlabelled.photos.filter(path__in=names).values_list("pk", flat=True))


def begin(client, dataset, descriptor_set="classic", **more):
    posted = {"name": "sea", "descriptor_set": descriptor_set, **more}
    return client.post(reverse("teach", args=[dataset.pk]), posted).url


def screen_at(client, url):
    return client.get(url).context["screen"]


def answer(client, screen, ticked):
    shown = [pk for pk in screen.photo_ids if pk in ticked]
    return client.post(screen.get_absolute_url(), {"photo": shown}, follow=True)


def answers(dataset, screen):
    return services.topic_of(dataset, screen.concept_id).answers_of(screen.photo_ids)


def test_two_screens_give_estimates_and_a_run_that_tags_every_photo(
    signed_in, unlabelled, sea, finish_jobs
):
    url = begin(signed_in, unlabelled)
    finish_jobs()
    first = screen_at(signed_in, url)
    assert screen_at(signed_in, url) == first
    assert (len(first.chosen), len(first.sampled), first.guessed) == (20, 4, [])
    second = answer(signed_in, first, sea).context["screen"]
    assert second.guessed
    assert not set(second.guessed) & set(second.sampled)
    page = answer(signed_in, second, sea)
    assert (len(page.context["lesson"].taught), page.context["estimates"].sample_size) == (40, 8)
    sources = np.bincount(unlabelled.photo_labels.sources.data)
    assert (sources[Source.TAUGHT], sources[Source.SAMPLED]) == (40, 8)

    signed_in.post(reverse("tag-collection", args=[unlabelled.pk]))
    finish_jobs()
    tagging = Tagging(run := unlabelled.runs.get())
    tagged = set(tagging.photo_ids[tagging.prediction.decided[:, 0]].tolist())
    answered = {*first.photo_ids, *second.photo_ids}
    assert (len(tagging.photo_ids), tagged & answered) == (60, sea & answered)
    assert len(tagged ^ sea) <= 3
    assert (run.metrics, run.validation) == ({}, {})
    assert signed_in.get(run.get_absolute_url()).status_code == 200


def test_teammates_get_different_photos_and_share_their_answers(
    signed_in, member, unlabelled, sea, finish_jobs
):
    url, teammate = begin(signed_in, unlabelled), Client()
    teammate.force_login(member(Role.EDITOR))
    finish_jobs()
    mine, theirs = screen_at(signed_in, url), screen_at(teammate, url)
    assert not set(mine.photo_ids) & set(theirs.photo_ids)
    assert teammate.post(mine.get_absolute_url()).status_code == 404
    answer(teammate, theirs, sea)
    assert len(answer(signed_in, mine, sea).context["lesson"].taught) == 40


def test_an_open_screen_spares_later_answers_and_an_old_one_can_be_corrected(
    signed_in, owner, unlabelled, finish_jobs
):
    url = begin(signed_in, unlabelled)
    finish_jobs()
    screen = screen_at(signed_in, url)
    first, second = screen.chosen[:2]
    labelling.answer(unlabelled, owner, screen.concept_id, {first: Answer.YES})
    answer(signed_in, screen, [])
    shown = signed_in.get(screen.get_absolute_url()).context["questions"]
    assert [each.photo.pk for each in shown if each.is_ticked] == [first]
    answer(signed_in, screen, [second])
    assert [pk for pk, said in answers(unlabelled, screen).items() if said == Answer.YES] == [
        second
    ]


def test_teaching_begins_with_the_examples_while_photos_are_described(
    signed_in, unlabelled, sea, finish_jobs, monkeypatch
):
    monkeypatch.setattr(steps, "FIRST_STAGE", 30)
    url = begin(signed_in, unlabelled, photo=sorted(sea)[:3])
    assert "Getting ready" in signed_in.get(url).text
    while not TeachingIndex.objects.get().content:
        assert run_next(Queue.RUNS, "test")
    page = signed_in.get(url)
    assert "The other 30 photos join" in page.text
    assert list(page.context["lesson"].taught.values()) == [True] * 3
    finish_jobs()
    assert answer(signed_in, page.context["screen"], sea).context["described"] == 60


def test_the_name_is_read_with_weights_and_classic_stands_in_without(
    signed_in, unlabelled, finish_jobs, monkeypatch
):
    url = begin(signed_in, unlabelled, "best")
    finish_jobs()
    signed_in.get(url)  # asks for the name's vector
    finish_jobs()
    assert signed_in.get(url).context["lesson"].pool.matches.std() == pytest.approx(1, abs=0.01)

    def offline(descriptors, *_):
        if any(isinstance(each, Pretrained) for each in descriptors):
            raise InputError("There is no connection.")

    monkeypatch.setattr(pipeline, "prepare", offline)
    labelling.remove_photos(unlabelled, None, [unlabelled.photos.first().pk])  # renews the index
    assert screen_at(signed_in, url)
    finish_jobs()
    page = signed_in.get(url)
    assert "could not be fetched" in page.text
    assert (page.context["described"], page.context["reads_names"]) == (59, False)


def test_test_photos_are_never_asked_about_and_a_dropped_concept_ends_it(
    signed_in, owner, photos, finish_jobs
):
    url = begin(signed_in, photos, name="calm")
    finish_jobs()
    known, asked = photos.photo_labels, []
    while screen := screen_at(signed_in, url):
        answer(signed_in, screen, screen.chosen[:5])
        asked += screen.photo_ids
    assert sorted(asked) == sorted(known.photo_ids[known.labels.rows(Split.TRAIN)])
    concepts.drop(photos, owner, ["calm"])
    assert signed_in.get(url).status_code == 404
    assert "calm" not in signed_in.get(reverse("teach", args=[photos.pk])).text
