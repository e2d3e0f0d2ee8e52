from django.urls import include, path

APPS = ("projects", "jobs", "datasets", "runs", "results", "demo")

urlpatterns = [path("", include(f"labelpond_web.{app}.urls")) for app in APPS]
