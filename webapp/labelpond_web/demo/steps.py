"""Draws a demo dataset in place of an upload, then launches its runs."""

from labelpond_web.datasets.importing.imports import READ, import_of
from labelpond_web.demo.datasets import DEMOS
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.runs.services import launch


@step("demo.draw", "Drawing synthetic data", own_share=0.5)
def draw(work: Work, name: str) -> Publish:
    imported, files = import_of(work), work.scratch / "files"
    DEMOS[name].write(files)
    work.then(READ, Phase("demo.launch", [{"name": name}]))
    return lambda: imported.staging.adopt(files)


@step("demo.launch", "Launching runs")
def launch_runs(work: Work, name: str) -> Publish:
    imported = import_of(work)

    def publish() -> None:
        for preset, changes in DEMOS[name].runs:
            launch(imported.target, imported.created_by, preset, changes)

    return publish
