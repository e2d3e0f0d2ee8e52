from django.urls import path

from labelpond_web.runs.views import leaderboard, runs

urlpatterns = [
    path("datasets/<int:dataset_id>/", leaderboard.leaderboard, name="dataset"),
    path("datasets/<int:dataset_id>/launch/", runs.launch, name="launch"),
    path("datasets/<int:dataset_id>/launch/paper/", runs.launch_paper_runs, name="paper-runs"),
    path("runs/<int:run_id>/apply/", runs.apply_model, name="apply-model"),
    path("runs/<int:run_id>/reproduce/", runs.reproduce_run, name="reproduce-run"),
    path("runs/<int:run_id>/edit/", runs.edit_run, name="edit-run"),
    path("runs/<int:run_id>/star/", runs.star_run, name="star-run"),
]
