import os
import subprocess
import sys

import pytest

from tools.check_platform import obstacle


@pytest.mark.parametrize(
    ("python", "macos", "machine", "message"),
    [
        ((3, 10), "", "x86_64", "3.11 to 3.14"),
        ((3, 15), "", "x86_64", "3.11 to 3.14"),
        ((3, 12), "15.1", "x86_64", "Intel Macs"),
        ((3, 12), "13.6", "arm64", "macOS 14"),
    ],
)
def test_a_platform_without_builds_is_told_so(python, macos, machine, message):
    assert message in obstacle(python, macos, machine)
    assert obstacle((3, 14), "14.0", "arm64") is obstacle((3, 11), "", "aarch64") is None


@pytest.mark.parametrize("has_home", [True, False])
def test_numba_works_in_a_read_only_install(has_home, tmp_path):
    """Root may write anywhere, so the refusals are simulated."""
    code = """
import os
os.access = lambda *_: False
import labelpond
from numba.core import caching
def refuse(self): raise OSError
caching.InTreeCacheLocator.ensure_cache_path = refuse
caching.UserWideCacheLocator.ensure_cache_path = refuse
from labelpond.annotation.descriptors import colours
print(os.environ["NUMBA_CACHE_DIR"])
"""
    home = tmp_path / "home" if has_home else "/dev/null/home"
    variables = os.environ | {"LABELPOND_HOME": str(home), "NUMBA_CACHE_DIR": ""}
    folder = subprocess.check_output([sys.executable, "-c", code], env=variables, text=True)
    assert folder.startswith(str(home)) == has_home
