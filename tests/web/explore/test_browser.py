import json
from uuid import uuid4

import numpy as np
import pytest
from django.urls import reverse
from sklearn.metrics import f1_score

from labelpond.annotation.labels import Answer
from labelpond_web.datasets.truth import Source
from labelpond_web.explore import metadata_indexes
from labelpond_web.explore.models import MetadataIndex
from labelpond_web.explore.tagging import answer_photos
from labelpond_web.explore.views.map_panel import POINT
from labelpond_web.projects.models import Role
from labelpond_web.results.annotation.tagging import Tagging

TABLE = """image,labels,split,date,shoot,iso
trip/a.jpg,"sea,sky",train,2023-12-31,Coast,100
trip/late/b.jpg,sea,train,2024-05-02,coast,800
trips/c.jpg,sky,test,2024-06-01T10:00:00,Hills,1600
"""


@pytest.fixture
def library(added, picture):
    paths = ["trip/a.jpg", "trip/late/b.jpg", "trips/c.jpg", "d.jpg"]
    files = {path: picture(seed) for seed, path in enumerate(paths)}
    return added(files | {"labels.csv": TABLE.encode()})


@pytest.fixture
def shown(signed_in):
    """Give the first letters of the names of the photos that a query shows."""

    def get(dataset, query):
        page = signed_in.get(f"{reverse('browse', args=[dataset.pk])}?{query}", follow=True)
        if "error" in page.context:
            return page.context["error"]
        return "".join(sorted(tile.photo.path[-5] for tile in page.context["tiles"]))

    return get


@pytest.fixture
def act(signed_in):
    def post(dataset, query="", **fields):
        url = f"{reverse('selection', args=[dataset.pk])}?{query}"
        return signed_in.post(url, fields, follow=True)

    return post


def ids_of(dataset, letters):
    return [dataset.photos.get(path__endswith=f"{letter}.jpg").pk for letter in letters]


def test_filters_combine(library, shown, owner):
    answer_photos(library, owner, np.array(ids_of(library, "d")), "sky", Answer.YES, Source.PERSON)
    expected = {
        "concept=sea&concept=SKY": "a",
        "concept=sea&no=sky": "b",
        "concept=sea&add=sky&answer=no&name=": "b",
        "unknown=sea": "d",
        "source=person": "d",
        "source=import&concept=sky": "ac",
        "source=import&no=sea": "c",
        "concept=sky&version=1": "ac",
        "folder=Trip": "ab",
        "folder=trip/late/&split=train": "b",
        "meta.shoot=COAST": "ab",
        "meta.iso=200..1600": "bc",
        "meta.date=2024": "bc",
        "meta.date=..2024-05": "ab",
        "meta.date=2024-05..&meta.shoot=hills": "c",
        "meta.lens=any": "",
        "concept=whale": "There is no concept “whale”.",
        "run=99": "Choose one of this dataset’s finished runs.",
        "outcome=misses": "Choose one of this dataset’s finished runs.",
    }
    assert {query: shown(library, query) for query in expected} == expected


def test_a_large_dataset_is_filtered_by_a_file_that_each_import_renews(
    library, shown, added, picture, finish_jobs, monkeypatch
):
    monkeypatch.setattr(metadata_indexes, "LARGEST_UNINDEXED", 3)
    assert shown(library, "meta.shoot=coast") == "ab"  # while its job waits
    finish_jobs()
    first = MetadataIndex.objects.get().content
    table = "image,labels,shoot\ntrip/Été.jpg,sea,coast"
    added({"trip/Été.jpg": picture(9), "more.csv": table.encode()}, library)
    assert MetadataIndex.objects.get().content not in ("", first)

    monkeypatch.delattr(metadata_indexes, "_from_database")
    expected = {"meta.shoot=coast": "abé", "folder=trip/late": "b", "name=éT": "é", "name=z": ""}
    assert {query: shown(library, query) for query in expected} == expected


def test_a_selection_is_tagged_untagged_exported_and_removed(library, shown, act, signed_in):
    a, b, c, d = ids_of(library, "abcd")
    assert "Tagged 2 photos" in act(library, photo=[a, d], action="tag", name="boat").text
    assert (shown(library, "concept=boat"), shown(library, "unknown=boat")) == ("ad", "bc")
    # All the matches, of which the page showed two and one was unticked.
    everything = {"all": 3, "shown": [a, d], "photo": [d]}
    act(library, "split=train", action="untag", name="boat", **everything)
    assert (shown(library, "concept=boat"), shown(library, "no=boat")) == ("a", "bd")
    act(library, photo=[a, c], action="tag", name="sea")
    assert shown(library, "concept=sea&source=person") == "c"
    assert "already" in act(library, photo=[a, c], action="tag", name="sea").text

    view = act(library, "split=train", action="export", **everything).context["options"].view
    file = signed_in.get(
        reverse("export-file", args=[library.pk]), {"view": view, "format": "jsonl"}
    )
    assert sorted(json.loads(line)["file_name"][-5] for line in file.getvalue().splitlines()) == [
        "b",
        "d",
    ]

    assert "have changed" in act(library, "split=train", action="remove", all=2).text
    assert "Select at least one" in act(library, action="remove").text
    assert "cannot be changed" in act(library, "version=1", action="remove", photo=b).text
    assert "Removed 2 photos" in act(library, "split=train", action="remove", **everything).text
    assert shown(library, "") == "ac"


def test_a_viewer_may_only_export_a_selection(library, client, member):
    client.force_login(member(Role.VIEWER))
    url, photo = reverse("selection", args=[library.pk]), ids_of(library, "a")
    assert client.post(url, {"photo": photo, "action": "export"}).status_code == 302
    assert client.post(url, {"photo": photo, "action": "remove"}).status_code == 403


def test_a_photos_toggles_answer_only_what_was_flipped(library, signed_in, shown):
    [b] = ids_of(library, "b")
    page = signed_in.get(reverse("explore-photo", args=[b]))
    assert page.context["toggles"] == [("sea", True), ("sky", False)]
    signed_in.post(reverse("tag-photo", args=[b]), {"had": "sea", "added": "boat, "})
    assert shown(library, "no=sea&concept=boat&source=person") == "b"
    assert shown(library, "no=sky&source=import") == "b"


def test_a_runs_outcomes_lead_to_tags_reviews_and_accuracy(
    photos, finished, signed_in, act, owner, project
):
    worse, run = finished(photos, "frequency"), finished(photos, "patsi-cedd")
    tagging, browse = Tagging(run), reverse("browse", args=[photos.pk])
    prediction, concepts = tagging.prediction, tagging.known.labels.concepts
    assert prediction.concepts == concepts
    truth = tagging.known.labels.tags[tagging.label_rows]

    def found(**query):
        tiles = signed_in.get(browse, {"run": run.pk, **query}).context["tiles"]
        return [tile.photo.pk for tile in tiles]

    is_wrong = prediction.decided != truth
    assert set(found(outcome="mistakes")) == set(tagging.photo_ids[is_wrong.any(axis=1)])
    column = int((is_wrong & ~truth).sum(axis=0).argmax())
    scores, tag = prediction.scores[:, column], concepts[column]
    order, middle = np.argsort(-scores, kind="stable"), float(np.median(scores))
    assert (
        found(tag=tag, min_score=middle)
        == tagging.photo_ids[order[scores[order] >= middle]].tolist()
    )
    alarms = found(tag=tag, outcome="false-alarms")
    assert set(alarms) == set(tagging.photo_ids[(is_wrong & ~truth)[:, column]])

    view = f"run={run.pk}&tag={tag}&outcome=false-alarms"
    form = act(photos, view, action="review", all=len(alarms))
    fields = {"order": "chosen", "size": 50, "reviewers": owner.pk}
    review = signed_in.post(form.redirect_chain[-1][0], fields, follow=True).context["review"]
    assert [item.photo_id for item in review.items.all()] == alarms
    screen = signed_in.get(review.verdicts.first().get_absolute_url()).context
    row = tagging.photo_ids.tolist().index(alarms[0])
    likeliest = [concepts[each] for each in np.argsort(-prediction.scores[row], kind="stable")]
    others = [name for name in likeliest[:12] if name not in dict(screen["tags"])]
    assert [name for name, _ in screen["toggles"]] == others

    act(photos, view, action="tag", name=tag, all=len(alarms))
    tiles = signed_in.get(browse, {"source": "accepted"}).context["tiles"]
    assert {tile.photo.pk for tile in tiles} == set(alarms)

    [card] = signed_in.get(project.get_absolute_url()).context["datasets"]
    assert (card.best.value, len(set(card.covers))) == (run.metrics["map"], 4)
    assert worse.metrics["map"] < card.best.value

    is_odd = np.arange(len(truth)) % 2 == 1
    photos.photos.filter(pk__in=tagging.photo_ids[is_odd]).update(metadata={"camera": "Odd"})
    photos.imports.update(key=uuid4())  # as a new import would
    table = signed_in.get(reverse("accuracy-by-group", args=[run.pk])).context["table"]
    assert {row.values["group"]: row.values["f"] for row in table.rows} == pytest.approx(
        {
            name: f1_score(truth[rows], prediction.decided[rows], average="micro")
            for name, rows in (("Odd", is_odd), ("(none)", ~is_odd))
        }
    )


def test_the_maps_lasso_and_clusters_feed_the_browser(photos, signed_in, finish_jobs, act):
    browse = reverse("browse", args=[photos.pk])
    assert "Index with SigLIP" in signed_in.get(browse, {"map": "cluster"}).text
    signed_in.post(reverse("make-index", args=[photos.pk]), {"descriptor": "siglip"})
    finish_jobs()
    assert signed_in.get(browse, {"map": "cluster"}).context["waiting"]
    finish_jobs()
    script = signed_in.get(browse, {"map": "cluster"}).context["map"]["script"]
    points = np.frombuffer(signed_in.get(script["points"]).content, POINT)
    assert len(points) == 60

    def found(url):
        return {tile.photo.pk for tile in signed_in.get(url).context["tiles"]}

    lasso = f"area={script['id']}_0.0_2000.0_2000.4095_0.4095"
    inside = set(points["photo"][points["x"] <= 2000])
    assert found(f"{browse}?{lasso}") == inside
    assert found(script["clusters"][1]["url"]) == set(points["photo"][points["colour"] == 2])
    assert len({cluster["name"] for cluster in script["clusters"]}) == len(script["clusters"]) > 1

    known = photos.photo_labels
    query = {"map": "concept", "concept": known.labels.concepts[0]}
    coloured = np.frombuffer(
        signed_in.get(script["points"].partition("?")[0], query).content, POINT
    )
    assert (
        coloured["colour"].tolist()
        == coloured["matches"].tolist()
        == known.labels.tags[:, 0].tolist()
    )

    act(photos, lasso, action="remove", all=len(inside))
    left = np.frombuffer(signed_in.get(script["points"]).content, POINT)  # from the same map
    assert left.tolist() == points[points["x"] > 2000].tolist()
    assert "redrawn" in signed_in.get(browse, {"cluster": f"{script['id'] + 1}_0"}).text
