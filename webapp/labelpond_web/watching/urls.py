from django.urls import path

from labelpond_web.watching import views

urlpatterns = [path("datasets/<int:dataset_id>/watch/", views.watch_folder, name="watch-folder")]
