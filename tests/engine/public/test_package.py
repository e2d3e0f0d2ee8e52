import doctest
import subprocess
import sys

import pytest

import labelpond
from tests.examples import EXAMPLES, run_examples

DOCUMENTED = ["annotate", "segment", "load_model", "register", "Tagger", "Teacher", "Editor"]


def test_importing_the_package_loads_no_library():
    code = "import sys, labelpond; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "django"} & set(loaded)


def test_every_public_name_exists():
    assert [getattr(labelpond, name).__name__ for name in labelpond.__all__] == labelpond.__all__
    assert not hasattr(labelpond, "nothing")


@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_docstrings_example_runs(name, workspace, own_registries):
    assert doctest.DocTestParser().get_examples(getattr(labelpond, name).__doc__)
    run_examples(getattr(labelpond, name))


def test_the_notebook_runs_and_shows_tables(tmp_path):
    nbformat, nbclient = map(pytest.importorskip, ("nbformat", "nbclient"))
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert "<td>mAP</td>" in shown
    assert "<td>Dice</td>" in shown
    assert not [output for output in outputs if output.get("name") == "stderr"]
