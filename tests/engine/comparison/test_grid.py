import pytest
from pydantic import Field

from labelpond.comparison.grid import expand
from labelpond.errors import InputError
from labelpond.parameters import Component
from labelpond.registry import Registry


class Narrow(Component):
    kind = "narrow"
    k: int = Field(1, ge=1, le=5)


class Wide(Component):
    kind = "wide"
    k: int = Field(1, ge=1, le=50)
    t: float = 0


PRESETS = Registry("preset", {"narrow": Narrow(), "wide": Wide()})


def test_each_distinct_valid_method_comes_once():
    found, invalid = expand(PRESETS, ["narrow", "wide"], {"k": ["2", "20"], "t": ["1", "1.0", "3"]})
    assert [each.method for each in found] == [
        Narrow(k=2),
        *(Wide(k=k, t=t) for k in (2, 20) for t in (1, 3)),
    ]
    assert found[0].changes == {"k": "2"}
    assert {each.path.rpartition(" ")[0] for each in invalid} == {"narrow k=20"}


@pytest.mark.parametrize(
    ("presets", "values", "message"),
    [
        (["wide"], {"k": ["2", "many"]}, "k: "),
        (["narrow", "wide"], {"k": ["20"]}, "k: "),
        (["narrow"], {"t": ["1"]}, "No chosen preset has the setting 't'"),
        (["wide"], {"k": ["1"] * 15, "t": ["1"] * 15}, "this one has 225"),
        ([], {}, "this one has 0"),
        (["other"], {}, "Unknown preset"),
    ],
)
def test_a_choice_that_no_run_could_use_is_refused(presets, values, message):
    with pytest.raises(InputError, match=message):
        expand(PRESETS, presets, values)
