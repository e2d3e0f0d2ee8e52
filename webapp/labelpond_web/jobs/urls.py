from django.urls import path

from labelpond_web.jobs import views

urlpatterns = [
    path("healthz", views.health, name="health"),
    path("jobs/<int:job_id>/", views.progress, name="job-progress"),
    path("jobs/<int:job_id>/cancel/", views.cancel, name="cancel-job"),
    path("jobs/<int:job_id>/retry/", views.retry, name="retry-job"),
]
