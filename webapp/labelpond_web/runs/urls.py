from django.urls import path

from labelpond_web.runs import views

urlpatterns = [
    path("datasets/<int:dataset_id>/", views.leaderboard, name="dataset"),
    path("datasets/<int:dataset_id>/launch/", views.launch, name="launch"),
    path("runs/<int:run_id>/delete/", views.delete_run, name="delete-run"),
]
