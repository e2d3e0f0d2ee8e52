"""Acting on the photos that are selected in the browser."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from labelpond.annotation.labels import Answer
from labelpond.annotation.spelling import folded
from labelpond.errors import InputError
from labelpond_web.datasets import labelling
from labelpond_web.datasets.choices import validated
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.truth import Source
from labelpond_web.datasets.truth.naming import checked_name
from labelpond_web.explore.filters import Ids, PhotoFilters
from labelpond_web.explore.matching import find_matches
from labelpond_web.explore.mistakes import tagging_runs
from labelpond_web.explore.tagging import answer_photos
from labelpond_web.explore.views.access import photo_dataset
from labelpond_web.projects.access import Request
from labelpond_web.projects.models import Role
from labelpond_web.ui.tags import counted

ANSWERS = {
    "tag": (Answer.YES, "Tagged {} as “{}”."),
    "untag": (Answer.NO, "Marked {} as not “{}”."),
}


@require_POST
def act_on_selection(request: Request, dataset_id: int) -> HttpResponse:
    """The URL has the view's filters. The form says which of its matches are selected."""
    action = request.POST.get("action", "")
    dataset, _ = photo_dataset(
        request, dataset_id, Role.VIEWER if action == "export" else Role.EDITOR
    )
    view = PhotoFilters.from_query(request.GET)
    try:
        selected = _selected(request, dataset, view)
        if action == "export":
            query = {"view": selected.query, "version": view.version or ""}
            return redirect(reverse("export", args=[dataset.pk], query=query))
        if view.version:
            raise InputError("An earlier version cannot be changed.")
        if action == "review":
            return redirect(_review_url(dataset, view, selected))
        _change(request, dataset, action, view, selected)
    except InputError as error:
        messages.error(request, str(error))
    return redirect(f"{reverse('browse', args=[dataset.pk])}?{request.GET.urlencode()}")


def _selected(request: Request, dataset: Dataset, view: PhotoFilters) -> PhotoFilters:
    """A selection is itself a set of filters, so that other pages can take it in their URLs."""
    ticked, shown = (validated(Ids, request.POST.getlist(name)) for name in ("photo", "shown"))
    if "all" not in request.POST:
        if not ticked:
            raise InputError("Select at least one photo.")
        return PhotoFilters(only=ticked)
    if request.POST["all"] != str(len(find_matches(dataset, view))):
        raise InputError("The matches have changed since the page was drawn. Select them again.")
    return view.changed(without=sorted({*view.without, *shown}.difference(ticked)))


def _change(
    request: Request, dataset: Dataset, action: str, view: PhotoFilters, selected: PhotoFilters
) -> None:
    ids = find_matches(dataset, selected).photo_ids
    if not len(ids):
        raise InputError("The dataset holds none of the selected photos.")
    if action == "remove":
        done = f"{labelling.remove_photos(dataset, request.user, ids)}."
    elif action in ANSWERS:
        (answer, sentence), name = ANSWERS[action], checked_name(request.POST.get("name", ""))
        count = answer_photos(dataset, request.user, ids, name, answer, _source(view, name, answer))
        if not count:
            messages.info(request, "The selected photos have this answer already.")
            return
        done = sentence.format(counted(count, "photos"), name)
    else:
        raise InputError("Choose what to do with the selected photos.")
    change = dataset.changes.filter(created_by=request.user).only("dataset").latest("pk")
    undo = reverse("undo-change", args=[change.pk])
    messages.success(request, format_html('{} <a href="{}">Undo…</a>', done, undo))


def _source(view: PhotoFilters, name: str, answer: Answer) -> Source:
    """Return an answer's source.

    Runs must not be scored only where a model had looked, so its part in an answer is kept.
    """
    if view.run and answer == Answer.YES and folded(view.tag) == folded(name):
        return Source.ACCEPTED
    return Source.TAUGHT if view.is_chosen_by_a_model else Source.PERSON


def _review_url(dataset: Dataset, view: PhotoFilters, selected: PhotoFilters) -> str:
    """The review shows the tags of the view's run, or else of the latest."""
    if not (runs := tagging_runs(dataset)):
        raise InputError("A review judges a run’s tags, and this dataset has no finished run.")
    return reverse("new-review", args=[view.run or runs[0].pk], query={"view": selected.query})
