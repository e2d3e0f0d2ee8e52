"""`python -m labelpond.precompile` compiles the usual presets' loops, so that no first run waits.

numba compiles a loop for the types that it is first called with, so this runs the presets on a few
drawn photos and a phantom.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import labelpond
from labelpond.annotation.synthetic import write_scenes
from labelpond.segmentation.phantoms import write_phantoms

SCENES = 30

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        photos, scans, home = (Path(folder, name) for name in ("photos", "scans", "home"))
        os.environ["LABELPOND_HOME"] = str(home)  # keeps these vectors out of the user's cache
        write_scenes(photos, SCENES)
        labelpond.annotate(photos, preset="classic", progress=False)
        write_phantoms(scans, 1)
        labelpond.segment(scans, preset="glioma", progress=False)
