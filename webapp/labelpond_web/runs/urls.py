from django.urls import path

from labelpond_web.runs import leaderboard, views

urlpatterns = [
    path("datasets/<int:dataset_id>/", leaderboard.leaderboard, name="dataset"),
    path("datasets/<int:dataset_id>/launch/", views.launch, name="launch"),
    path("datasets/<int:dataset_id>/launch/paper/", views.launch_paper_runs, name="paper-runs"),
    path("runs/<int:run_id>/apply/", views.apply_model, name="apply-model"),
    path("runs/<int:run_id>/reproduce/", views.reproduce_run, name="reproduce-run"),
    path("runs/<int:run_id>/edit/", views.edit_run, name="edit-run"),
    path("runs/<int:run_id>/star/", views.star_run, name="star-run"),
]
