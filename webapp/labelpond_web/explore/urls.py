from django.urls import path

from labelpond_web.explore import dropping, finding, insights, own_vectors, pages

urlpatterns = [
    path("datasets/<int:dataset_id>/insights/", insights.insights, name="insights"),
    path("datasets/<int:dataset_id>/search/", finding.search, name="search"),
    path("datasets/<int:dataset_id>/index/", finding.make_index, name="make-index"),
    path("datasets/<int:dataset_id>/vectors/", own_vectors.own_vectors, name="own-vectors"),
    path("photos/<int:photo_id>/explore/", finding.photo, name="explore-photo"),
    path("runs/<int:run_id>/try/", dropping.try_photo, name="try-photo"),
    path("jobs/<int:job_id>/await/", pages.await_job, name="await-job"),
]
