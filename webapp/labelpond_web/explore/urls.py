from django.urls import path

from labelpond_web.explore.views import (
    accuracy,
    browser,
    dropping,
    insights,
    map_panel,
    own_vectors,
    photo,
    selection,
    waiting,
)

urlpatterns = [
    path("datasets/<int:dataset_id>/insights/", insights.insights, name="insights"),
    path("datasets/<int:dataset_id>/browse/", browser.browse, name="browse"),
    path("datasets/<int:dataset_id>/metadata/", browser.metadata_fields, name="metadata-fields"),
    path("datasets/<int:dataset_id>/selection/", selection.act_on_selection, name="selection"),
    path("datasets/<int:dataset_id>/map/", map_panel.map_points, name="map-points"),
    path("datasets/<int:dataset_id>/index/", waiting.make_index, name="make-index"),
    path("datasets/<int:dataset_id>/vectors/", own_vectors.own_vectors, name="own-vectors"),
    path("photos/<int:photo_id>/explore/", photo.photo, name="explore-photo"),
    path("photos/<int:photo_id>/tags/", photo.tag_photo, name="tag-photo"),
    path("runs/<int:run_id>/groups/", accuracy.accuracy_by_group, name="accuracy-by-group"),
    path("runs/<int:run_id>/try/", dropping.try_photo, name="try-photo"),
    path("jobs/<int:job_id>/await/", waiting.await_job, name="await-job"),
]
