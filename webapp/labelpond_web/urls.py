from django.conf import settings
from django.urls import include, path

APPS = [app for app in settings.INSTALLED_APPS if app.startswith("labelpond_web.")]
APPS.remove("labelpond_web.ui")

urlpatterns = [path("", include(f"{app}.urls")) for app in APPS]
