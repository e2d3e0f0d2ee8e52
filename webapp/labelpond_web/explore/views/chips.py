"""The filters that are set, in words."""

from collections.abc import Iterator

from labelpond_web.datasets.models import Dataset
from labelpond_web.explore.filters import DUPLICATES, OUTCOMES, SOURCES, PhotoFilters


def chips(dataset: Dataset, filters: PhotoFilters) -> Iterator[tuple[str, PhotoFilters]]:
    """Give each filter's text, with the filters that are left if it is taken away."""
    for key, answer in (("concept", "yes"), ("no", "no"), ("unknown", "unknown")):
        names = getattr(filters, key)
        for name in names:
            others = [each for each in names if each != name]
            yield f"{name}: {answer}", filters.changed(**{key: others})
    for name, value in filters.metadata.items():
        kept = {key: text for key, text in filters.metadata.items() if key != name}
        yield f"{name}: {value}", filters.changed(metadata=kept)
    if filters.like:
        photo = dataset.photos.filter(pk=filters.like).first()
        yield f"Like {photo or 'a photo'}", filters.changed(like=None)
    texts = {
        "q": f"“{filters.q}”",
        "split": filters.split.capitalize(),
        "source": f"From {SOURCES.get(filters.source, '').lower()}",
        "name": f"Named “{filters.name}”",
        "folder": f"In {filters.folder}",
        "duplicates": DUPLICATES.get(filters.duplicates, ""),
        "area": "Inside the lasso",
        "cluster": "One cluster",
        "only": "Selected photos",
        "without": "Some left out",
    }
    for key, text in texts.items():
        if getattr(filters, key):
            yield text, filters.changed(**{key: None})
    if filters.is_about_a_run:
        yield from _run_chips(dataset, filters)


def _run_chips(dataset: Dataset, filters: PhotoFilters) -> Iterator[tuple[str, PhotoFilters]]:
    any_tag = filters.changed(tag=None, min_score=None, max_score=None)
    run = dataset.runs.filter(pk=filters.run or 0).first()
    yield f"Run: {run or 'none'}", any_tag.changed(run=None, outcome=None)
    if filters.tag:
        yield f"Its tag {filters.tag}", any_tag
    if filters.outcome:
        yield OUTCOMES[filters.outcome], filters.changed(outcome=None)
    if filters.min_score is not None:
        yield f"Score from {filters.min_score:g}", filters.changed(min_score=None)
    if filters.max_score is not None:
        yield f"Score up to {filters.max_score:g}", filters.changed(max_score=None)
