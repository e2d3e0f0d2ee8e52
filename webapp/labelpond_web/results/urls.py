from django.urls import include, path

from labelpond_web.results import views

PARTS = ("annotation", "segmentation")

urlpatterns = [
    path("runs/<int:run_id>/", views.run, name="run"),
    *(path("", include(f"labelpond_web.results.{part}.urls")) for part in PARTS),
]
