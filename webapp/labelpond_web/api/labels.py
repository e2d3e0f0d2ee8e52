"""A dataset's concepts and answers, and the change sets that they come from."""

from datetime import datetime
from typing import Annotated, Any, Literal

from ninja import Query, Router, Schema
from ninja.pagination import paginate
from pydantic import Field

from labelpond.annotation.labels import Answer, Split
from labelpond.errors import InputError
from labelpond_web.api.paging import PageQuery
from labelpond_web.api.schemas import Text
from labelpond_web.datasets import concepts, labelling, undoing
from labelpond_web.datasets.models import ChangeKind, ChangeSet, Dataset, Kind
from labelpond_web.datasets.photos import photos_in_order
from labelpond_web.datasets.truth.vocabulary import Vocabulary
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role

router = Router()
Id = Annotated[int, Field(ge=0, lt=2**63)]
PHOTO_DATASETS = Dataset.objects.imported().filter(kind=Kind.PHOTOS)


class ConceptIn(Schema):
    name: Text
    parent: Text = Field("", description="The name of the concept that it belongs under.")


class ConceptOut(Schema):
    id: int = Field(description="It stays the same when the concept is renamed or moved.")
    name: str
    parent_id: int | None
    synonyms: list[str]


class ConceptChange(Schema):
    action: Literal["rename", "nest", "synonyms", "drop"]
    concepts: list[Text] = Field(description="Their names. Several that are renamed are merged.")
    name: Text = Field("", description="The new name, or that of the parent.")
    synonyms: list[Text] = []


class PhotoOut(Schema):
    id: int
    path: str
    split: str
    tags: list[str]
    metadata: dict[str, str]


class PhotosOut(Schema):
    items: list[PhotoOut]
    count: int


class AnswersIn(Schema):
    concept_id: Id
    answers: dict[Id, Literal["yes", "no", "unknown"]] = Field(description="By the photos' ids.")


class PhotosIn(Schema):
    photo_ids: list[Id]


class ChangeOut(Schema):
    id: int
    kind: ChangeKind
    note: str
    created: datetime
    author: str | None = Field(None, validation_alias="created_by.username")


def _dataset(request: Request, pk: int, needs: Role = Role.VIEWER) -> Dataset:
    return reach(request.user, PHOTO_DATASETS.all(), needs, pk=pk)


def _concept(vocabulary: Vocabulary, concept_id: int) -> dict[str, Any]:
    concept = vocabulary.tree.concepts[vocabulary.columns[concept_id]]
    parent_id = vocabulary.parents.get(concept_id)
    return {
        "id": concept_id,
        "name": concept.name,
        "parent_id": parent_id,
        "synonyms": concept.synonyms,
    }


@router.get("/datasets/{int:dataset_id}/concepts", response=list[ConceptOut])
def list_concepts(request: Request, dataset_id: int) -> Any:
    vocabulary = _dataset(request, dataset_id).photo_truth().vocabulary
    return [_concept(vocabulary, concept_id) for concept_id in vocabulary.ids]


@router.post("/datasets/{int:dataset_id}/concepts", response=ConceptOut)
def add_concept(request: Request, dataset_id: int, body: ConceptIn) -> Any:
    """Add a concept. If the dataset knows the name already, the answer is that concept."""
    dataset = _dataset(request, dataset_id, Role.EDITOR)
    concept_id = concepts.add(dataset, request.user, body.name, body.parent)
    return _concept(dataset.photo_truth().vocabulary, concept_id)


@router.post("/datasets/{int:dataset_id}/concepts/change", response=ChangeOut)
def change_concepts(request: Request, dataset_id: int, body: ConceptChange) -> ChangeSet:
    dataset, user = _dataset(request, dataset_id, Role.EDITOR), request.user
    if body.action == "drop":
        return concepts.drop(dataset, user, body.concepts)
    if body.action == "synonyms":
        return concepts.set_synonyms(dataset, user, body.concepts, body.synonyms)
    change = concepts.rename if body.action == "rename" else concepts.nest
    return change(dataset, user, body.concepts, body.name)


@router.get("/datasets/{int:dataset_id}/photos", response=PhotosOut)
def list_photos(request: Request, dataset_id: int, part: Query[PageQuery]) -> Any:
    """List the photos with their latest labels, those of the draft included."""
    known = _dataset(request, dataset_id).photo_labels
    rows = range(len(known.photo_ids))[part.offset :][: part.limit]
    items = [
        {
            "id": photo.pk,
            "path": photo.path,
            "split": Split(known.labels.split[row]).name.lower(),
            "tags": known.labels.tags_of(row),
            "metadata": photo.metadata,
        }
        for row, photo in zip(rows, photos_in_order(known.photo_ids[rows]), strict=True)
    ]
    return {"items": items, "count": len(known.photo_ids)}


@router.post("/datasets/{int:dataset_id}/answers", response=ChangeOut | None)
def give_answers(request: Request, dataset_id: int, body: AnswersIn) -> ChangeSet | None:
    """Add answers to the draft. The response is null if nothing changed."""
    dataset = _dataset(request, dataset_id, Role.EDITOR)
    ids = list(body.answers)
    if missing := [
        pk for pk, slot in zip(ids, dataset.photo_truth().slots_of(ids), strict=True) if slot < 0
    ]:
        raise InputError(f"The dataset holds no photo with the id {missing[0]}.")
    answers = {pk: Answer[word.upper()] for pk, word in body.answers.items()}
    return labelling.answer(dataset, request.user, body.concept_id, answers)


@router.post("/datasets/{int:dataset_id}/photos/remove", response=ChangeOut)
def remove_photos(request: Request, dataset_id: int, body: PhotosIn) -> ChangeSet:
    dataset = _dataset(request, dataset_id, Role.EDITOR)
    return labelling.remove_photos(dataset, request.user, body.photo_ids)


@router.get("/datasets/{int:dataset_id}/changes", response=list[ChangeOut])
@paginate
def list_changes(request: Request, dataset_id: int) -> Any:
    """List the changes, the latest first."""
    changes = reach(request.user, Dataset, pk=dataset_id).changes
    return changes.select_related("created_by").defer("patch_bytes", "slots", "masks").reverse()


@router.post("/changes/{int:change_id}/undo", response=ChangeOut)
def undo_change(request: Request, change_id: int) -> ChangeSet:
    return undoing.undo(reach(request.user, ChangeSet, Role.EDITOR, pk=change_id), request.user)
