"""The list of a dataset's concepts, where they are added, renamed, merged, nested and dropped."""

from urllib.parse import quote

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from labelpond.annotation.spelling import LONGEST_TAG
from labelpond.errors import InputError
from labelpond.measures import Metric
from labelpond_web.datasets import concepts
from labelpond_web.datasets.models import ChangeSet, Dataset, Kind
from labelpond_web.datasets.truth import PhotoLabels
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.ui.tables import Column, Row, Table

MOST_TICK_BOXES = 500
COUNT_COLUMNS = [
    Column("name", "Concept"),
    Column("train", "Train", Metric("Train", "Training photos with this tag.", None, digits=0)),
    Column("test", "Test", Metric("Test", "Test photos with this tag.", None, digits=0)),
]


def listing(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset.objects.filter(kind=Kind.PHOTOS), pk=dataset_id)
    if dataset.current is None:
        return redirect(dataset)
    rows = _rows(dataset, dataset.photo_labels)
    more = [Column("parent", "Under"), Column("synonyms", "Synonyms")]
    columns = COUNT_COLUMNS + [each for each in more if any(row.values[each.key] for row in rows)]
    table = Table(request, "concepts", columns, rows, sort="-train")
    offered = table.rows if len(table.rows) <= MOST_TICK_BOXES else table.page
    context = {
        "dataset": dataset,
        "table": table,
        "offered": sorted((row.values for row in offered), key=lambda own: own["name"].casefold()),
        "is_all_offered": len(offered) == len(rows),
        "longest": LONGEST_TAG,
    }
    return TemplateResponse(request, "datasets/concepts.html", context)


def _rows(dataset: Dataset, known: PhotoLabels) -> list[Row]:
    tree, browse, rows = known.labels.tree, reverse("browse", args=[dataset.pk]), []
    for concept, (name, train, test) in zip(tree.concepts, known.concept_counts, strict=True):
        parent = "" if concept.parent is None else " › ".join(tree.path(concept.parent))
        values = {"name": name, "train": train, "test": test, "parent": parent}
        values["synonyms"] = ", ".join(concept.synonyms)
        rows.append(Row(values, f"{browse}?concept={quote(name)}"))
    return rows


@require_POST
def change(request: Request, dataset_id: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, Role.EDITOR, pk=dataset_id)
    try:
        made = _change(request, dataset)
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"{made.note}. The Versions tab can undo it.")
    return redirect("concepts", dataset.pk)


def _change(request: Request, dataset: Dataset) -> ChangeSet:
    user, posted = request.user, request.POST
    names, name = posted.getlist("concept"), posted.get("name", "")
    if "drop" in posted:
        return concepts.drop(dataset, user, names)
    if "nest" in posted:
        return concepts.nest(dataset, user, names, name)
    if "synonyms" in posted:
        return concepts.set_synonyms(dataset, user, names, name.split(","))
    if "add" not in posted:
        return concepts.rename(dataset, user, names, name)
    if len(names) > 1:
        raise InputError("Select at most one concept, for the new one to go under.")
    latest = dataset.changes.last()
    concept_id = concepts.add(dataset, user, name, parent=names[0] if names else "")
    if (made := dataset.changes.last()) is None or made == latest:
        title = dataset.photo_truth().vocabulary.title(concept_id)
        raise InputError(f"The dataset has that concept already, as “{title}”.")
    return made
