from django.urls import path

from labelpond_web.results.annotation import concept, photo

urlpatterns = [
    path("runs/<int:run_id>/concepts/<int:column>/", concept.concept, name="concept"),
    path("runs/<int:run_id>/photos/<int:photo_id>/", photo.tagged_photo, name="tagged-photo"),
]
