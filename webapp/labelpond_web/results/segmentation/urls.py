from django.urls import path

from labelpond_web.results.segmentation import downloads, measurements, networks, sheet

urlpatterns = [
    path("runs/<int:run_id>/contact-sheet/", sheet.contact_sheet, name="contact-sheet"),
    path("runs/<int:run_id>/measurements/", measurements.measurements, name="run-measurements"),
    path("case-results/<int:result_id>/picture/", sheet.picture, name="case-picture"),
    path("datasets/<int:dataset_id>/launch/network/", networks.upload, name="upload-network"),
    path("runs/<int:run_id>/masks.zip", downloads.masks, name="run-masks"),
    path("runs/<int:run_id>/segmentation-model/", downloads.model, name="segmentation-model"),
]
