from django.urls import path

from labelpond_web.results.annotation import concept, downloads, photo, suspects, tuning

urlpatterns = [
    path("runs/<int:run_id>/concepts/<int:column>/", concept.concept, name="concept"),
    path("runs/<int:run_id>/photos/<int:photo_id>/", photo.tagged_photo, name="tagged-photo"),
    path("runs/<int:run_id>/tuning/", tuning.tuning, name="tuning"),
    path("runs/<int:run_id>/suspects/", suspects.suspects, name="suspects"),
    path("runs/<int:run_id>/tagging-model/", downloads.download_model, name="tagging-model"),
    path("runs/<int:run_id>/files/<slug:kind>/", downloads.download, name="tagging-file"),
]
