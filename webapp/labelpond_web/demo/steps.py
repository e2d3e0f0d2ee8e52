"""Draws a demo dataset in place of an upload, then launches its runs."""

from collections.abc import Callable
from pathlib import Path

from labelpond.annotation.synthetic import write_scenes
from labelpond.segmentation.phantoms import write_phantoms
from labelpond_web.datasets.importing.imports import READ, import_of
from labelpond_web.datasets.models import Kind
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.runs.services import launch

GENERATORS: dict[str, Callable[[Path], None]] = {
    Kind.PHOTOS: write_scenes,
    Kind.SCANS: write_phantoms,
}
# Presets that need no download, with their changed settings.
RUNS: dict[str, list[tuple[str, dict[str, str]]]] = {
    Kind.PHOTOS: [("patsi-cedd", {"k": "1"}), ("patsi-cedd", {})],
    Kind.SCANS: [("paper", {}), ("tumour", {})],
}


@step("demo.draw", "Drawing synthetic data", own_share=0.5)
def draw(work: Work) -> Publish:
    imported, files = import_of(work), work.scratch / "files"
    GENERATORS[imported.target.kind](files)
    work.then(READ, Phase("demo.launch", [{}]))
    return lambda: imported.staging.adopt(files)


@step("demo.launch", "Launching runs")
def launch_runs(work: Work) -> Publish:
    imported = import_of(work)

    def publish() -> None:
        for preset, changes in RUNS[imported.target.kind]:
            launch(imported.target, imported.created_by, preset, changes)

    return publish
