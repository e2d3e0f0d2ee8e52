from django.urls import path

from labelpond_web.results.views import run
from labelpond_web.results.views.annotation import concept, photo, suspects, tuning
from labelpond_web.results.views.annotation.downloads import download, download_model
from labelpond_web.results.views.segmentation import downloads, measurements, networks, sheet

urlpatterns = [
    path("runs/<int:run_id>/", run.run, name="run"),
    # Annotation runs
    path("runs/<int:run_id>/concepts/<int:column>/", concept.concept, name="concept"),
    path("runs/<int:run_id>/photos/<int:photo_id>/", photo.tagged_photo, name="tagged-photo"),
    path("runs/<int:run_id>/tuning/", tuning.tuning, name="tuning"),
    path("runs/<int:run_id>/suspects/", suspects.suspects, name="suspects"),
    path("runs/<int:run_id>/tagging-model/", download_model, name="tagging-model"),
    path("runs/<int:run_id>/files/<slug:kind>/", download, name="tagging-file"),
    # Segmentation runs
    path("runs/<int:run_id>/contact-sheet/", sheet.contact_sheet, name="contact-sheet"),
    path("runs/<int:run_id>/measurements/", measurements.measurements, name="run-measurements"),
    path("case-results/<int:result_id>/picture/", sheet.picture, name="case-picture"),
    path("datasets/<int:dataset_id>/launch/network/", networks.upload, name="upload-network"),
    path("runs/<int:run_id>/masks.zip", downloads.masks, name="run-masks"),
    path("runs/<int:run_id>/segmentation-model/", downloads.model, name="segmentation-model"),
]
