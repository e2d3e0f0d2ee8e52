from django.urls import path

from labelpond_web.datasets import browse, views

urlpatterns = [
    path("projects/<int:project_id>/", views.project, name="project"),
    path("projects/<int:project_id>/upload/", views.upload, name="upload"),
    path("projects/<int:project_id>/delete/", views.delete_project, name="delete-project"),
    path("datasets/<int:dataset_id>/browse/", browse.browse, name="browse"),
    path("datasets/<int:dataset_id>/report/", views.import_report, name="import-report"),
    path("datasets/<int:dataset_id>/delete/", views.delete_dataset, name="delete-dataset"),
    path("photos/<int:photo_id>/", browse.photo, name="photo"),
    path("photos/<int:photo_id>/thumbnail/", browse.thumbnail, name="thumbnail"),
]
