from django.urls import include, path

from labelpond_web.comparisons.views import (
    compare,
    disagreements,
    outside,
    reports,
    rescore,
    sweeps,
)

of_dataset = [
    path("compare/", compare.compare_page, name="compare"),
    path("compare/report/", reports.comparison_report, name="comparison-report"),
    path("compare/rescore/", rescore.rescore_together, name="rescore-together"),
    path("sweeps/", sweeps.sweeps, name="sweeps"),
    path("sweeps/new/", sweeps.new_sweep, name="new-sweep"),
    path("import-run/", outside.import_run, name="import-run"),
]

urlpatterns = [
    path("datasets/<int:dataset_id>/", include(of_dataset)),
    path("runs/<int:run_id>/disagreements/", disagreements.disagreements, name="disagreements"),
    path("runs/<int:run_id>/report/", reports.run_report, name="run-report"),
    path("runs/<int:run_id>/rescore/", rescore.rescore, name="rescore"),
    path("sweeps/<int:sweep_id>/", sweeps.sweep, name="sweep"),
    path("sweeps/<int:sweep_id>/cancel/", sweeps.cancel_sweep, name="cancel-sweep"),
    path("sweeps/<int:sweep_id>/resume/", sweeps.resume_sweep, name="resume-sweep"),
    path("mask-imports/<int:import_id>/", outside.mask_import, name="mask-import"),
    path("mask-imports/<int:import_id>/discard/", outside.discard_masks, name="discard-masks"),
]
