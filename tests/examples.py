"""Running the examples that the project shows."""

import doctest
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def run_examples(documented, **names):
    """Run a docstring's examples, and fail if any prints something else."""
    test = doctest.DocTestParser().get_doctest(
        documented.__doc__, names, documented.__name__, "", 0
    )
    report = []
    assert not doctest.DocTestRunner(verbose=False).run(test, out=report.append).failed, report[0]


def install_plugin(folder):
    """Install the example plug-in into a folder, which must then be put on the path."""
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", folder]
    command = [sys.executable, "-m", "pip", "install", *options, EXAMPLES / "plugin"]
    subprocess.run(command, check=True, capture_output=True)
    return folder
