from django.urls import path

from labelpond_web.exports import views

urlpatterns = [
    path("datasets/<int:dataset_id>/export/", views.page, name="export"),
    path("datasets/<int:dataset_id>/export/file/", views.download, name="export-file"),
]
