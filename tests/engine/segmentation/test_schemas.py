from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from labelpond.errors import InputError
from labelpond.segmentation.known_schemas import (
    BRATS,
    BRATS_2023,
    OUTLINE,
    TISSUE,
    numbered,
    schema_of_values,
)
from labelpond.segmentation.label_names import named_schema
from labelpond.segmentation.relation import Relation
from labelpond.segmentation.schema import UNSTATED, Label, LabelSchema, Region
from labelpond.segmentation.scoring import NOT_SHOWN, Scoring, score_case
from labelpond.segmentation.volume import Volume

WHOLE, CORE, ENHANCING = "whole tumour", "tumour core", "enhancing tumour"


def row(values):
    return np.array(values, np.uint8).reshape(-1, 1, 1)


def scored(mask, reference, masks, references=UNSTATED):
    truth = Volume(row(reference), np.eye(4))
    scoring = Scoring(masks=masks, references=references)
    return score_case(row(mask), truth, truth, scoring)


def dice(*arguments):
    return {region: scores.get("dice") for region, scores in scored(*arguments)[0].items()}


def converted(mask, reference, masks, references):
    known = reference and row(reference)
    return Relation(masks, references).convert(row(mask), known, np.ones(3)).ravel().tolist()


@pytest.mark.parametrize(
    ("values", "regions"),
    [
        ({7}, [WHOLE]),
        ({1, 2, 4}, [WHOLE, CORE, ENHANCING]),
        ({1, 3}, ["all labels", "label 1", "label 3"]),
    ],
)
def test_regions_follow_the_values(values, regions):
    assert [region.name for region in schema_of_values(values).regions] == regions


@pytest.mark.parametrize("references", [BRATS_2023, UNSTATED])
def test_labels_are_paired_by_meaning(references):
    found = dice([1, 2, 4, 4], [1, 2, 3, 2], BRATS, references)
    assert found == {WHOLE: 1, CORE: pytest.approx(0.8), ENHANCING: pytest.approx(2 / 3)}


def test_renamed_labels_keep_their_meaning():
    labels = tuple(replace(label, name=f"Teil {label.value}") for label in BRATS_2023.labels)
    renamed = LabelSchema(labels=labels, regions=(Region("alles"), Region("Kern", (1, 3))))
    assert dice([1, 2, 4], [1, 2, 3], BRATS, renamed) == {"alles": 1, "Kern": 1}
    assert dice([1, 1, 1], [1, 2, 3], OUTLINE, renamed) == {"alles": 1}


def test_labels_with_no_meaning_are_paired_by_value():
    assert dice([1, 2, 3], [1, 2, 3], TISSUE, numbered([1, 2, 3]))["label 3"] == 1
    assert dice([1, 2, 4], [1, 2, 3], BRATS, numbered([1, 2, 3]))["all labels"] == 1


def test_usual_names_bring_their_meanings_and_regions():
    schema = named_schema([], {1: "edema", 2: "non-enhancing tumor", 3: "enhancing tumour"})
    assert schema.labels[0].name == "edema"
    assert dice([2, 1, 4], [1, 2, 3], BRATS, schema) == {WHOLE: 1, CORE: 1, ENHANCING: 1}
    others = named_schema([1, 2], {1: "liver"})
    assert [region.name for region in others.regions] == ["all labels", "liver", "label 2"]


@pytest.mark.parametrize("reference", [[1, 2, 4], [1, 4, 4]])
def test_an_outline_is_never_the_core(reference):
    asked = UNSTATED.with_regions([Region("core", (1, 4))])
    scores, notes = scored([1, 1, 1], reference, OUTLINE, asked)
    assert {region: each["dice"] for region, each in scores.items()} == {WHOLE: 1}
    assert notes == [NOT_SHOWN.format("core")]


def test_an_outline_is_the_region_that_holds_every_label():
    asked = UNSTATED.with_regions([Region("core", (1, 4)), Region("lesion", (1, 2, 4))])
    assert dice([1, 1, 0], [2, 4, 0], OUTLINE, asked) == {"lesion": 1}


@pytest.mark.parametrize("references", [OUTLINE, UNSTATED])
def test_a_binary_reference_judges_only_the_whole_tumour(references):
    assert dice([1, 2, 4], [1, 1, 1], BRATS, references) == {WHOLE: 1, CORE: None, ENHANCING: None}


def test_tissue_is_not_scored_against_a_tumour():
    assert set(dice([1, 2, 3], [1, 2, 3], TISSUE, BRATS_2023).values()) == {None}
    assert dice([1, 1, 1], [1, 2, 3], OUTLINE, TISSUE) == {WHOLE: None}


def test_an_outline_takes_the_nearest_labels_of_the_reference():
    assert converted([1, 1, 1, 1, 0, 0], [0, 2, 4, 1, 2, 0], OUTLINE, BRATS) == [2, 2, 4, 1, 0, 0]


def test_labels_painted_on_an_outline_are_kept():
    mixed = LabelSchema(labels=(*BRATS.labels, replace(OUTLINE.labels[0], value=255)))
    assert converted([255, 255, 4, 255], [1, 2, 2, 4], mixed, BRATS) == [1, 2, 4, 4]


@pytest.mark.parametrize(("masks", "cause"), [(OUTLINE, "only outlined"), (TISSUE, "no label for")])
def test_a_mask_that_the_schema_cannot_hold_is_refused(masks, cause):
    with pytest.raises(InputError, match=cause):
        converted([1, 1], None, masks, BRATS)


def test_a_schema_is_checked_and_survives_json():
    assert LabelSchema.model_validate_json(BRATS.model_dump_json()) == BRATS
    with pytest.raises(ValidationError, match="same value"):
        LabelSchema(labels=(Label(1, "a", "#000000"), Label(1, "b", "#000000")))
    with pytest.raises(ValidationError, match="colour"):
        LabelSchema.model_validate({"labels": [{"value": 1, "name": "a", "colour": "red;x"}]})
