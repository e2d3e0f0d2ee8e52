from django.urls import path

from labelpond_web.operations import views

urlpatterns = [path("status/", views.status, name="status")]
