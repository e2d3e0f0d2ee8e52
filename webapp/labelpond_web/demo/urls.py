from django.urls import path

from labelpond_web.demo import views

urlpatterns = [path("projects/<int:project_id>/demo/", views.load_demo, name="load-demo")]
