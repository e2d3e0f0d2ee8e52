from typing import Annotated, Literal

import pytest
from pydantic import Field

from labelpond.errors import InputError
from labelpond.parameters import Component, Parameters
from labelpond.registry import Registry
from labelpond.settings import changed_settings, list_settings, override


class Norm(Component):
    kind = "norm"
    order: float = Field(2, ge=1, le=9, description="The exponent.")


class Angle(Component):
    kind = "angle"


MEASURES = Registry("measure", {"l2": Norm(), "l1": Norm(order=1), "angle": Angle()})


class Search(Parameters):
    rounds: int = Field(3, ge=1, le=10)


class Method(Parameters):
    measure: Annotated[Component, MEASURES] = MEASURES["angle"]
    extras: tuple[Annotated[Component, MEASURES], ...] = ()
    k: int | None = Field(5, ge=1, le=50)
    cells: Literal[5, 20] = 5
    smooth: bool = True
    search: Search = Search()


CHANGES = {
    "measure": "l2",
    "measure.order": "3.0",
    "extras": "l1,angle",
    "k": "",
    "cells": "20",
    "smooth": "false",
    "search.rounds": "7",
}
CHANGED = Method(
    measure=Norm(order=3),
    extras=(Norm(order=1), Angle()),
    k=None,
    cells=20,
    smooth=False,
    search=Search(rounds=7),
)


def test_typed_text_becomes_parameters():
    assert override(Method(), CHANGES) == CHANGED


def test_changed_settings_are_what_a_user_would_type():
    assert changed_settings(Method(), CHANGED) == CHANGES
    assert changed_settings(Method(), Method(measure="l1")) == {"measure": "l1"}


def test_parameters_survive_json():
    assert Method.model_validate(CHANGED.model_dump(mode="json")) == CHANGED


def test_settings_carry_choices_bounds_and_help():
    settings = {setting.key: setting for setting in list_settings(CHANGED)}
    assert settings["measure"].choices == ("l2", "l1", "angle")
    assert settings["measure.order"].bounds == "1 to 9"
    assert settings["measure.order"].help == "The exponent."


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"kk": "1"}, "Unknown setting 'kk'. Choose from: measure, "),
        ({"k.deep": "1"}, "Unknown setting 'k.deep'"),
        ({"search.rounds": "11"}, "search.rounds: Input should be less than or equal to 10"),
        ({"measure": "l3"}, "Unknown measure 'l3'. Choose from: l2, l1, angle"),
        ({"extras": "l1,l3"}, "Unknown measure 'l3'"),
    ],
)
def test_a_bad_setting_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        override(Method(), changes)
