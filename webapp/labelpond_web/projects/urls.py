from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from labelpond_web.projects import setup, views

urlpatterns = [
    path("", views.home, name="home"),
    path("setup/<token>/", setup.create_owner, name="setup"),
    path("login/", LoginView.as_view(template_name="projects/login.html"), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("projects/new/", views.new_project, name="new-project"),
    path("projects/<int:project_id>/settings/", views.project_settings, name="project-settings"),
]
