import pytest

from labelpond.errors import InputError
from labelpond.limits import limits


def test_a_refusal_names_the_variable_that_lifts_it(monkeypatch):
    monkeypatch.setenv("LABELPOND_MAX_UPLOAD_BYTES", "1000")
    limits().check("upload_bytes", 1000, "Too big")
    with pytest.raises(InputError, match=r"limit is 1,000 \(LABELPOND_MAX_UPLOAD_BYTES\)"):
        limits().check("upload_bytes", 1001, "Too big")


def test_a_setting_that_is_no_number_is_refused(monkeypatch):
    monkeypatch.setenv("LABELPOND_MAX_FILES", "many")
    with pytest.raises(InputError, match="LABELPOND_MAX_FILES must be"):
        limits()
