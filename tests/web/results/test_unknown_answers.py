import numpy as np

from labelpond.annotation.labels import Answer, Split
from labelpond.annotation.metrics import CONCEPT_METRICS
from labelpond.annotation.reading import ReadingOptions
from labelpond_web.datasets import concepts, labelling
from labelpond_web.results.annotation.tagging import Tagging
from tests.uploading import upload_archive

CHEAP = {"descriptors": "cedd,color-layout", "weights": ""}


def test_keywords_give_pessimistic_figures_and_offers_for_the_training_photos(
    signed_in, project, owner, scenes, zip_of, finish_jobs, finished
):
    patchy = ReadingOptions(absent="unknown")
    upload_archive(project, owner, zip_of(scenes), name="x", kind="photos", labels=patchy)
    finish_jobs()
    run = finished(project.datasets.get(), "classic", **CHEAP)
    assert "The figures are pessimistic" in signed_in.get(run.get_absolute_url()).text
    tagging = Tagging(run)
    rows = np.flatnonzero(tagging.known.labels.split[tagging.label_rows] == Split.TRAIN)
    keywords = tagging.answer_key(tagging.prediction.concepts, rows).tags
    assert len(rows) == 45
    assert tagging.prediction.decided[rows][keywords].all()
    assert tagging.prediction.decided[rows][~keywords].any()


def test_a_concept_added_later_is_scored_only_where_it_was_asked(
    signed_in, owner, photos, finished
):
    known = photos.photo_labels
    is_sea = known.labels.tags[:, known.labels.concepts.index("sea")]
    asked = np.delete(np.arange(60), known.labels.rows(Split.TEST)[:5])
    answers = {int(known.photo_ids[row]): Answer.YES if is_sea[row] else Answer.NO for row in asked}
    labelling.answer(photos, owner, concepts.add(photos, owner, "water"), answers)
    tagging = Tagging(run := finished(photos, "patsi-cedd"))
    assert [tagging.result.concepts[name]["answers"] for name in ("sea", "water")] == [15, 10]
    assert "They skip 5 pairs" in signed_in.get(run.get_absolute_url()).text
    page = signed_in.get(tagging.concept_url(tagging.prediction.concepts.index("water")))
    assert page.context["curve"]
    assert (CONCEPT_METRICS["answers"], 10) in page.context["figures"]
