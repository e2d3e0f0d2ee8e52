from django.urls import path

from labelpond_web.results.segmentation import downloads

urlpatterns = [
    path("runs/<int:run_id>/masks.zip", downloads.masks, name="run-masks"),
    path("runs/<int:run_id>/segmentation-model/", downloads.model, name="segmentation-model"),
]
