from django.urls import path

from labelpond_web.results.segmentation import downloads, networks

urlpatterns = [
    path("datasets/<int:dataset_id>/launch/network/", networks.upload, name="upload-network"),
    path("runs/<int:run_id>/masks.zip", downloads.masks, name="run-masks"),
    path("runs/<int:run_id>/segmentation-model/", downloads.model, name="segmentation-model"),
]
