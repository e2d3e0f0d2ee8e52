from django.urls import path

from labelpond_web.teaching.views import overview, screens

TEACH = "datasets/<int:dataset_id>/teach/"

urlpatterns = [
    path(TEACH, overview.overview, name="teach"),
    path(f"{TEACH}examples/", overview.examples, name="teaching-examples"),
    path(f"{TEACH}descriptors/", overview.change_descriptors, name="change-descriptors"),
    path(f"{TEACH}tag/", overview.tag_collection, name="tag-collection"),
    path(f"{TEACH}<int:concept_id>/", screens.teach_concept, name="teach-concept"),
    path("screens/<int:screen_id>/", screens.answer_screen, name="teaching-screen"),
]
