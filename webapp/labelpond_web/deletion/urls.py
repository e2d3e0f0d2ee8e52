from django.urls import path

from labelpond_web.deletion import views

urlpatterns = [
    path("projects/<int:project_id>/bin/", views.bin_page, name="bin"),
    path("projects/<int:project_id>/bin/restore/", views.restore, name="restore-from-bin"),
    path("projects/<int:project_id>/bin/empty/", views.empty_bin, name="empty-bin"),
    path("projects/<int:project_id>/delete/", views.delete_project, name="delete-project"),
    path("datasets/<int:dataset_id>/delete/", views.delete_dataset, name="delete-dataset"),
    path("datasets/<int:dataset_id>/delete-patient/", views.delete_patient, name="delete-patient"),
    path("datasets/<int:dataset_id>/delete-visit/", views.delete_visit, name="delete-visit"),
    path("sweeps/<int:sweep_id>/delete/", views.delete_sweep, name="delete-sweep"),
    path("runs/<int:run_id>/delete/", views.delete_run, name="delete-run"),
]
